#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "driver/setup.hpp"
#include "runner/fields.hpp"
#include "toolchain/package/package.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::driver {
namespace {

namespace fs = std::filesystem;

using Caller = dsl::Overrides::Caller;
using Files = std::map<std::string, std::string>;

/// More starting values than this would take a compiler minutes.
constexpr std::size_t kMostCarriedValues = std::size_t{1} << 22;
/// A digest and a path on each line, by which a later `generate` knows what nobody has edited.
constexpr const char* kManifest = ".generated";

std::string chosen_name(const Setup& setup, const std::optional<std::string>& given) {
  std::string name = toolchain::library_name(given.value_or(setup.program().name));
  if (given && name != given)
    throw InputError(
        fmt::format("'{}' is no name for a library in C, Fortran and Python; try --name {}", *given, name));
  return name;
}

std::vector<toolchain::Package::Start> starts_of(const Setup& setup, std::size_t most_values) {
  std::vector<toolchain::Package::Start> starts;
  const bool may_fit = std::cmp_less_equal(setup.problem().cell_count(), most_values);
  for (runner::StartingValues& each : runner::read_starting_values(
           setup.program(), setup.problem(), {{}, may_fit ? setup.problem().cells : vvm::Extents{}})) {
    const vvm::Field& field = setup.program().fields[each.field];
    runner::Shape shape = runner::file_shape(setup.program(), setup.problem(), field);
    if (field.is_complex) shape.push_back(2);
    if (each.array.values.size() > most_values ||
        (!may_fit && runner::first_of(setup.program(), field).has_array())) {
      setup.listener().warn(fmt::format(
          "the file of '{}' is too large to go in the library, so callers must set that field", field.name));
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

std::string origin_text(const ChosenPlan& chosen, const Setup& setup) {
  return fmt::format("{}, for that grid on {}",
                     chosen.origin == "tuned"   ? "the fastest that was measured"
                     : chosen.origin == "given" ? "as it was given"
                                                : "the cost model's choice",
                     setup.caption().workers);
}

}  // namespace

Generated generate(const Options& options, const std::optional<std::string>& name, bool wants_mpi) {
  if (!options.out) throw InputError("generate needs a folder for the library: add --out DIR");
  if (options.steps || options.until)
    throw InputError("--steps and --until cannot apply: a library's caller says when to stop");
  const Setup setup(options, {.caller = Caller::Library});
  const vvm::Program& program = setup.program();
  if (setup.interprets()) throw InputError("the reference back end interprets the graph, and has no library");
  if (program.fields.empty()) throw InputError("there is nothing to generate: the recipe has no fields");
  wants_mpi = wants_mpi || setup.workload().cluster.ranks > 1;
  if (const auto reason = wants_mpi ? vvm::why_single_rank(program) : std::nullopt) throw InputError(*reason);

  const ChosenPlan chosen = setup.choose_plan();
  toolchain::Package package{chosen_name(setup, name), program,     setup.problem(),
                             setup.recording(),        chosen.plan, origin_text(chosen, setup),
                             setup.workload().threads, wants_mpi,   starts_of(setup, kMostCarriedValues)};
  if (setup.target().is_gpu()) {
    // The knobs were for the GPU, and the processor gets a plan of its own.
    Options plain = options;
    plain.backend.reset();
    plain.gpu.reset();
    plain.plan_file.reset();
    plain.knobs.clear();
    const Setup processor(plain, {.caller = Caller::Library, .warns = false});
    const ChosenPlan own = processor.choose_plan();
    package.gpu = {setup.target(), std::exchange(package.plan, own.plan),
                   std::exchange(package.plan_origin, origin_text(own, processor))};
    package.threads = processor.workload().threads;
  }
  Files files = files_of(package);
  files["recipe.yaml"] = setup.as_written().text;
  write_files(*options.out, files);

  return {{{"name", package.name},
           {"folder", options.out->string()},
           {"backend", setup.target().name()},
           {"mpi", wants_mpi},
           {"plan", tuner::to_json(chosen.plan, program.axes)},
           {"plan_origin", chosen.origin}},
          setup.caption(chosen.plan)};
}

Json prepare(const Options& options) {
  const Setup setup(options, {.runs = true, .follows_tuning = true, .caller = Caller::Python});
  if (setup.interprets())
    throw InputError("the reference back end interprets the graph, and has no code to load");
  const vvm::Program& program = setup.program();
  const ChosenPlan chosen = setup.choose_plan();
  base::publish(options.out.value(),
                toolchain::catalogue_of({"", program, setup.problem(), setup.recording(), chosen.plan, "",
                                         setup.workload().threads, false, starts_of(setup, SIZE_MAX)}));
  const auto names_of = [](const auto& items) {
    Json names = Json::array();
    for (const auto& item : items) names.push_back(item.name);
    return names;
  };
  return {{"code", setup.build(chosen.plan).string()},
          {"axes", program.axes},
          {"fields", names_of(program.fields)},
          {"parameters", names_of(program.parameters)},
          {"constants", setup.as_written().constants},
          {"diagnostics", names_of(program.diagnostics)},
          {"tables", names_of(program.tables)},
          {"backend", setup.target().name()},
          {"threads", setup.workload().threads},
          {"plan", tuner::to_json(chosen.plan, program.axes)},
          {"plan_origin", chosen.origin}};
}

}  // namespace paraiso::driver
