#include "driver/setup.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <utility>

#include "base/figures.hpp"
#include "driver/ranks.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/machine.hpp"
#include "tuner/model/memory.hpp"
#include "tuner/store/plan_files.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/rewrites/rewrites.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::driver {
namespace {

namespace fs = std::filesystem;

using toolchain::Backend;

vvm::Knobs pinned_knobs(const Options& options) {
  vvm::Knobs knobs = options.plan_file ? tuner::read_plan_file(*options.plan_file) : vvm::Knobs{};
  for (const auto& [name, text] : options.knobs) {
    std::ignore = vvm::with_knobs({}, {{name, text}});
    knobs[name] = text;
  }
  return knobs;
}

/// Groups and loops are named after values in modules, which a later release may write in another way.
void drop_unknown_names(vvm::Knobs& knobs, const vvm::Program& program, const Assignments& typed,
                        Listener& listener) {
  const vvm::Plan plan = vvm::with_knobs({}, knobs);
  if (plan.places.empty() && plan.loop_knobs.empty()) return;
  const vvm::Schedule schedule = make_schedule(program, plan);
  const auto drop = [&](const std::string& knob, std::string_view kind) {
    if (std::ranges::any_of(typed, [&](const auto& assignment) { return assignment.first == knob; })) return;
    knobs.erase(knob);
    listener.warn(fmt::format("{} in the plan file names no {} of this step, and is left out", knob, kind));
  };
  for (const auto& [group, placement] : plan.places) {
    if (!schedule.groups.contains(group)) drop(std::string(vvm::kPlacePrefix) + group, "group");
  }
  for (const auto& [knob, value] : plan.loop_knobs) {
    if (!plan.on_gpu() && !limits_of(schedule).loops.contains(vvm::loop_of_knob(knob))) drop(knob, "loop");
  }
}

/// The one that is named, or CUDA if the options are for a GPU. Nothing if they leave it open.
std::optional<Backend> asked_backend(const Options& options, const vvm::Knobs& pinned) {
  if (!options.backend)
    return options.gpu || pinned.contains("block") ? std::optional(Backend::Cuda) : std::nullopt;
  const Backend backend = toolchain::backend_named(*options.backend);
  if (options.gpu && !info(backend).has_gpu_plans)
    throw InputError(fmt::format("--gpu cannot apply with --backend {}", *options.backend));
  if (info(backend).emit != nullptr) return backend;
  if (chosen_ranks(options) > 1)
    throw InputError("the reference back end runs on one rank; leave out --ranks or mpirun");
  if (pinned.empty()) return backend;
  throw InputError(
      fmt::format("the knob '{}' cannot apply: the reference back end interprets the graph, and has no plan",
                  pinned.begin()->first));
}

/// The GPU to plan for: the leader's if CUDA is to run, and else the named one, the machine's, or an H100.
toolchain::Gpu chosen_gpu(const std::optional<std::string>& name, Backend backend, bool runs,
                          runner::Communicator& comm) {
  toolchain::Gpu named = toolchain::known_gpu(name.value_or("h100"));
  if (!info(backend).needs_gpu) return named;
  if (!runs) return name ? named : toolchain::find_gpu().value_or(named);
  if (name)
    throw InputError(
        "--gpu cannot apply: CUDA runs on this machine's own GPU. For another, see 'tune --estimate' and "
        "'generate'");
  toolchain::Gpu own = comm.leads() ? toolchain::this_gpu() : named;
  own.memory_bytes = comm.greatest(comm.leads() ? own.memory_bytes : 0);
  return own;
}

std::string gigabytes(double bytes) { return fmt::format("{:.{}f} GB", bytes / 1e9, bytes < 1e10 ? 3 : 1); }

/// Of each rank.
int chosen_threads(const Options& options, runner::Communicator& comm) {
  const int own =
      toolchain::default_threads(comm.size() > 1 ? comm.ranks_per_core_set() : chosen_ranks(options));
  return options.threads.value_or(std::min(static_cast<int>(-comm.greatest(-own)), kMostThreads));
}

}  // namespace

std::string version() { return PARAISO_VERSION; }

Setup::Setup(Options options, const Purpose& purpose, runner::Communicator& comm)
    : options_(std::move(options)),
      caller_(purpose.caller),
      comm_(comm),
      cluster_{chosen_ranks(options_)},
      pinned_(pinned_knobs(options_)),
      target_{asked_backend(options_, pinned_).value_or(Backend::OpenMp)},
      threads_(chosen_threads(options_, comm)),
      file_(options_.text ? fs::path(options_.recipe) : find_recipe(options_.recipe)),
      recipe_(dsl::load_recipe(file_, shipped_modules(), overrides())) {
  link_externs(options_, purpose.runs || target_.is_gpu(), comm, recipe_);
  program_ = simplify(recipe_.program);
  Listener& warned = purpose.warns ? listener() : silence();
  for (const std::string& warning : recipe_.warnings)
    warned.say(warning.substr(0, warning.find_last_not_of('\n') + 1));
  drop_unknown_names(pinned_, program(), options_.knobs, warned);
  if (cluster_.ranks == 1 && (options_.latency || options_.bandwidth))
    throw InputError("--latency and --bandwidth cannot apply on one rank; see --ranks");
  if (purpose.follows_tuning && !asked_backend(options_, pinned_) && pinned_.empty() && has_faster_gpu())
    target_.backend = Backend::Cuda;
  if (target_.is_gpu()) target_.gpu = chosen_gpu(options_.gpu, target_.backend, purpose.runs, comm);
  if ((target_.is_gpu() || interprets()) && std::exchange(threads_, 1) > 1 && options_.threads &&
      options_.backend)
    warned.warn(fmt::format("the {} back end takes one thread of the processor", target_.name()));
  const int fitting = std::clamp(toolchain::this_machine().cores / threads_, 1, cluster_.ranks);
  set_cluster(comm.size() > 1 ? tuner::Cluster{comm.size(), comm.ranks_per_node(), measure_link(comm)}
                              : tuner::Cluster{cluster_.ranks, fitting});
  if (purpose.runs && !target_.is_gpu())
    allowed_bytes_ = -comm.greatest(-toolchain::this_machine().memory_bytes) / cluster_.ranks_per_node;
}

dsl::Overrides Setup::overrides() const {
  return {options_.settings, options_.cells, options_.steps, options_.until, caller_, options_.text};
}

Setup Setup::with_parameter(const std::string& name, const std::string& value) const {
  Setup changed = *this;
  changed.options_.settings.emplace_back("parameters." + name, value);
  changed.options_.command.push_back(fmt::format("--set=parameters.{}={}", name, value));
  dsl::Overrides given = changed.overrides();
  given.text = recipe_.text;
  given.modules = recipe_.modules;
  changed.recipe_ = dsl::load_recipe(file_, shipped_modules(), given);
  link_externs(options_, true, comm_, changed.recipe_);
  changed.program_ = simplify(changed.recipe_.program);
  return changed;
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
  cluster_.link = {options_.latency.value_or(found.link.latency),
                   options_.bandwidth.value_or(found.link.bandwidth)};
}

ChosenPlan Setup::leaders_choice() const {
  std::optional<vvm::Plan> winner;
  try {
    if (!interprets()) winner = recall(workload(), toolchain::Compiler(target_));
  } catch (const EnvironmentError&) {
    winner.reset();
  }
  if (interprets()) return {{}, "untuned"};
  const auto fits = [&](const vvm::Plan& plan) {
    return std::isinf(allowed_bytes_) || peak_bytes(plan) <= allowed_bytes_;
  };
  ChosenPlan first =
      winner && with_knobs(*winner, pinned_) == *winner
          ? ChosenPlan{*winner, "tuned"}
          : ChosenPlan{default_plan(workload(), pinned_), pinned_.empty() ? "untuned" : "given"};
  if ((first.origin != "tuned" && !options_.plan_file) || fits(first.plan)) return first;
  const vvm::Knobs typed(options_.knobs.rbegin(), options_.knobs.rend());
  const vvm::Plan smaller = default_plan(workload(), typed);
  if (fits(smaller))
    listener().warn(fmt::format(
        "the {} plan needs {} of memory, and {} are allowed, so the run takes another", first.origin,
        base::bytes_text(peak_bytes(first.plan)), base::bytes_text(allowed_bytes_)));
  return {smaller, typed.empty() ? "untuned" : "given"};
}

ChosenPlan Setup::choose_plan() const {
  const auto choice = Json::parse(comm_.decide([&] {
    const ChosenPlan chosen = leaders_choice();
    return Json{{"plan", tuner::to_json(chosen.plan, vvm::kMaxAxes)}, {"origin", chosen.origin}}.dump();
  }));
  warn_of_cache();
  return {tuner::plan_from(choice["plan"]), choice["origin"]};
}

vvm::Plan Setup::untuned_plan() const {
  if (interprets()) return {};
  return tuner::plan_from(Json::parse(
      comm_.decide([&] { return tuner::to_json(default_plan(workload(), pinned_), vvm::kMaxAxes).dump(); })));
}

fs::path Setup::build(const vvm::Plan& plan) const {
  if (!comm_.leads()) return {};
  require_memory(plan);
  fs::path library = toolchain::Compiler(target_).build(target_.info().units(program(), plan));
  warn_of_cache();
  return library;
}

std::unique_ptr<runner::Solver> Setup::make_solver(const vvm::Plan& plan) const {
  if (interprets()) return runner::make_reference_solver(program(), problem());
  const fs::path library = build(plan);
#ifdef __GLIBC__
  malloc_trim(0);  // what planning has freed would otherwise stay beside the arrays
#endif
  return runner::load_solver(library, program(), problem(), plan, threads_, comm_);
}

double Setup::peak_bytes(const vvm::Plan& plan) const {
  return tuner::peak_bytes(workload(), make_schedule(program(), plan), plan);
}

/// A solver checks for itself too, but only after it is compiled, and knows nothing of the ranks beside it.
void Setup::require_memory(const vvm::Plan& plan) const {
  const double needed = target_.info().needs_gpu ? 0 : peak_bytes(plan) * cluster_.ranks_per_node;
  const double allowed =
      std::min(allowed_bytes_ * cluster_.ranks_per_node, toolchain::this_machine().memory_bytes);
  if (needed <= allowed) return;
  throw EnvironmentError(fmt::format(
      "a grid of {} cells needs {} of memory on this machine, which allows {}; take {}fewer cells, single "
      "precision or more nodes",
      vvm::to_text(problem().cells, program().axes), gigabytes(needed), gigabytes(allowed),
      options_.knobs.empty() ? "" : "other knobs, "));
}

std::int64_t Setup::spare_memory(const vvm::Plan& plan) const {
  constexpr double kForSmallGrids = 32e6;
  const double used = peak_bytes(plan);
  const double left = toolchain::this_machine().memory_bytes / cluster_.ranks_per_node - used;
  const double arrays =
      memory_bytes(program(), make_schedule(program(), plan), problem().cells) / cluster_.ranks;
  return static_cast<std::int64_t>(std::clamp(left / 2, 0.0, std::max(arrays, kForSmallGrids)));
}

std::vector<fs::path> Setup::inputs() const {
  std::vector<fs::path> files = recipe_.files;
  if (options_.plan_file) files.push_back(*options_.plan_file);
  return files;
}

fs::path Setup::output_folder() const {
  // A recipe's name is data, so it cannot lead out of the working folder.
  std::string name = program().name;
  std::ranges::replace(name, '/', '_');
  return options_.out.value_or(name + ".out");
}

Caption Setup::caption(const std::optional<vvm::Plan>& plan) const {
  const std::string each = target_.info().needs_gpu ? "one " + target_.gpu.name
                           : target_.is_gpu()       ? "one emulated GPU"
                                                    : base::counted(threads_, "thread");
  return {
      fmt::format("{}: {} cells, {} precision", program().name, vvm::to_text(problem().cells, program().axes),
                  program().real == vvm::Type::Float32 ? "single" : "double"),
      (cluster_.ranks > 1 ? base::counted(cluster_.ranks, "rank") + " of " : "") + each,
      plan && !interprets() ? to_text(*plan, program().axes) : ""};
}

void Setup::warn_of_cache() const {
  if (const auto warning = toolchain::take_cache_warning()) listener().warn(*warning);
}

}  // namespace paraiso::driver
