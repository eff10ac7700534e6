#include "dsl/recipe_fixture.hpp"

namespace paraiso::dsl {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using Messages = RecipeTest;
using YamlTraps = RecipeTest;
using Warnings = RecipeTest;

TEST_F(Messages, ShowTheLineACaretAndASuggestion) {
  EXPECT_EQ(refusal(kPreamble + "initial: |\n  heat = 2 * wnid[0]\n"),
            "r.yaml:9:14: error: unknown name 'wnid'\n"
            "  9 |   heat = 2 * wnid[0]\n"
            "    |              ^~~~ did you mean 'wind'?");
}

TEST_F(Messages, SuggestALocalFromOutsideABranch) {
  EXPECT_THAT(refusal(kPreamble + "step: |\n  depth = 1\n  if heat > 0:\n      heat = dpeth\n"),
              HasSubstr("did you mean 'depth'?"));
}

TEST_F(Messages, CountColumnsInCharacters) {
  EXPECT_THAT(refusal(kPreamble + "initial: |\n  温度 = 1\n  heat = 温度 + größe\n"),
              AllOf(is_error("r.yaml:10:15", "'größe'"), EndsWith("|               ^~~~~")));
}

TEST_F(Messages, FindTheColumnInEveryStyleOfScalar) {
  const std::pair<std::string, std::string> cases[] = {
      {"time_step: 1 + oops\n", "8:16"},
      {"time_step: \"1 + oops\"\n", "8:17"},
      {"time_step: '1 + oops'\n", "8:17"},
      {"time_step: 1 +\n    2 + oops\n", "9:9"},
      {"time_step: \"1 + \\\n    2 +\\toops\"\n", "9:10"},
      {"time_step: >-  # oops\n  1 +\n\n  oops\n", "11:3"},
      {"time_step: &anchor 1 + oops\n", "8:24"},
      {"expect: [true, oops]\n", "8:16"},
      {"step: 'assert oops, ''text'''\n", "8:15"},
      {"step: |2\n\n    # oops\n    heat = (1 +\n  oops)\n", "12:3"},
  };
  for (const auto& [text, place] : cases) {
    EXPECT_THAT(refusal(kPreamble + text), is_error("r.yaml:" + place, "unknown name 'oops'")) << text;
  }
}

TEST_F(Messages, IgnoreAByteOrderMarkAndCarriageReturns) {
  EXPECT_THAT(refusal("\xEF\xBB\xBFgird: 1\r\n"), is_error("r.yaml:1:1", "did you mean 'grid'?"));
  EXPECT_THAT(refusal("\xEF\xBB\xBFgrid:\r\n  cells: [4]\r\nstep: |\r\n  a = 1\r\n  a = oops\r\n"),
              is_error("r.yaml:5:7", "  5 |   a = oops\n"));
}

TEST_F(Messages, GiveTheChainOfCalls) {
  write("lib/tools.yaml",
        "define: |\n  def inner_part(a):\n      return a[5]\n  def outer(a):\n      return inner_part(a)\n");
  EXPECT_THAT(refusal(kPreamble + "use: [tools]\ndefine: |\n  gust = outer(wind)\nstep: heat = gust\n"),
              AllOf(is_error("r.yaml:10:10", "out of range"),
                    HasSubstr("^~~~~~~~~~~ in 'outer', called here\n"
                              "lib/tools.yaml:3:16: note: it arises here\n  3 |       return a[5]\n"),
                    EndsWith("\nlib/tools.yaml:5:14: note: in 'inner_part', called here"
                             "\nr.yaml:11:14: note: in 'gust', used here")));
}

TEST_F(Messages, LeadWithTheUseOfALibraryModuleButWithTheLineOfOnesOwn) {
  write("lib/drift.yaml", "needs: [wind]\nstep: wind = wind[2]\n");
  write("own.yaml", "needs: [wind]\nstep: wind = wind[2]\n");
  EXPECT_THAT(refusal(kPreamble + "use: [drift]\n"),
              AllOf(is_error("r.yaml:8:7", "out of range"), HasSubstr("lib/drift.yaml:2:19: note")));
  EXPECT_THAT(refusal(kPreamble + "use: [own.yaml]\n"), is_error("own.yaml:2:19", "out of range"));
}

TEST_F(Messages, NameAFieldThatAModuleDoesNotNeed) {
  for (const char* code : {"step: heat = 1", "step: heat += 1", "equations: d_dt(heat) = 1"}) {
    write("own.yaml", code);
    EXPECT_THAT(refusal(kPreamble + "use: [own.yaml]\ntime_step: 1\nstep: wind = rate(state, t).wind\n"),
                AllOf(testing::StartsWith("own.yaml:1:"), HasSubstr("list it in this module's 'needs'")))
        << code;
  }
}

TEST_F(Messages, AreNotNeededForACopyOfALibraryModule) {
  write("lib/parts.yaml", "define: _half = 1/2\n");
  write("own.yaml", "use: [parts]\ndefine: whole = _half + parts._half\n");
  check_expectations(kPreamble + "use: [own.yaml]\nexpect: whole == 1\n");
  EXPECT_THAT(refusal(kPreamble + "use: [parts]\nstep: heat = _half\n"), HasSubstr("private to 'parts'"));
}

TEST_F(Messages, ListTheLibraryModulesThatMeetANeed) {
  write("lib/scheme.yaml", "needs: [flux]\n");
  write("lib/upwind.yaml", "define: flux = 1\n");
  write("lib/central.yaml", "define: flux = 2\n");
  write("lib/euler.yaml", "define: integrate = 2\n");
  EXPECT_THAT(refusal(kPreamble + "use: [scheme]\n"), is_error("r.yaml:8:7", "'central' and 'upwind'"));
  EXPECT_THAT(refusal(kPreamble + "use: [scheme, upwind, central]\n"),
              is_error("r.yaml:8:7", "flux = upwind.flux"));
  EXPECT_THAT(refusal(kPreamble + "use: [upwnd]\n"), is_error("r.yaml:8:7", "did you mean 'upwind'?"));
  EXPECT_THAT(refusal(kPreamble + "equations: d_dt(heat) = 1\n"),
              is_error("r.yaml:8:12", "the library has 'euler'"));
}

TEST_F(Messages, NameWhatIsWrongWithModules) {
  write("lib/a.yaml", "parameters: {rate_of_loss: 1}\n");
  write("lib/b.yaml", "parameters: {rate_of_loss: 2}\n");
  write("lib/loop.yaml", "use: [loop]\n");
  write("lib/whole.yaml", "initial: a = 1\n");
  EXPECT_THAT(refusal(kPreamble + "use: [a, b]\n"), is_error("r.yaml:8:10", "'rate_of_loss' differently"));
  EXPECT_EQ(refusal(kPreamble + "use: [a, b]\nparameters: {rate_of_loss: 3}\n"), "accepted");
  EXPECT_THAT(refusal(kPreamble + "use: [loop]\n"), is_error("r.yaml:8:7", "uses itself"));
  EXPECT_THAT(refusal(kPreamble + "use: [whole]\n"), is_error("r.yaml:8:7", "a module cannot"));
}

TEST_F(Messages, NameWhatIsWrongWithEntries) {
  const std::pair<std::string, std::string> cases[] = {
      {"step: heat = 2 heat", "to multiply, write '*'"},
      {"step: heat = (1 + 2", "'(' is never closed"},
      {"step: heat = 1 − 2", "write '-'"},
      {"step: heat = True", "did you mean 'true'?"},
      {"step: heat = mirror", "only in a boundary rule"},
      {"step: heat = wind", "'heat' is a scalar, but is given a list of 2"},
      {"step: heat = wind[i] * wind[i] * i", "only a whole subscript"},
      {"step: heat = [1, 2, 3][i] * [1, 2, 3][i]", "runs over the 2 dimensions"},
      {"step: heat = min(k for k in range(0))", "an empty 'min'"},
      {"step: dt = 1", "the key 'time_step' sets it"},
      {"step: d_dt(heat) = 1", "only in 'equations'"},
      {"step: return 1", "outside any function"},
      {"define: heat = 1", "'heat' is declared twice"},
      {"define: a += 1", "only 'def' and '='"},
      {"constants: {a: b, b: a}", "in terms of itself"},
      {"constants: {a: dx}", "no value before the run"},
      {"parameters: {n: {type: int, value: 2.5}}", "whole number"},
      {"time_step: dt / 2", "cannot use 'dt'"},
      {"time_step: heat", "one uniform value"},
      {"diagnostics: {a: [1, [2, 3]]}", "rows of one length"},
      {"run: {steps: -1}", "cannot be negative"},
      {"run: {seed: 0.5}", "whole number"},
      {"  depth: {type: real, from: lost.csv}", "there is no file 'lost.csv'"},
      {"output: [{format: vtk}]", "did you mean 'vtkhdf'"},
      {"output: [{format: silo}]", "the choices are 'vtkhdf'"},
      {"output: [{format: npy, values: [haet]}]", "did you mean 'heat'"},
      {"output: [{format: npy, values: [heat + 1]}]", "give it a name"},
      {"output: [{format: npy, values: [heat, heat]}]", "twice"},
      {"output: [{format: npy, values: [sin]}]", "a function"},
      {"output: [{format: npy, steps: 2, interval: 1}]", "not both"},
      {"output: [{format: npy, interval: 0}]", "must be positive"},
      {"output: [{format: npy, colormap: gray}]", "only to png"},
      {"output: [{format: npy, name: ../up}]", "letters, digits"},
      {"output: [{format: csv, name: a}, {format: csv, name: a}]", "same name"},
      {"output: [{format: png, colormap: virdis}]", "did you mean 'viridis'"},
      {"output: [{format: png, range: [1, 0]}]", "low < high"},
      {"output: [{format: png, values: [t]}]", "no picture"},
      {"output: [{format: png, slice: {x: 2}}]", "outside the domain"},
      {"probes: {values: [heat]}", "either 'points' or 'from'"},
      {"probes: {points: [[0.5, 0.5, 0.5, 0.5]]}", "coordinate"},
      {"checkpoint: {}", "'steps' or 'minutes'"},
      {"log: {steps: 0}", "must be positive"},
  };
  for (const auto& [line, words] : cases) {
    EXPECT_THAT(refusal(kPreamble + line), AllOf(testing::StartsWith("r.yaml:8:"), HasSubstr(words))) << line;
  }
}

TEST_F(YamlTraps, SayHowToWriteIt) {
  const std::pair<std::string, std::string> cases[] = {
      {"run:\n\tsteps: 1\n", "indent with spaces"},
      {"step: |\n  if true:\n  \theat = 1\n", "indent with spaces"},
      {"  f: {type: real[9]}\n", "in quotes"},
      {"expect: [max(1, 2) == 2]\n", "first comma"},
      {"parameters: {a: max(1, 2)}\n", "first comma"},
      {"expect:\n  - [1, 2][0] == 1\n", "in quotes"},
      {"expect:\n  - grid_sum({a: 1}).a == 12\n", "in quotes"},
      {"time_step: grid_sum({a: 1}).a\n", "in quotes"},
      {"step: >\n  # first\n  heat = 1\n", "write 'step: |'"},
      {"step:\n  heat = 1\n  heat = 2\n", "write 'step: |'"},
      {"define:\n  def f(a):\n    return a\n", "write 'define: |'"},
      {"run:\n  steps:3\n", "a space after the colon"},
      {"run:\u00A0{}\nstep: a = 1\n", "no-break spaces"},
      {"---\nrun: {}\n", "second YAML document"},
  };
  for (const auto& [text, words] : cases) EXPECT_THAT(refusal(kPreamble + text), HasSubstr(words)) << text;
  EXPECT_THAT(refusal(std::string("\xFF\xFEg\0", 4)), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(""), is_error("r.yaml:1:1", "'grid'"));
}

TEST_F(YamlTraps, ARepeatedKeyNamesBothLines) {
  EXPECT_THAT(refusal(kPreamble + "grid: {}\n"), is_error("r.yaml:8:1", "r.yaml:1:1: note"));
}

TEST_F(YamlTraps, AKeysBoolMayHaveCapitals) {
  const Recipe recipe =
      load(kPreamble + "  a: {type: real, uniform: True}\n  b: {type: real, uniform: FALSE}\n");
  EXPECT_TRUE(recipe.program.components[3].uniform);
  EXPECT_FALSE(recipe.program.components[4].uniform);
}

TEST_F(YamlTraps, NullIsANameAndAliasesAreCopies) {
  check_expectations(kPreamble + "constants:\n  null: &two 2\n  a: null\n  b: *two\nexpect: a * b == 4\n");
  EXPECT_THAT(refusal(kPreamble + "constants:\n  a:\n  null: 2\n"), is_error("r.yaml:9:3", "found nothing"));
}

TEST_F(Warnings, NameUnreadLocalsAndParameters) {
  write("lib/gas.yaml", "parameters: {gamma: 1.4, spare: 0}\n");
  const Recipe recipe =
      load(kPreamble + "use: [gas]\nparameters: {gama: 2}\nstep: |\n  haet = gamma\n  _scratch = 1\n");
  EXPECT_THAT(
      recipe.warnings,
      ElementsAre(
          AllOf(HasSubstr("r.yaml:9:14: warning: the parameter 'gama'"), EndsWith("did you mean 'gamma'?")),
          AllOf(HasSubstr("r.yaml:11:3: warning: the local 'haet'"), EndsWith("did you mean 'heat'?"))));
}

TEST_F(Warnings, SpareALocalThatOnlyAnotherBranchReads) {
  EXPECT_THAT(load(kPreamble + "step: |\n  depth = 1\n  if axes == 3:\n      heat = depth\n").warnings,
              testing::IsEmpty());
}

}  // namespace
}  // namespace paraiso::dsl
