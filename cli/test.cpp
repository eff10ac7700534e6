#include <fmt/core.h>

#include <algorithm>

#include "cli/launch.hpp"
#include "cli/simulation.hpp"
#include "cli/terminal.hpp"

namespace paraiso::cli {
namespace {

/// Each expectation, and the values on the sides of those that fail, which it also prints.
Json check_expectations(runner::Solver& solver) {
  const vvm::Program& program = solver.program();
  const std::vector<vvm::Scalar> results = solver.run_block(vvm::BlockId::Expect);
  Json checked = Json::array();
  for (const vvm::Expectation& expectation : program.expectations) {
    const bool holds = results[expectation.result].integer() != 0;
    Json sides = Json::object();
    for (const vvm::Reading& side : expectation.sides)
      sides[side.name] = to_json(side, program.block(vvm::BlockId::Expect), results);
    checked.push_back({{"expect", expectation.text}, {"holds", holds}, {"values", sides}});
    if (holds) continue;
    fmt::print(stderr, "{}: failed: {}\n", expectation.location, expectation.text);
    for (const auto& side : sides.items())
      fmt::print(stderr, "  {} = {}\n", side.key(), value_text(side.value()));
  }
  return checked;
}

Json test_recipe(const std::string& recipe, const Arguments& arguments) {
  try {
    const Setup setup(recipe, arguments, runner::world());
    // With several recipes, each writes in a folder of its own.
    const std::string part =
        arguments.operands.size() > 1 ? std::filesystem::path(recipe).stem().string() : "";
    Simulation simulation = simulate(setup, false, part);
    const Json checked = check_expectations(*simulation.solver);
    const bool all_hold =
        std::all_of(checked.begin(), checked.end(), [](const Json& each) { return each["holds"] == true; });
    simulation.summary.update({{"status", all_hold ? 0 : 1}, {"expectations", checked}});
    setup.comm().meet();
    return simulation.summary;
  } catch (const std::exception&) {
    const Ending ending = report_failure();
    if (ending.status > 128) throw RanksError({ending.status, ""});  // a signal stops the other recipes too
    const auto& [status, text] = ending;
    return {{"recipe", recipe}, {"status", status}, {"error", text}};
  }
}

int test(const Arguments& arguments) {
  launch_if_asked(arguments);
  Json outcomes = Json::array();
  int worst = 0;
  int failed = 0;
  for (const std::string& recipe : arguments.operands) {
    const Json outcome = test_recipe(recipe, arguments);
    const int status = outcome["status"];
    worst = std::max(worst, status);
    failed += status == 0 ? 0 : 1;
    outcomes.push_back(outcome);
    if (arguments.has("json")) continue;
    fmt::print("{}: {}\n", recipe,
               status == 0 ? fmt::format("passed, with {}",
                                         counted(std::ssize(outcome["expectations"]), "expectation"))
                           : "FAILED");
    std::fflush(stdout);
  }
  const auto passed = std::ssize(outcomes) - failed;
  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text({{"passed", passed}, {"failed", failed}, {"recipes", outcomes}}));
  } else if (outcomes.size() > 1) {
    fmt::print("{} passed, {} failed\n", passed, failed);
  }
  return worst;
}

}  // namespace

const Command kTest = {"test",
                       "RECIPE...",
                       "Runs recipes and checks their 'expect' conditions.",
                       "sod sound_wave --backend reference",
                       declare_simulation_options,
                       test,
                       true};

}  // namespace paraiso::cli
