#include "tuner/model/memory.hpp"

#include "runner/output/shared_files.hpp"
#include "runtime/plan/levels.hpp"
#include "runtime/plan/messages.hpp"
#include "runtime/plan/profiles.hpp"
#include "runtime/plan/tiles/skewed_plan.hpp"
#include "runtime/plan/tiles/workspace.hpp"
#include "tuner/model/traffic.hpp"
#include "vvm/schedule/tables.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

using runtime::Index;

/// The program with its libraries and a solver's code, and what MPI adds.
constexpr double kProgramBytes = 24e6;
constexpr double kMpiBytes = 10e6;
/// No rank has so much, and to plan for it would take long.
constexpr double kBeyondAnyMachine = 1e13;

class MemoryCount {
 public:
  explicit MemoryCount(const runtime::Decomposition& grid) : grid_(grid) {
    for (const runtime::RoutineInfo& outer : description_.routines) {
      for_each_routine(outer, [&](const runtime::RoutineInfo& routine, int /*depth*/) {
        const int steps = block_steps(description_, routine, grid_.settings().time_block);
        steps > 0 && routine.ensemble != nullptr ? add(*routine.ensemble, 0) : add(routine, steps);
        if (steps > 1 && routine.ensemble == nullptr) add(routine, 1);
      });
    }
  }

  [[nodiscard]] double bytes() const {
    const auto whole_pages = [](Index bytes) { return static_cast<double>(runtime::reserved_bytes(bytes)); };
    const auto profiles = static_cast<double>(runtime::ProfileLayout(grid_).bytes());
    const double ranks_on_line = description_.axes == 1 ? static_cast<double>(grid_.settings().split[0]) : 1;
    return array_bytes() + coarser_bytes() + profiles / ranks_on_line + 2 * whole_pages(messages_) +
           grid_.settings().threads * (whole_pages(slabs_) + whole_pages(windows_));
  }

 private:
  void add(const runtime::RoutineInfo& routine, int steps) {
    for (const auto& run : plan_runs(description_, grid_.settings(), routine, steps).runs) {
      for (const runtime::Action& action : run) {
        if (action.kind == runtime::Action::Kind::Exchange)
          messages_ = std::max(messages_,
                               runtime::Messages(description_, grid_.subdomain(), action.halos, false).bytes);
        if (action.kind == runtime::Action::Kind::Pass) add(action);
      }
    }
  }

  void add(const runtime::Action& pass) {
    const auto note = [&](const runtime::PassPlan& plan) {
      const runtime::WorkspaceSize size = workspace_size(description_, plan);
      slabs_ = std::max(slabs_, size.slab_bytes);
      windows_ = std::max(windows_, size.window_bytes);
    };
    if (is_skewed(grid_, pass)) {
      const runtime::SkewedPlan plan(grid_, pass, room_, arrays_);
      if (plan.fits(room_)) return note(plan);
    }
    note(runtime::OverlappedPlan(grid_, pass.stretch, coverage_of(pass), arrays_));
  }

  [[nodiscard]] double coarser_bytes() const {
    if (description_.levels.size() == 0) return 0;
    const runtime::LevelDescription levels(description_);
    const auto coarser = coarser_grid(grid_, levels);
    return coarser ? MemoryCount(*coarser).bytes() : 0;
  }

  [[nodiscard]] double array_bytes() const {
    Index width = 0;
    for (const runtime::Interval& each : grid_.held()[0]) width += each.size();
    // The coordinates of cells and of faces count on a long line.
    auto bytes = static_cast<double>(2 * description_.real_bytes * width);
    for (int array = 0; array < arrays_.size(); ++array) {
      if (arrays_.position(array) < 0 || grid_.is_spared(array)) continue;
      const Index row = grid_.row_bytes(arrays_.pool(array), width);
      bytes += static_cast<double>(row * room_.places[1] * room_.places[2]);
    }
    return bytes;
  }

  const runtime::Decomposition& grid_;
  const runtime::Description& description_ = grid_.description();
  const runtime::Room room_ = room_for(grid_);
  runtime::ArrayList arrays_{description_};
  Index slabs_ = 0;
  Index windows_ = 0;
  Index messages_ = 0;
};

/// A table is held by the problem and by the solver. Starting values wait beside the solver's arrays.
double data_bytes(const Workload& workload) {
  double values = 0;
  for (const auto& table : workload.problem.tables) values += 2 * static_cast<double>(table->values.size());
  for (const vvm::FieldSource& source : workload.problem.sources)
    values += static_cast<double>(workload.program.fields[source.field].components.size()) *
              static_cast<double>(workload.problem.cell_count()) / workload.cluster.ranks;
  return sizeof(double) * values;
}

}  // namespace

double peak_bytes(const Workload& workload, const vvm::Schedule& schedule, const vvm::Plan& plan) {
  const double plain =
      memory_bytes(workload.program, schedule, workload.problem.cells) / workload.cluster.ranks;
  if (plain > kBeyondAnyMachine || plan.on_gpu()) return plain;
  // Any run may be asked for a checkpoint. On ranks, a round of that is also sent and received.
  const bool has_ranks = workload.cluster.ranks > 1;
  const double round = std::min<double>((has_ranks ? 3 : 1) * runner::kRoundBytes, plain / 20);
  try {
    const runtime::Decomposition grid(*schedule.description,
                                      settings_of(plan, workload.problem, workload.threads),
                                      middle_rank(plan.split));
    return kProgramBytes + (has_ranks ? kMpiBytes : 0) + MemoryCount(grid).bytes() + data_bytes(workload) +
           round;
  } catch (const runtime::Refusal& refusal) {
    throw InputError(refusal.message);
  }
}

}  // namespace paraiso::tuner
