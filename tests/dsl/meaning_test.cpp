// Corners of the language that no conformance recipe reaches, and the shape of the Program.
#include "dsl/recipe_fixture.hpp"

namespace paraiso::dsl {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using Meaning = RecipeTest;
using Walls = RecipeTest;
using Lowering = RecipeTest;

TEST_F(Meaning, CompileTimeNumbers) {
  check_expectations(kPreamble + R"(
expect:
  - 9223372036854775807 + 1 == 2.0^63 and -(-2^62 - 2^62) == 2.0^63 and 99999999999999999999 == 1e20
  - 10^-20 == 1e-20 and 0^0 == 1 and (-1)^9223372036854775807 == -1
  - len([k for k in range(0 * heat + heat / inf + 2)]) == 2 and 0/0 != 0/0
  - sum([]) == 0 and product([]) == 1 and all([]) and not any([]) and min(3, 1, 2) == 1
  - not (axes == 3 and wind[2] > 0) and (true or unknown)
)");
}

TEST_F(Meaning, AZeroFactorAnywhereKeepsPlacesApart) {
  check_expectations(kPreamble + R"(
  flow: {type: vector, at: face}
expect: flow[0] * flow[1] * 0 == 0
)");
}

TEST_F(Meaning, AnIndexTakesItsRangeFromTheListsItSubscripts) {
  check_expectations(kPreamble + R"(
constants:
  ragged: [[1], [2, 3, 4]]
initial: |
  q = {}
  q.doubled[i] = 2 * ragged[1][i]
  ones = [0, 0, 0, 0, 0]
  ones[i] = 1
  heat = sum(q.doubled) + 100 * sum(ones)
expect:
  - grid_all(heat == 518)
  - sum(ragged[k, j] for k for j) == 10
  - (ragged[7][i] if false else 1) * ragged[1][i] == 9
)");
}

TEST_F(Meaning, AFunctionAmongStatementsSeesTheLocalsBeforeIt) {
  check_expectations(kPreamble + R"(
define: |
  def adder(amount):
      def add(a, times):
          if times == 0:
              return a
          return add(a + amount, times - 1)
      return add
expect: adder(2)(1, 3) == 7 and adder(5)(1, 3) == 16
)");
}

TEST_F(Meaning, DerivativesAreSelectedLikeNames) {
  check_expectations(kPreamble + R"(
equations: |
  d_dt(heat) = 1
  if index[x] == 0:
      d_dt(heat) -= 3
  else:
      d_dt(state.wind[y]) = len(evolving.wind)
step: state = evolving + rate(evolving, t)
time_step: 1
expect:
  - grid_sum(rate(state, t).heat) == 9 - 2*3
  - all(grid_sum(rate(state, t).wind) == [0, 2*9])
)");
}

TEST_F(Meaning, AModuleMayDefineItsOwnName) {
  write("lib/twice.yaml", "define: |\n  factor = 2\n  def twice(a):\n      return factor * a\n");
  check_expectations(kPreamble +
                     "use: [twice]\ndefine: twice.factor = 3\nexpect: twice(1) == 3 and twice.twice(2) == 6");
}

TEST_F(Meaning, TheLeastTimeStepKeepsANaN) {
  write("lib/broken.yaml", "time_step: sqrt(-1)\n");
  check_expectations(kPreamble + "use: [broken]\ntime_step: 1\nexpect: dt != dt");
  write("lib/sound.yaml", "time_step: 1\n");
  check_expectations(kPreamble + "use: [sound]\ntime_step: sqrt(-1)\nexpect: dt != dt");
}

const std::string kLine = R"(
grid: {cells: [4]}
fields:
  u: real
  count: int
  wet: bool
  face: {type: real, at: [x]}
)";

TEST_F(Walls, ARuleThatIsTooWideMattersOnlyWhereItIsRead) {
  const std::string text = kLine + "boundary: {all: dirichlet(0.5)}\n";
  check_expectations(text + "expect: grid_max(u@(x+1)) == 1 and grid_max(count + wet) == 0");
  EXPECT_THAT(refusal(text + "step: count = count@(x+1)"), is_error("r.yaml:9:7", "wider than int"));
}

TEST_F(Walls, ExtraEntriesCountTowardAWallWithoutARule) {
  const std::string text = kLine + "boundary: {x_low: mirror}\n";
  EXPECT_EQ(refusal(text + "step: u = face@(x+1/2) + u@(x+2)@(x-2)"), "accepted");
  EXPECT_EQ(refusal(text + "step: face = x@(x+5)"), "accepted");
  for (const std::string step : {"u = face@(x+3/2)", "face = u@(x+1/2)", "u = grid_sum(u@(x+1/2))",
                                 "'u = bounded({u: u@(x+1)}).u'", "|\n  u = 1\n  u = u@(x+1)"}) {
    EXPECT_THAT(refusal(text + "step: " + step), HasSubstr("across x_high")) << step;
  }
}

TEST_F(Walls, TheLastFaceMayBeAnotherFieldsGhost) {
  check_expectations(kLine + "boundary: {x: {u: 7}}\ninitial: face = u@(x+1/2)\nexpect: grid_sum(face) == 7");
}

TEST_F(Walls, RulesAreCheckedEvenIfUnread) {
  const std::pair<std::string, std::string> cases[] = {
      {"{x: mirorr}", "did you mean 'mirror'?"},
      {"{x: {cuont: 1}}", "did you mean 'count'?"},
      {"{x: mirror@(x+1)}", "cannot shift"},
      {"{x: grid_max(mirror)}", "cannot reduce"},
      {"{x: inner(-1)}", "from 0"},
      {"{x: '{u: 1}'}", "'count' is in only one"},
      {"{x: {u: periodic}}", "for all fields"},
      {"{all: periodic, x_low: 1}", "the other side"},
  };
  for (const auto& [rules, words] : cases)
    EXPECT_THAT(refusal(kLine + "boundary: " + rules), HasSubstr(words));
}

TEST_F(Walls, ARuleMayUseTheTimeStepThatReadsIt) {
  check_expectations(kLine +
                     "boundary: {x: {u: dt}}\ntime_step: 2 + grid_max(u)\nexpect: grid_sum(u@(x+1)) == 2");
}

TEST_F(Lowering, BlocksWriteOnlyWhatChanges) {
  const auto written = [](int component) { return Field(&vvm::Write::component, component); };
  const vvm::Program free = load(kLine + "boundary: {x: outflow}\nstep: u = u@(x+1)").program;
  EXPECT_THAT(free.block(vvm::BlockId::Step).writes, ElementsAre(written(0)));
  EXPECT_THAT(free.block(vvm::BlockId::Settle).writes, IsEmpty());
  const vvm::Program held = load(kLine + "boundary: {x: {face: dirichlet(1)}}").program;
  EXPECT_THAT(held.block(vvm::BlockId::Settle).writes, ElementsAre(written(3)));
}

TEST_F(Lowering, SymmetricEntriesShareComponents) {
  const vvm::Program program = load("grid: {cells: [4], dimension: 3}\nfields: {S: symmetric}").program;
  EXPECT_THAT(program.fields[0].components, ElementsAre(0, 1, 2, 1, 3, 4, 2, 4, 5));
}

TEST_F(Lowering, ListsOfParametersAndDiagnosticsAreFlattened) {
  const Recipe recipe = load(kPreamble + "parameters: {g: [0, -9.5]}\ndiagnostics:\n  box: domain * g\n");
  EXPECT_EQ(recipe.program.parameters.at(1).name, "g[1]");
  EXPECT_EQ(recipe.problem.parameters.at(1).real(), -9.5);
  EXPECT_THAT(recipe.program.diagnostics.at(0).shape, ElementsAre(2, 2));
}

TEST_F(Lowering, AnExpectationKeepsItsUniformSides) {
  const Recipe recipe = load(kPreamble + "expect:\n  - 0 < grid_max(heat) < 2*t and grid_all(heat < 1)\n");
  const auto named = [](const char* name) { return Field(&vvm::Reading::name, name); };
  EXPECT_THAT(recipe.program.expectations.at(0).sides, ElementsAre(named("grid_max(heat)"), named("2*t")));
  EXPECT_THAT(recipe.program.expectations.at(0).location, testing::EndsWith("r.yaml:9:5"));
}

TEST_F(Lowering, GridValuesKeepTheirNames) {
  const Recipe recipe =
      load(kPreamble + "step: |\n  flux = {mom: heat * wind}\n  heat += flux.mom[1]@(x+1)\n");
  const vvm::Graph& graph = recipe.program.block(vvm::BlockId::Step).graph;
  std::vector<std::string> labels;
  for (vvm::NodeId id = 0; id < graph.size(); ++id) labels.push_back(graph.label(id));
  EXPECT_THAT(labels, testing::Contains("flux.mom[1]"));
}

TEST_F(Lowering, ADescriptionNeedsNoExpansion) {
  EXPECT_EQ(read_description(write("m.yaml", "description: >\n  Two\n  lines.\nstep: a = oops\n")),
            "Two lines.");
}

}  // namespace
}  // namespace paraiso::dsl
