// The engine for the processor's own cores.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <map>

#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/resources.hpp"
#include "runtime/cpu/sweep.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::runtime {
namespace {

struct SolverWithScratch : Solver {
  std::map<const void*, Buffer> buffers;
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const Decomposition& grid) : grid_(grid) {
    start_state(solver_, grid, scalars_.data());
    solver_.tables = tables_.data();
    solver_.profiles = profiles_.data();
    solver_.slot_mask = layout_.slots() - 1;
    solver_.uniform_stride = grid.uniform_stride();
    uniforms_.reserve(grid.uniform_slots() * grid.uniform_stride());
    for (const Pool pool : {Pool::Real, Pool::Int}) {
      for (int axis = 0; axis < 3; ++axis)
        solver_.strides[static_cast<int>(pool)][axis] = arrays_.stride(pool, axis);
    }
    for (Workspace& workspace : workspaces_) workspace.slabs = Buffer(0, description_.widest_stride());
    allocate_arrays();
    for (int axis = 0; axis < description_.axes; ++axis) {
      for (const bool at_faces : {false, true})
        with_entry_type(description_, Pool::Real,
                        [&]<class T>(T) { tabulate_coordinates<T>(axis, at_faces); });
    }
  }

  [[nodiscard]] SolverState& state() override { return solver_; }
  [[nodiscard]] paraiso_scalar* scalars() override { return scalars_.data(); }
  [[nodiscard]] RankedFailure failure() const override { return {solver_.first_failure, solver_.failure}; }

  void set_failure(const RankedFailure& failure) override {
    solver_.first_failure = failure.rank;
    solver_.failure = failure.failure;
  }

  [[nodiscard]] ArrayList& arrays() override { return arrays_; }
  [[nodiscard]] char* uniforms(int slot) override { return uniforms_.data() + slot * solver_.uniform_stride; }

  void set_table(int number, const Table& shape, const double* values) override {
    tables_.set(number, shape, values);
  }

  void get_box(int component, const Region& box, paraiso_scalar* values) override {
    visit_box(component, box, [&](const auto& entry) { *values++ = scalar_of(entry); });
  }

  void set_box(int component, const Region& box, const paraiso_scalar* values) override {
    visit_box(component, box, [&]<class T>(T& entry) { entry = entry_of<T>(*values++); });
  }

  [[nodiscard]] bool is_finite(int component, const Region& box) override {
    std::atomic<bool> finite = true;
    const int axis = description_.axes - 1;
    const Index length = box.end[axis] - box.begin[axis];
    const Index parts = threads_.parts_for(volume(box) / kCacheLine);
    threads_.share(parts, [&](Index part, int) {
      Region own = box;
      own.begin[axis] += length * part / parts;
      own.end[axis] = box.begin[axis] + length * (part + 1) / parts;
      bool is_own_finite = true;
      visit_box(component, own, [&](const auto& entry) { is_own_finite &= std::isfinite(entry); });
      if (!is_own_finite) finite = false;
    });
    return finite;
  }

  [[nodiscard]] char* locate(int array, const Region& box, Index* strides) override {
    const View view = arrays_.view(array, box.begin[0]);
    const Pool pool = arrays_.pool(array);
    with_entry_type(description_, pool,
                    [&]<class T>(T) { strides[0] = arrays_.stride(pool, 0) * Index{sizeof(T)}; });
    for (const int axis : {1, 2}) {
      const Index* places = (axis == 1 ? view.rows : view.planes) + box.begin[axis];
      const Index count = box.end[axis] - box.begin[axis];
      strides[axis] = count > 1 ? places[1] - places[0] : 0;
      for (Index each = 0; each < count; ++each) {
        if (places[each] != places[0] + each * strides[axis]) return nullptr;
      }
    }
    return view.row(box.begin[1], box.begin[2]) + box.begin[0] * strides[0];
  }

  void share(Index parts, paraiso_work work, void* context) override {
    Threads(threads_.count(), false).share(parts, [&](Index part, int) { work(context, part); });
  }

  [[nodiscard]] std::shared_ptr<Pass> prepare_pass(const Action& action) override {
    const std::pair key(action.stretch, coverage_of(action));
    const auto known = std::ranges::find(sweeps_, key, &KnownSweep::first);
    if (known != sweeps_.end()) return known->second;
    const std::shared_ptr<Sweep> skewed = make_skewed_sweep(action, resources_);
    sweeps_.emplace_back(key, skewed ? skewed : make_overlapped_sweep(action, resources_));
    allocate_arrays();
    return sweeps_.back().second;
  }

  [[nodiscard]] std::unique_ptr<Exchange> prepare_exchange(const Action& action) override {
    // Between passes a thread's own memory is idle, and in the cache.
    return std::make_unique<CpuExchange>(action.halos, resources_,
                                         action.overlaps ? outbox_ : workspaces_[0].slabs,
                                         action.overlaps ? inbox_ : workspaces_[0].windows);
  }

  [[nodiscard]] std::unique_ptr<Resampling> prepare_resampling(Engine& source, const Stencils& taps,
                                                               const Region& box) override {
    return make_cpu_resampling(static_cast<CpuEngine&>(source).arrays_, resources_, taps, box);
  }

  [[nodiscard]] std::unique_ptr<Engine> make_coarser(const Decomposition& grid) override {
    std::unique_ptr<Engine> coarser = make_cpu_engine(grid);
    share_state(coarser->state(), solver_);
    return coarser;
  }

  void advance_clock(ClockTask task, int argument) override {
    if (solver_.halted == 0) run_clock_task(solver_, task, argument);
  }

  void evaluate(const Task& task, char* uniforms) override {
    if (solver_.halted == 0) task.evaluate(solver_, uniforms);
  }

  void run_borders(std::span<const Task> tasks, const Boxes& boxes, const char* uniforms) override {
    for (const Region& box : boxes) run_borders_on(resources_, tasks, box, uniforms);
  }

  void run_box_work(const BoxWork& work, const Region& box, const char* uniforms) override {
    if (solver_.halted == 0) run_box_work_on(resources_, work, box, box.begin[0], uniforms);
  }

  void run_point_work(const BoxWork& work, Index count, const char* uniforms) override {
    if (solver_.halted == 0)
      run_box_work_on(resources_, work, {{}, {count, 1, 1}}, grid_.subdomain().own(0).begin, uniforms);
  }

  [[nodiscard]] char* profile_origin(int profile) override { return profiles_[profile].origin; }

  void collect(const CollectInfo& info) override {
    if (solver_.halted == 0) collect_profile(resources_, info, layout_[info.profile], profile_memory_.data());
  }

  void start_loop_timers() override {
    for (Workspace& workspace : workspaces_) workspace.loop_ticks.assign(description_.loop_count, 0);
    timers_started_ = ticks();
  }

  void stop_loop_timers(double* shares) override {
    const auto all = static_cast<double>(std::max<Index>(ticks() - timers_started_, 1) * threads_.count());
    for (Workspace& workspace : workspaces_) {
      for (std::size_t loop = 0; loop < workspace.loop_ticks.size(); ++loop)
        shares[loop] += static_cast<double>(workspace.loop_ticks[loop]) / all;
      workspace.loop_ticks.clear();
    }
  }

 private:
  using KnownSweep = std::pair<std::pair<Stretch, Coverage>, std::shared_ptr<Sweep>>;

  /// Calls `visit` with a reference to each entry of the box, in the entry's own type.
  template <class Visit>
  void visit_box(int component, const Region& box, const Visit& visit) {
    const int profile = description_.profile_of(component);
    const Pool pool = profile < 0 ? arrays_.pool(component) : description_.profiles[profile].pool;
    const View view = profile < 0 ? arrays_.view(component, box.begin[0]) : View{};
    const Index stride = profile < 0 ? arrays_.stride(pool, 0) : layout_[profile].strides[0];
    with_entry_type(description_, pool, [&]<class T>(T) {
      for (Index k = box.begin[2]; k < box.end[2]; ++k) {
        for (Index j = box.begin[1]; j < box.end[1]; ++j) {
          const std::array<Index, 3> start = {0, j, k};
          T* row = reinterpret_cast<T*>(profile < 0 ? view.row(j, k)
                                                    : profile_memory_.data() +
                                                          layout_[profile].offset_of(start.data()));
          for (Index i = box.begin[0]; i < box.end[0]; ++i) visit(row[i * stride]);
        }
      }
    });
  }

  /// The table has room for the whole axis, but pages that are never touched take no memory.
  template <class T>
  void tabulate_coordinates(int axis, bool at_faces) {
    const Interval entries = grid_.whole_axis(axis);
    T* table = reinterpret_cast<T*>(coordinates_.emplace_back(entries.size() * Index{sizeof(T)}).data()) -
               entries.begin;
    solver_.coordinates[axis][at_faces ? 1 : 0] = table;
    for (const Interval& held : grid_.held()[axis]) {
      const Interval near = held.widened(description_.margins, axis).within(entries);
      for (Index k = near.begin; k < near.end; ++k)
        table[k] = static_cast<T>(
            math::coordinate(solver_.low[axis], solver_.high[axis], grid_.cells(axis), k, at_faces));
    }
  }

  /// The thread that will sweep a tile touches its pages first, which puts them near its core.
  void allocate_arrays() {
    const std::vector<int> fresh = arrays_.allocate();
    solver_.whole_arrays = arrays_.origins.data();
    if (fresh.empty()) return;
    const Tiling tiling(grid_, {});
    const std::vector<TilePosition>& tiles = tiling.tiles(false);
    threads_.share(std::ssize(tiles), [&](Index tile, int) {
      const auto own = [&](int axis) { return tiling.owned(axis, tiles[tile][axis], description_.margins); };
      for (const int array : fresh) {
        const Index stride = description_.entry_stride(arrays_.pool(array));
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

  const Decomposition& grid_;
  const Description& description_ = grid_.description();
  SolverWithScratch solver_{};
  Arrays arrays_{grid_};
  Tables tables_{description_};
  ProfileLayout layout_{grid_};
  Buffer profile_memory_{layout_.bytes()};
  std::vector<Profile> profiles_ = profiles_at(description_, layout_, profile_memory_.data());
  Threads threads_{grid_.settings().threads, description_.flush_subnormals};
  std::vector<Workspace> workspaces_ = std::vector<Workspace>(threads_.count());
  std::vector<paraiso_scalar> scalars_ = std::vector<paraiso_scalar>(grid_.scalar_count());
  Resources resources_{grid_, description_, solver_, threads_, arrays_, workspaces_};
  Buffer uniforms_;
  Buffer outbox_;  ///< These two are for the exchanges that overlap a pass.
  Buffer inbox_;
  std::vector<Buffer> coordinates_;
  std::vector<KnownSweep> sweeps_;
  Index timers_started_ = 0;
};

}  // namespace

#ifndef __x86_64__
Index ticks() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
#endif

void* Solver::scratch(const void* owner, Index bytes) {
  Buffer& buffer = static_cast<SolverWithScratch*>(this)->buffers[owner];
  buffer.reserve(bytes);
  return buffer.data();
}

std::unique_ptr<Engine> make_cpu_engine(const Decomposition& grid) {
  return std::make_unique<CpuEngine>(grid);
}

}  // namespace paraiso::runtime
