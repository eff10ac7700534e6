#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "base/files.hpp"
#include "cli/setup.hpp"
#include "runner/field_shapes.hpp"
#include "runner/fields.hpp"
#include "toolchain/package/package.hpp"
#include "toolchain/package/traffic.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

/// More starting values than this would take a compiler minutes.
constexpr std::size_t kMostCarriedValues = std::size_t{1} << 22;
/// A digest and a path on each line, by which a later `generate` knows what nobody has edited.
constexpr const char* kManifest = ".generated";

void declare_generate_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("out", value("DIR"), "where the library goes")
      ("name", value("NAME"), "of the library and its functions; default: the recipe's")
      ("mpi", "build it for MPI by default, as --ranks does too");
  // clang-format on
  declare_recipe_options(options);
}

std::string chosen_name(const Setup& setup) {
  const std::optional<std::string> given = setup.arguments().text("name");
  std::string name = toolchain::library_name(given.value_or(setup.program().name));
  if (given && name != given)
    throw InputError(
        fmt::format("'{}' is no name for a library in C, Fortran and Python; try --name {}", *given, name));
  return name;
}

std::vector<toolchain::Package::Start> starts_of(const Setup& setup) {
  std::vector<toolchain::Package::Start> starts;
  const bool may_fit = std::cmp_less_equal(setup.problem().cell_count(), kMostCarriedValues);
  for (runner::StartingValues& each : runner::read_starting_values(
           setup.program(), setup.problem(), {{}, may_fit ? setup.problem().cells : vvm::Extents{}})) {
    const vvm::Field& field = setup.program().fields[each.field];
    runner::Shape shape = runner::file_shape(setup.program(), setup.problem(), field);
    if (field.is_complex) shape.push_back(2);
    if (each.array.values.size() > kMostCarriedValues ||
        (!may_fit && runner::grid_axes(setup.program(), field) > 0)) {
      fmt::print(stderr,
                 "paraiso: warning: the file of '{}' is too large to go in the library, so callers must set "
                 "that field\n",
                 field.name);
      each.array.values = {};
    }
    starts.push_back({each.field, shape, std::move(each.array.values)});
  }
  return starts;
}

/// It replaces or removes only what it wrote itself, and what still has that text.
void write_files(const fs::path& folder, const Files& files) {
  Files unedited;
  std::istringstream manifest(base::contents(folder / kManifest));
  for (std::string digest, path; manifest >> digest >> path;) {
    const bool is_inside = fs::path(path).is_relative() && path.find("..") == std::string::npos;
    if (is_inside && base::digest(base::contents(folder / path)) == digest) unedited[path] = digest;
  }
  std::string listing;
  for (const auto& [path, text] : files) {
    if (exists(folder / path) && !unedited.contains(path) && base::contents(folder / path) != text)
      throw InputError(fmt::format(
          "{} is not as Paraiso wrote it, and would be lost; move it away, or choose another --out",
          (folder / path).string()));
    listing += fmt::format("{} {}\n", base::digest(text), path);
  }
  for (const auto& [path, text] : files) {
    if (base::contents(folder / path) != text) base::publish(folder / path, text);
  }
  for (const auto& old : unedited) {
    if (!files.contains(old.first)) fs::remove(folder / old.first);
  }
  base::publish(folder / kManifest, listing);
}

std::string origin_of(const ChosenPlan& chosen, const Setup& setup) {
  return fmt::format("{}, for that grid on {}",
                     chosen.origin == "tuned"   ? "the fastest that was measured"
                     : chosen.origin == "given" ? "as it was given"
                                                : "the cost model's choice",
                     setup.workers());
}

int generate(const Arguments& arguments) {
  const std::optional<std::string> folder = arguments.text("out");
  if (!folder) throw InputError("generate needs a folder for the library: add --out DIR");
  if (arguments.has("steps") || arguments.has("until"))
    throw InputError("--steps and --until cannot apply: a library's caller says when to stop");
  const Setup setup(arguments.operands[0], arguments);
  const vvm::Program& program = setup.program();
  if (setup.interprets()) throw InputError("the reference back end interprets the graph, and has no library");
  if (program.fields.empty()) throw InputError("there is nothing to generate: the recipe has no fields");
  const bool wants_mpi = arguments.has("mpi") || setup.workload().cluster.ranks > 1;
  if (const auto reason = wants_mpi ? toolchain::why_single_rank(program) : std::nullopt)
    throw InputError(*reason);

  const ChosenPlan chosen = setup.choose_plan();
  const std::string name = chosen_name(setup);
  toolchain::Package package{name,
                             program,
                             setup.problem(),
                             setup.recording(),
                             chosen.plan,
                             origin_of(chosen, setup),
                             setup.workload().threads,
                             wants_mpi,
                             starts_of(setup)};
  if (setup.target().is_gpu()) {
    // The knobs were for the GPU, and the processor gets a plan of its own.
    Arguments plain = arguments.with("backend", "openmp");
    for (const char* option : {"gpu", "plan", "with"}) plain.options.erase(option);
    const Setup processor(arguments.operands[0], plain, runner::solo(), false);
    const ChosenPlan own = processor.choose_plan();
    package.gpu = {setup.target(), std::exchange(package.plan, own.plan),
                   std::exchange(package.plan_origin, origin_of(own, processor))};
    package.threads = processor.workload().threads;
  }
  Files files = files_of(package);
  files["recipe.yaml"] = base::contents(setup.file());
  write_files(*folder, files);

  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text({{"name", name},
                                     {"folder", *folder},
                                     {"backend", setup.target().name()},
                                     {"mpi", wants_mpi},
                                     {"plan", tuner::to_json(chosen.plan, program.axes)},
                                     {"plan_origin", chosen.origin}}));
    return 0;
  }
  fmt::print("wrote the library '{}' to {}\nplan ({}): {}\n", name, *folder, chosen.origin,
             to_text(chosen.plan, program.axes));
  if (chosen.origin == "untuned")
    fmt::print("for a measured plan, run 'paraiso tune' first, with the same grid, ranks and threads\n");
  fmt::print("build it with: cmake -S {0} -B {0}/build && cmake --build {0}/build\n", *folder);
  return 0;
}

}  // namespace

const Command kGenerate = {"generate",
                           "RECIPE",
                           "Writes a stand-alone solver library for C, C++, Fortran and Python.",
                           "blast --out blast_library --mpi",
                           declare_generate_options,
                           generate};

}  // namespace paraiso::cli
