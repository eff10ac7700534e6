// `generate`, and the hidden command `prepare`, which the Python package runs.
#include <fmt/format.h>

#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

void declare_generate_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("out", value("DIR"), "where the library goes")
      ("name", value("NAME"), "of the library and its functions; default: the recipe's")
      ("mpi", "build it for MPI by default, as --ranks does too");
  // clang-format on
  declare_recipe_options(options);
}

int generate(const Arguments& arguments) {
  const auto [json, caption] =
      driver::generate(recipe_options(arguments), arguments.text("name"), arguments.has("mpi"));
  const std::string folder = json["folder"];
  const std::string origin = json["plan_origin"];
  std::string text = fmt::format("wrote the library '{}' to {}\nplan ({}): {}\n",
                                 json["name"].get<std::string>(), folder, origin, caption.plan);
  if (origin == "untuned")
    text += "for a measured plan, run 'paraiso tune' first, with the same grid, ranks and threads\n";
  arguments.answer(
      json,
      text + fmt::format("build it with: cmake -S {0} -B {0}/build && cmake --build {0}/build\n", folder));
  return 0;
}

void declare_prepare_options(po::options_description& options) {
  options.add_options()("out", value("FILE"), "where its catalogue goes");
  declare_recipe_options(options);
}

int prepare(const Arguments& arguments) {
  if (!arguments.has("out")) throw InputError("prepare needs --out");
  arguments.answer(driver::prepare(recipe_options(arguments)), "");
  return 0;
}

}  // namespace

const Command kPrepare = {"prepare",
                          "RECIPE",
                          "Compiles a solver for the Python package to load.",
                          "blast --out catalogue --json",
                          declare_prepare_options,
                          prepare};

const Command kGenerate = {"generate",
                           "RECIPE",
                           "Writes a stand-alone solver library for C, C++, Fortran and Python.",
                           "blast --out blast_library --mpi",
                           declare_generate_options,
                           generate};

}  // namespace paraiso::cli
