// The options that all commands on a recipe share.
#include <fmt/format.h>

#include <iostream>
#include <set>

#include "base/figures.hpp"
#include "cli/command.hpp"

namespace paraiso::cli {

void declare_recipe_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("set", values("NAME=VALUE"), "change a parameter, a constant or a dotted key such as precision")
      ("link", values("FILE.c"), "the code of the recipe's extern functions")
      ("cells", value("64x48"), "replace the grid's cell counts")
      ("steps", value("N"), "stop after N steps, in place of the recipe's stopping rule")
      ("until", value("T"), "stop at time T, in place of the recipe's stopping rule")
      ("backend", value("NAME"), "openmp (the default), cuda, cuda-emulated, or reference")
      ("gpu", value("NAME"), "plan for a GPU that is not at hand: h100, a100 or rtx4090")
      ("threads", value("N"), "in each rank; default: OMP_NUM_THREADS, or its share of the cores")
      ("ranks", value("N"), "MPI ranks to start; under mpirun or srun, theirs are taken")
      ("latency", value("TIME"), "of a message, for the cost model, as in 2us; default: measured")
      ("bandwidth", value("RATE"), "between ranks, for the cost model, as in 12GB/s; default: measured")
      ("plan", value("FILE"), "take knobs from a plan file")
      ("with", values("KNOB=VALUE"), "set a knob, such as layout, tile or time_block");
  // clang-format on
}

bool set_variable_option(driver::Options& options, const std::string& name, const std::string& text) {
  if (name == "backend") {
    options.backend = text;
  } else if (name == "threads") {
    options.threads = count_in(name, text, 1, driver::kMostThreads);
  } else if (name == "ranks") {
    options.ranks = count_in(name, text, 1, driver::kMostRanks);
  } else if (name == "cells") {
    options.cells = base::parse_extents(text, 1, "--cells");
  } else {
    return false;
  }
  return true;
}

driver::Options recipe_options(const Arguments& arguments, bool has_lists) {
  driver::Options options{.recipe = arguments.operands[0],
                          .settings = arguments.assignments("set"),
                          .steps = arguments.count("steps", 0, INT64_MAX),
                          .until = arguments.number("until"),
                          .gpu = arguments.text("gpu"),
                          .latency = arguments.duration("latency"),
                          .bandwidth = arguments.rate("bandwidth"),
                          .plan_file = arguments.text("plan"),
                          .knobs = arguments.assignments("with"),
                          .out = arguments.text("out"),
                          .command = arguments.words,
                          .listener = &terminal()};
  if (arguments.has("link")) {
    for (const std::string& file : arguments.options["link"].as<std::vector<std::string>>())
      options.linked.emplace_back(file);
  }
  if (options.recipe == "-") {
    if (arguments.has("ranks") && arguments.words[0] != kPrepare.name)
      throw InputError("ranks need the recipe in a file");
    options.recipe = "recipe";
    options.text.emplace(std::istreambuf_iterator<char>(std::cin), std::istreambuf_iterator<char>());
  }
  for (const std::string name : {"backend", "threads", "ranks", "cells"}) {
    if (has_lists && (name == "backend" || name == "ranks")) continue;
    if (const auto text = arguments.text(name)) set_variable_option(options, name, *text);
  }
  return options;
}

std::vector<driver::Variant> combinations(const Arguments& arguments, const driver::Options& common,
                                          std::size_t most, const Vary& vary) {
  std::vector<driver::Variant> all = {{.options = common}};
  std::set<std::string> given;
  for (const auto* some : {&common.knobs, &common.settings}) {
    for (const auto& each : *some) given.insert(each.first);
  }
  for (const auto& [name, list] : arguments.assignments("vary")) {
    if (!given.insert(name).second || arguments.has(name))
      throw InputError(fmt::format("'{}' is varied, so it cannot be given again", name));
    for (const driver::Variant& start : std::exchange(all, {})) {
      for (const std::string& item : items_in(list)) {
        driver::Variant& variant = all.emplace_back(start);
        variant.varied.emplace_back(name, item);
        vary(variant.options, name, item);
      }
      if (all.size() > most)
        throw InputError(fmt::format("{} takes at most {} combinations", arguments.words[0], most));
    }
  }
  return all;
}

}  // namespace paraiso::cli
