// Sets a solver up: its part of the grid, its memory, and the plans of its routines.
#include "runtime/cpu/instance.hpp"

#include <algorithm>

#include "runtime/math/grid.hpp"

namespace paraiso::runtime {
namespace {

Solver with_geometry(const paraiso_settings& settings) {
  Solver solver{};
  std::copy_n(settings.cells, 3, solver.cells);
  std::copy_n(settings.low, 3, solver.low);
  std::copy_n(settings.high, 3, solver.high);
  solver.seed = settings.seed;
  solver.max_passes = settings.max_passes;
  solver.first_failure = kNoFailure;
  return solver;
}

}  // namespace

void* Solver::scratch(const void* owner, Index bytes) {
  Buffer& buffer = static_cast<Instance*>(this)->scratch_of(owner);
  buffer.reserve(bytes);
  return buffer.data();
}

Instance::Instance(const paraiso_settings& settings)
    : Solver(with_geometry(settings)),
      settings_(settings),
      decomposition_(kDescription, settings),
      arrays_(*this, settings.pad, decomposition_.held()),
      threads_(settings.threads),
      workspaces_(settings.threads) {
  reserve_scalars();
  tables = tables_.data();
  for (const Pool pool : {Pool::Real, Pool::Int}) {
    for (int axis = 0; axis < 3; ++axis) strides[static_cast<int>(pool)][axis] = arrays_.stride(pool, axis);
  }
  const int time_block = decomposition_.time_block();
  // The step is prepared now, so that a lack of memory shows before any is taken.
  if (time_block == 1 || kDescription.step_routine().ensemble == nullptr) {
    for (const RoutineInfo* each = &kDescription.step_routine(); each != nullptr; each = each->in_full) {
      Course& step = course_for(*each, true, time_block > 1 ? time_block : 0);
      for (Turn& turn : step.turns) prepare(step, turn);
    }
  }
  allocate_arrays();
  tabulate_coordinates();
}

void Instance::reserve_scalars() {
  uniform_stride = decomposition_.uniform_stride();
  uniforms_.reserve(decomposition_.uniform_slots() * uniform_stride);
  scalars_.resize(decomposition_.scalar_count());
  parameters = scalars_.data();
  uniform_fields = parameters + kDescription.parameter_count;
  results = uniform_fields + kDescription.uniform_field_count;
}

/// The tables have room for the whole axis, but pages that are never touched take no memory.
void Instance::tabulate_coordinates() {
  for (int axis = 0; axis < kDescription.axes; ++axis) {
    for (const bool at_faces : {false, true}) {
      const Interval entries = whole_axis(*this, kDescription.margins, axis);
      char* table = coordinate_tables_.emplace_back(entries.size() * kDescription.real_bytes).data() -
                    entries.begin * kDescription.real_bytes;
      coordinates[axis][at_faces ? 1 : 0] = table;
      for (const Interval& held : decomposition_.held()[axis]) {
        const Interval near = held.widened(kDescription.margins, axis).within(entries);
        for (Index k = near.begin; k < near.end; ++k) {
          const double position = math::coordinate(low[axis], high[axis], cells[axis], k, at_faces);
          if (kDescription.real_bytes == sizeof(float)) {
            reinterpret_cast<float*>(table)[k] = static_cast<float>(position);
          } else {
            reinterpret_cast<double*>(table)[k] = position;
          }
        }
      }
    }
  }
}

/// The thread that will sweep a tile touches its pages first, which puts them near its core.
void Instance::allocate_arrays() {
  const std::vector<int> fresh = arrays_.allocate();
  whole_arrays = arrays_.origins();
  if (fresh.empty()) return;
  const Tiling tiling(settings_, decomposition_.subdomain(), {});
  const std::vector<TilePosition>& tiles = tiling.tiles(false);
  threads_.share(static_cast<Index>(tiles.size()), [&](Index tile, int) {
    const auto own = [&](int axis) { return tiling.owned(axis, tiles[tile][axis], kDescription.margins); };
    for (const int array : fresh) {
      const Index stride = entry_stride(arrays_.pool(array));
      const View view = arrays_.view(array, own(0).begin);
      for (Index k = own(2).begin; k < own(2).end; ++k) {
        for (Index j = own(1).begin; j < own(1).end; ++j) {
          for (Index i = own(0).begin; i < own(0).end; i += std::max<Index>(kPage / stride, 1))
            view.row(j, k)[i * stride] = 0;
        }
      }
    }
  });
}

Instance::Course& Instance::course_for(const RoutineInfo& routine, bool repeats, int steps) {
  for (const auto& course : courses_) {
    if (course->routine == &routine && course->steps == steps) return *course;
  }
  Course course{&routine, steps};
  const RunPlan run_plan = decomposition_.plan_of(routine, repeats, steps);
  for (const std::vector<Move>& moves : run_plan.turns) {
    Turn& turn = course.turns.emplace_back();
    for (const Move& move : moves) turn.actions.push_back({move});
  }
  return *courses_.emplace_back(std::make_unique<Course>(std::move(course)));
}

const Sweep& Instance::sweep_for(const Stretch& stretch, const Coverage& coverage) {
  for (const auto& sweep : sweeps_) {
    if (sweep->is_for(stretch, coverage)) return *sweep;
  }
  sweeps_.push_back(std::make_unique<Sweep>(stretch, coverage, grid_));
  allocate_arrays();
  return *sweeps_.back();
}

void Instance::prepare(const Course& course, Turn& turn) {
  bool is_travelling = false;
  for (Action& action : turn.actions) {
    const Move& move = action.move;
    if (move.kind == Move::Kind::Exchange) {
      // Between passes a thread's own memory is idle, and in the cache.
      action.exchange = std::make_unique<Exchange>(
          move.halos, decomposition_.subdomain(), *settings_.network, arrays_, threads_,
          move.overlaps ? outbox_ : workspaces_[0].slabs, move.overlaps ? inbox_ : workspaces_[0].windows);
      is_travelling = move.overlaps;
    } else if (move.kind == Move::Kind::Pass) {
      const Task* tasks = course.routine->tasks.begin();
      const bool reduces = std::any_of(tasks + move.first, tasks + move.last + 1, [](const Task& task) {
        return task.kernel != nullptr && task.kernel->totals != nullptr;
      });
      action.sweep =
          &sweep_for({course.routine, move.first, move.last, std::max(course.steps, 1)},
                     {move.region, reduces, move.overlaps, move.overlaps ? move.reach : Margins{}});
      is_travelling = false;
    } else if (move.kind == Move::Kind::Borders || move.kind == Move::Kind::Refill) {
      action.boxes =
          border_boxes(grid_.part, kDescription.margins, move.region, is_travelling ? Zone::Core : Zone::All);
      if (is_travelling)
        action.rim_boxes = border_boxes(grid_.part, kDescription.margins, move.region, Zone::Rim);
    }
  }
  turn.is_prepared = true;
}

}  // namespace paraiso::runtime
