#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

constexpr int kDefaultRounds = 9;
constexpr double kDefaultRowBudget = 20;
constexpr std::size_t kMostRows = 256;

void declare_compare_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("vary", values("KNOB=A,B,..."), "the values of a knob, or of backend, threads, ranks or cells")
      ("rounds", value("N"), "how often each combination is timed, in turns; default 9")
      ("adapt", "let the cost model choose the other knobs for each combination; by default all share them")
      ("tune", "first tune the other knobs for each combination")
      ("budget", value("TIME"), "for each of those tunings, which it implies; default 20s")
      ("out", value("DIR"), "where the trials and the report go; default NAME.out");
  // clang-format on
  declare_recipe_options(options);
}

std::vector<driver::Variant> variants_of(const Arguments& arguments) {
  std::vector<driver::Variant> all =
      combinations(arguments, recipe_options(arguments), kMostRows,
                   [](driver::Options& options, const std::string& name, const std::string& value) {
                     if (!set_variable_option(options, name, value)) options.knobs.emplace_back(name, value);
                   });
  if (all[0].varied.empty()) throw InputError("compare needs something to vary, as in --vary layout=soa,aos");
  for (auto& [varied, options] : all) {
    if (arguments.has("backend") || options.backend != "reference") continue;
    options.knobs.clear();  // they are for the other rows
    options.plan_file.reset();
  }
  return all;
}

int compare(const Arguments& arguments) {
  const auto rounds = static_cast<int>(arguments.count("rounds", 1, 1000).value_or(kDefaultRounds));
  const double budget = arguments.duration("budget").value_or(arguments.has("tune") ? kDefaultRowBudget : 0);
  if (budget > 0 && arguments.has("adapt"))
    throw InputError("--adapt cannot apply with --tune, which measures the other knobs");
  if (const auto tuned = driver::compare(variants_of(arguments), rounds, budget, arguments.has("adapt")))
    arguments.answer(tuned->json, tuned_text(*tuned));
  return 0;
}

}  // namespace

const Command kCompare = {"compare",
                          "RECIPE",
                          "Measures every combination of some knobs' values.",
                          "blast --vary layout=soa,aos,aosoa --vary tile=0x8x0,0x32x0",
                          declare_compare_options,
                          compare,
                          true};

}  // namespace paraiso::cli
