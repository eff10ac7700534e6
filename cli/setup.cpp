#include "cli/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backends/emit.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "cli/launch.hpp"
#include "cli/suggestion.hpp"
#include "cli/target.hpp"
#include "cli/terminal.hpp"
#include "toolchain/machine.hpp"
#include "tuner/store/plan_files.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/passes/passes.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::cli {
namespace {

namespace fs = std::filesystem;

vvm::Knobs pinned_knobs(const Arguments& arguments) {
  const auto file = arguments.text("plan");
  vvm::Knobs knobs = file ? tuner::read_plan_file(*file) : vvm::Knobs{};
  for (const auto& [name, text] : arguments.assignments("with")) {
    std::ignore = vvm::with_knobs({}, {{name, text}});
    knobs[name] = text;
  }
  return knobs;
}

/// Groups are named after values in modules, which a later release may write in another way.
void drop_unknown_groups(vvm::Knobs& knobs, const vvm::Program& program, const Arguments& arguments,
                         bool prints_warnings) {
  const vvm::Plan plan = vvm::with_knobs({}, knobs);
  if (plan.places.empty()) return;
  const std::set<std::string> groups = make_schedule(program, plan).groups;
  const auto typed = arguments.assignments("with");
  for (const auto& [group, placement] : plan.places) {
    const std::string knob = std::string(vvm::kPlacePrefix) + group;
    const auto is_typed = [&](const auto& assignment) { return assignment.first == knob; };
    if (groups.contains(group) || std::ranges::any_of(typed, is_typed)) continue;
    knobs.erase(knob);
    if (prints_warnings)
      fmt::print(stderr,
                 "paraiso: warning: {} in the plan file names no group of this step, and is left out\n",
                 knob);
  }
}

dsl::Recipe load(const fs::path& file, const Arguments& arguments, bool prints_warnings) {
  dsl::Overrides overrides{.settings = arguments.assignments("set"),
                           .steps = arguments.count("steps", 0, INT64_MAX),
                           .until = arguments.number("until"),
                           .for_library = arguments.words[0] == "generate"};
  if (const auto cells = arguments.text("cells")) overrides.cells = vvm::parse_extents(*cells, 1, "--cells");
  dsl::Recipe loaded = dsl::load_recipe(file, shipped_modules(), overrides);
  if (!prints_warnings) loaded.warnings.clear();
  for (const std::string& warning : loaded.warnings)
    fmt::print(stderr, "{}{}", warning, warning.ends_with('\n') ? "" : "\n");
  return loaded;
}

/// A solver checks for itself too, but only after it is compiled, and knows nothing of the ranks beside it.
void require_memory(const tuner::Workload& workload, const vvm::Plan& plan) {
  const vvm::Program& program = workload.program;
  const double all = memory_bytes(program, make_schedule(program, plan), workload.problem.cells);
  const double needed = all * workload.cluster.ranks_per_node / workload.cluster.ranks;
  if (const double usable = toolchain::this_machine().memory_bytes; needed > usable) {
    throw EnvironmentError(
        fmt::format("a grid of {} cells needs {:.1f} GB of memory on this machine, which allows {:.1f} GB; "
                    "take fewer cells, single precision or more nodes",
                    vvm::to_text(workload.problem.cells, program.axes), needed / 1e9, usable / 1e9));
  }
}

}  // namespace

fs::path shipped_recipes() {
  std::error_code ignored;
  fs::path installed = (fs::read_symlink("/proc/self/exe", ignored).parent_path() / PARAISO_INSTALLED_RECIPES)
                           .lexically_normal();
  if (fs::is_directory(installed / "lib", ignored)) return installed;
  if (fs::is_directory(PARAISO_RECIPES, ignored)) return PARAISO_RECIPES;
  throw EnvironmentError(
      fmt::format("the shipped recipes and modules are not in {}; install Paraiso with 'cmake --install' or "
                  "from its package",
                  installed.string()));
}

fs::path shipped_modules() { return shipped_recipes() / "lib"; }

std::map<std::string, fs::path> examples() {
  std::map<std::string, fs::path> files = base::files_under(shipped_recipes(), ".yaml");
  std::erase_if(
      files, [](const auto& file) { return file.second.parent_path().parent_path() == shipped_modules(); });
  return files;
}

fs::path find_recipe(const std::string& recipe) {
  std::error_code ignored;
  if (fs::exists(recipe, ignored) && !fs::is_directory(recipe, ignored)) return recipe;
  std::vector<std::string> names;
  for (const auto& [name, file] : examples()) {
    if (name == recipe) return file;
    names.push_back(name);
  }
  const std::string hint = fs::exists(recipe + ".yaml", ignored)
                               ? fmt::format(" (did you mean '{}.yaml'?)", recipe)
                               : suggestion(fs::path(recipe).stem(), names);
  throw InputError(
      fmt::format("'{}' is neither a file nor a shipped recipe{}; see 'paraiso list'", recipe, hint));
}

void declare_recipe_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("set", values("NAME=VALUE"), "change a parameter, a constant or a dotted key such as precision")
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

Setup::Setup(const std::string& recipe, const Arguments& arguments, runner::Communicator& comm,
             bool prints_warnings)
    : arguments_(arguments),
      comm_(comm),
      cluster_{chosen_ranks(arguments)},
      pinned_(pinned_knobs(arguments)),
      target_{asked_backend(arguments, pinned_).value_or(toolchain::Backend::OpenMp)},
      threads_(chosen_threads(arguments, comm)),
      file_(find_recipe(recipe)),
      recipe_(load(file_, arguments, prints_warnings)),
      program_(simplify(recipe_.program)) {
  drop_unknown_groups(pinned_, program(), arguments, prints_warnings);
  if (cluster_.ranks == 1 && (arguments.has("latency") || arguments.has("bandwidth")))
    throw InputError("--latency and --bandwidth cannot apply on one rank; see --ranks");
  const bool may_follow_tuning =
      arguments.words[0] == "run" || arguments.words[0] == "test" || arguments.words[0] == "show";
  if (may_follow_tuning && !asked_backend(arguments, pinned_) && pinned_.empty() && has_faster_gpu())
    target_.backend = toolchain::Backend::Cuda;
  if (target_.is_gpu()) target_.gpu = chosen_gpu(arguments, target_.backend, comm);
  if (target_.backend != toolchain::Backend::OpenMp && std::exchange(threads_, 1) > 1 &&
      arguments.has("threads") && arguments.has("backend") && prints_warnings)
    fmt::print(stderr, "paraiso: warning: the {} back end takes one thread of the processor\n",
               target_.name());
  const int fitting = std::clamp(toolchain::this_machine().cores / threads_, 1, cluster_.ranks);
  set_cluster(comm.size() > 1 ? tuner::Cluster{comm.size(), comm.ranks_per_node(), measure_link(comm)}
                              : tuner::Cluster{cluster_.ranks, fitting});
}

bool Setup::has_faster_gpu() const {
  return !comm_
              .decide([&]() -> std::string {
                const std::optional<toolchain::Gpu> gpu = toolchain::find_gpu();
                try {
                  return gpu && recall_faster_gpu(workload(), toolchain::Compiler()) == gpu->name ? gpu->name
                                                                                                  : "";
                } catch (const EnvironmentError&) {
                  return "";
                }
              })
              .empty();
}

void Setup::set_cluster(const tuner::Cluster& found) {
  cluster_ = found;
  cluster_.link = {arguments_.duration("latency").value_or(found.link.latency),
                   arguments_.rate("bandwidth").value_or(found.link.bandwidth)};
}

ChosenPlan Setup::leaders_choice() const {
  std::optional<vvm::Plan> winner;
  try {
    if (!interprets()) winner = recall(workload(), toolchain::Compiler(target_));
  } catch (const EnvironmentError&) {
    winner.reset();
  }
  if (winner && with_knobs(*winner, pinned_) == *winner) return {*winner, "tuned"};
  return {interprets() ? vvm::Plan{} : default_plan(workload(), pinned_),
          pinned_.empty() ? "untuned" : "given"};
}

ChosenPlan Setup::choose_plan() const {
  const auto choice = tuner::Json::parse(comm_.decide([&] {
    const ChosenPlan chosen = leaders_choice();
    return tuner::Json{{"plan", tuner::to_json(chosen.plan, vvm::kMaxAxes)}, {"origin", chosen.origin}}
        .dump();
  }));
  return {tuner::plan_from(choice["plan"]), choice["origin"]};
}

vvm::Plan Setup::untuned_plan() const {
  if (interprets()) return {};
  return tuner::plan_from(tuner::Json::parse(
      comm_.decide([&] { return tuner::to_json(default_plan(workload(), pinned_), vvm::kMaxAxes).dump(); })));
}

std::unique_ptr<runner::Solver> Setup::make_solver(const vvm::Plan& plan) const {
  if (interprets()) return runner::make_reference_solver(program(), problem());
  if (target_.backend != toolchain::Backend::Cuda) require_memory(workload(), plan);
  const fs::path library =
      comm_.leads() ? toolchain::Compiler(target_).build(backends::emit_solver(program(), plan)) : "";
  return runner::load_solver(library, program(), problem(), plan, threads_, comm_);
}

std::int64_t Setup::spare_memory(const vvm::Plan& plan) const {
  constexpr double kLeast = 32e6;
  const double used =
      memory_bytes(program(), make_schedule(program(), plan), problem().cells) / cluster_.ranks;
  const double left = toolchain::this_machine().memory_bytes / cluster_.ranks_per_node - used;
  return static_cast<std::int64_t>(std::max(std::min(used, left / 2), kLeast));
}

std::vector<fs::path> Setup::inputs() const {
  std::vector<fs::path> files = recipe_.files;
  if (const auto plan = arguments_.text("plan")) files.emplace_back(*plan);
  return files;
}

fs::path Setup::output_folder() const {
  // A recipe's name is data, so it cannot lead out of the working folder.
  std::string name = program().name;
  std::ranges::replace(name, '/', '_');
  return arguments_.text("out").value_or(name + ".out");
}

std::string Setup::workers() const {
  const std::string each = target_.backend == toolchain::Backend::Cuda ? "one " + target_.gpu.name
                           : target_.is_gpu()                          ? "one emulated GPU"
                                                                       : counted(threads_, "thread");
  return (cluster_.ranks > 1 ? counted(cluster_.ranks, "rank") + " of " : "") + each;
}

std::string Setup::heading() const {
  return fmt::format("{}: {} cells, {} precision", program().name,
                     vvm::to_text(problem().cells, program().axes),
                     program().real == vvm::Type::Float32 ? "single" : "double");
}

}  // namespace paraiso::cli
