// What a solver really runs in a step, from the runtime's own planners.
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "driver/setup.hpp"
#include "runtime/plan/levels.hpp"
#include "runtime/plan/messages.hpp"
#include "runtime/plan/tiles/skewed_plan.hpp"
#include "vvm/schedule/marches/march.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::driver {
namespace {

using runtime::Action;

/// Later rounds of a tile only repeat the pattern.
constexpr std::size_t kRoundsShown = 3;

std::string range_text(int axis, const runtime::Interval& range) {
  return fmt::format("{} {}{}", vvm::kAxisNames[axis], range.begin,
                     range.size() == 1 ? "" : fmt::format(" to {}", range.end - 1));
}

class PassPrinter {
 public:
  PassPrinter(const vvm::Program& program, const vvm::Plan& plan, const vvm::Schedule& schedule,
              const runtime::Decomposition& grid)
      : program_(program), plan_(plan), schedule_(schedule), grid_(grid) {}

  std::string print(std::span<const vvm::Routine> routines) {
    const runtime::Subdomain& subdomain = grid_.subdomain();
    std::vector<std::string> ranges;
    for (int axis = 0; axis < program_.axes; ++axis) ranges.push_back(range_text(axis, subdomain.own(axis)));
    text_ = fmt::format("rank {} of {} owns {}\n", subdomain.rank(), plan_.ranks(), fmt::join(ranges, ", "));
    for (const vvm::Routine& routine : routines) add_routine(routine);
    return text_;
  }

 private:
  void add_routine(const vvm::Routine& routine) {
    const int steps = block_steps(description_, *routine.info, grid_.settings().time_block);
    if (steps > 0 && routine.ensemble) {
      text_ +=
          fmt::format("{}:\n  one pass takes {} steps of each vector in registers\n", routine.name, steps);
      return;
    }
    names_.clear();
    std::vector<const vvm::Routine*> loops;
    for (const vvm::Task& task : routine.tasks) {
      if (const auto* kernel = std::get_if<vvm::Kernel>(&task))
        names_[kernel->info] = fmt::format("kernel{}", kernel->number);
      if (const auto* repeat = std::get_if<vvm::Repeat>(&task)) {
        loops.push_back(repeat->body.data());
        names_[loops.back()->info] = loops.back()->name;
      }
    }
    if (plan_.on_gpu()) marches_ = marches_of(program_, schedule_, routine, plan_);

    const runtime::RunPlan run_plan = plan_runs(description_, grid_.settings(), *routine.info, steps);
    for (int number = 1; const std::vector<Action>& run : run_plan.runs) {
      text_ += routine.name + (run_plan.runs.size() > 1
                                   ? fmt::format(", run {} of {}:\n", number++, run_plan.runs.size())
                                   : ":\n");
      for (const Action& action : run) {
        const std::string line = "  " + action_text(action) + "\n";
        if (action.kind != Action::Kind::Evaluate || !text_.ends_with(line)) text_ += line;
      }
    }
    for (const vvm::Routine* loop : loops) add_routine(*loop);
    for (const vvm::Routine& whole : routine.in_full) add_routine(whole);
  }

  std::string action_text(const Action& action) {
    switch (action.kind) {
      case Action::Kind::Evaluate: return "uniform work";
      case Action::Kind::Repeat: return "repeat " + names_.at(action.stretch.first_task().repeat->body);
      case Action::Kind::Collect:
        return fmt::format("collect a profile of array {}", action.stretch.first_task().collect->array);
      case Action::Kind::Lines: return action.stretch.first_task().lines->work.axis < 0 ? "slide" : "scan";
      case Action::Kind::Points: return "work on points";
      case Action::Kind::Descent: return "descend to the coarser grids";
      case Action::Kind::Exchange: return exchange_text(action);
      case Action::Kind::Pass: return pass_text(action);
      case Action::Kind::Refill:
      case Action::Kind::Borders: break;
    }
    const std::vector<runtime::Stretch::Item> items = action.stretch.items();
    const runtime::Task& first = *items[0].task;
    if (first.kind == runtime::Task::Kind::Copy)
      return fmt::format("copy array {} to array {}", first.from, first.to);
    std::vector<int> arrays;
    for (const auto& [task, step] : items) arrays.push_back(accesses_of(*task).writes[0]);
    return fmt::format("fill along {}: arrays {}", vvm::kAxisNames[first.fill->axis],
                       fmt::join(arrays, ", "));
  }

  [[nodiscard]] std::string exchange_text(const Action& action) const {
    const runtime::Messages received(description_, grid_.subdomain(), action.halos, false);
    std::vector<int> arrays;
    for (const runtime::Halo& halo : action.halos) arrays.push_back(halo.array);
    return fmt::format("exchange: {} of arrays {} from {}{}",
                       base::bytes_text(static_cast<double>(received.bytes)), fmt::join(arrays, ", "),
                       base::counted(std::ssize(received.parcels), "rank"),
                       action.overlaps ? ", while the next pass starts" : "");
  }

  std::string pass_text(const Action& action) {
    const runtime::Stretch& stretch = action.stretch;
    std::vector<std::string> kernels;
    for (const auto* kernel : runtime::Stretch{stretch.routine, stretch.first, stretch.last}.kernels())
      kernels.push_back(names_.at(kernel));
    std::string text = fmt::format("pass of {}", fmt::join(kernels, ", "));
    if (stretch.steps > 1) text += fmt::format(", for {} steps", stretch.steps);
    for (int axis = 0; axis < program_.axes; ++axis) {
      if (const int beyond = std::max(-action.region.low[axis], action.region.high[axis]); beyond > 0)
        text +=
            fmt::format(", {} into the halo along {}", base::counted(beyond, "cell"), vvm::kAxisNames[axis]);
    }
    if (stretch.kernels().back()->reduces) text += ", with a reduction";
    return text + (plan_.on_gpu() ? marches_text(stretch) : tiles_text(action));
  }

  [[nodiscard]] std::string marches_text(const runtime::Stretch& stretch) const {
    const std::vector<const runtime::KernelInfo*> kernels = stretch.kernels();
    std::string text;
    for (const auto& [kind, marches] : {std::pair("fused", &marches_.fused), {"plain", &marches_.plain}}) {
      for (const vvm::March& march : *marches) {
        if (std::ranges::count(kernels, march.first_kernel->info) > 0)
          text += fmt::format("\n    {}_{}: {}", names_.at(march.first_kernel->info), kind,
                              to_text(march, program_.axes));
      }
    }
    return text;
  }

  std::string tiles_text(const Action& action) {
    if (is_skewed(grid_, action)) return skewed_tiles_text(action);
    const runtime::OverlappedPlan pass(grid_, action.stretch, coverage_of(action), arrays_);
    const runtime::Tiling& tiling = pass.tiling;
    const runtime::PlaneSchedule& planes = pass.plane_schedules[0];
    std::string text = fmt::format(
        "\n    {} tiles of up to {} cells; the first takes {}",
        vvm::to_text(vvm::Extents{tiling.count(0), tiling.count(1), tiling.count(2)}, program_.axes),
        vvm::to_text(vvm::Extents{tiling.widest(0), tiling.widest(1), tiling.widest(2)}, program_.axes),
        base::counted(std::ssize(planes.rounds), "round"));
    if (planes.slab_count > 1)
      text += ", and holds " + base::bytes_text(static_cast<double>(planes.slab_count * pass.slab_bytes)) +
              " between its kernels";
    return text + rounds_text(action, pass);
  }

  std::string skewed_tiles_text(const Action& action) {
    const runtime::SkewedPlan pass(grid_, action, room_, arrays_);
    const int threads = grid_.settings().threads;
    std::string text = fmt::format("\n    {} in {}, which leave {} idle for {:.1f}% of the time",
                                   base::counted(pass.tile_count(), "skewed tile"),
                                   base::counted(pass.axes[pass.slab_axis].bands.count, "band"),
                                   base::counted(threads, "thread"), 100 * pass.idle_share(threads));
    const runtime::Room plain = plain_room(grid_);
    for (int axis = 1; axis < program_.axes; ++axis) {
      if (const auto more = room_.places[axis] - plain.places[axis]; more > 0)
        text += fmt::format("; arrays have {} more", base::counted(more, axis == 1 ? "row" : "plane"));
    }
    return text + rounds_text(action, pass);
  }

  [[nodiscard]] std::string rounds_text(const Action& action, const runtime::PassPlan& pass) const {
    const runtime::PlaneSchedule& planes = pass.plane_schedules[0];
    std::string text;
    for (std::size_t round = 0, next = 0; round < std::min(planes.rounds.size(), kRoundsShown); ++round) {
      std::vector<std::string> visits;
      for (; next < planes.rounds[round].visits; ++next) {
        const runtime::Op& op = pass.flow.ops[planes.visits[next].op];
        if (op.kernel == nullptr) continue;
        visits.push_back(fmt::format("{}{} on {}", names_.at(op.kernel),
                                     action.stretch.steps > 1 ? fmt::format(" of step {}", op.step + 1) : "",
                                     range_text(description_.slab_axis(), planes.visits[next].slabs)));
      }
      if (program_.axes > 1) text += fmt::format("\n    round {}: {}", round + 1, fmt::join(visits, "; "));
    }
    return text;
  }

  const vvm::Program& program_;
  const vvm::Plan& plan_;
  const vvm::Schedule& schedule_;
  const runtime::Decomposition& grid_;
  const runtime::Description& description_ = grid_.description();
  const runtime::Room room_ = room_for(grid_);
  runtime::ArrayList arrays_{description_};
  std::map<const void*, std::string> names_;  ///< Of the routine's kernels and loops, by their tables.
  vvm::Marches marches_;
  std::string text_;
};

}  // namespace

std::string passes_text(const Setup& setup, const vvm::Plan& plan) {
  try {
    const vvm::Schedule schedule = make_schedule(setup.program(), plan);
    const runtime::Decomposition grid(*schedule.description,
                                      settings_of(plan, setup.problem(), setup.workload().threads),
                                      tuner::middle_rank(plan.split));
    std::string text =
        PassPrinter(setup.program(), plan, schedule, grid).print({&schedule.routine(vvm::BlockId::Step), 1});
    if (schedule.levels.empty()) return text;
    const runtime::LevelDescription levels(grid.description());
    if (const auto coarser = coarser_grid(grid, levels))
      text += "on the next coarser grid, " +
              PassPrinter(setup.program(), plan, schedule, *coarser).print(schedule.levels);
    return text;
  } catch (const runtime::Refusal& refusal) {
    throw InputError(refusal.message);
  }
}

}  // namespace paraiso::driver
