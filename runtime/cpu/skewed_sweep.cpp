// A sweep whose tiles follow each other through the whole arrays.
#include <atomic>
#include <thread>

#include "runtime/cpu/sweep.hpp"
#include "runtime/cpu/tile_run.hpp"

namespace paraiso::runtime {
namespace {

/// After so many looks, the thread that is waited for may well be without a core.
constexpr int kSpinsBeforeYielding = 4096;

class SkewedSweep final : public Sweep {
 public:
  SkewedSweep(const Action& pass, const Resources& resources, SkewedPlan plan)
      : Sweep(pass.stretch, resources), plan_(std::move(plan)) {
    reserve_workspaces(plan_);
    for (int version = 0; version < std::ssize(flow_.versions); ++version) {
      for (int axis = 1; axis <= plan_.slab_axis && !flow_.is_initial(version); ++axis)
        offsets_[version][axis] = own_places(resources.grid, axis, 1, 0);
    }
    for (const int version : flow_.ends) {
      if (version != kNone && !flow_.is_initial(version)) note_strays(version);
    }
  }

  void start(char* /*uniforms*/, const Exchange* /*travelling*/) override { start_totals(); }

  void finish(char* uniforms) override {
    find_views();
    for (Progress& each : progress_) each.rounds.store(0, std::memory_order_relaxed);
    std::atomic<int> next = 0;
    resources_.threads.share(std::min(plan_.tile_count(), resources_.threads.count()),
                             [&](Index, int thread) {
                               for (int tile = next++; tile < plan_.tile_count(); tile = next++)
                                 run_tile(tile, thread, uniforms);
                             });
    for (const int version : flow_.ends) {
      if (version != kNone)
        resources_.arrays.drift(flow_.versions[version].home, flow_.versions[version].drift);
    }
    bring_strays_home();
    resources_.arrays.rename({flow_.renaming.data(), static_cast<int>(flow_.renaming.size())});
  }

 private:
  struct alignas(kCacheLine) Progress {
    std::atomic<Index> rounds;
  };

  /// Entries of a result that the pass leaves in spare rows or planes.
  struct Strays {
    int version;
    Region region;
  };

  void note_strays(int version) {
    const Decomposition& grid = resources_.grid;
    std::array<std::array<Intervals, 2>, 3> kinds{};  // by axis: those at home, and those in spares
    kinds[2][0] = plan_.slab_axis == 2 ? Intervals{} : Intervals{{0, 1}};
    for (int axis = 1; axis <= plan_.slab_axis; ++axis) {
      for (const Interval& held : grid.held()[axis]) {
        for (Index entry = held.begin; entry < held.end; ++entry) {
          const bool is_spare =
              plan_.axes[axis].places[version][entry] >= resources_.arrays.room().ring[axis];
          add(kinds[axis][is_spare ? 1 : 0], {entry, entry + 1});
        }
      }
    }
    const Interval x = grid.whole_axis(flow_.versions[version].valid, 0);
    for (const auto& [rows, planes] : {std::pair(0, 1), {1, 0}, {1, 1}}) {
      for (const Interval& y : kinds[1][rows]) {
        for (const Interval& z : kinds[2][planes]) {
          strays_.push_back({version, {{x.begin, y.begin, z.begin}, {x.end, y.end, z.end}}});
          stray_count_ += volume(strays_.back().region);
        }
      }
    }
  }

  void find_views() {
    for (int version = 0; version < std::ssize(flow_.versions); ++version) {
      const int home = flow_.versions[version].home;
      View& view = views_[version] = resources_.arrays.view(home, 0);
      for (int axis = 1; axis <= plan_.slab_axis && !flow_.is_initial(version); ++axis) {
        resources_.arrays.locate(home, axis, plan_.axes[axis].places[version], offsets_[version][axis]);
        (axis == 1 ? view.rows : view.planes) = offsets_[version][axis].origin();
      }
    }
  }

  void run_tile(int tile, int thread, const char* uniforms) {
    Workspace& space = resources_.workspaces[thread];
    TileRun run(plan_, plan_.position_of(tile), resources_, space, space.totals.data(), views_);
    for (Index round = 0; round < run.rounds(); ++round) {
      plan_.for_each_wait(tile, round, [&](int other, Index rounds) {
        for (Index spins = 0; progress_[other].rounds.load(std::memory_order_acquire) < rounds; ++spins) {
          if (spins > kSpinsBeforeYielding) std::this_thread::yield();
        }
      });
      run.take_round(round, uniforms);
      progress_[tile].rounds.store(round + 1, std::memory_order_release);
    }
  }

  void bring_strays_home() const {
    const Index parts = resources_.threads.parts_for(stray_count_ / kCacheLine);
    resources_.threads.share(parts, [&](Index part, int) {
      for (auto [version, region] : strays_) {
        const int axis = region.end[1] - region.begin[1] > region.end[2] - region.begin[2] ? 1 : 2;
        const Index length = region.end[axis] - region.begin[axis];
        region.end[axis] = region.begin[axis] + length * (part + 1) / parts;
        region.begin[axis] += length * part / parts;
        const Version& result = flow_.versions[version];
        copy_region(resources_.description, views_[version], resources_.arrays.view(result.home, 0),
                    result.pool, region, false);
      }
    });
  }

  const SkewedPlan plan_;
  const Dataflow& flow_ = plan_.flow;
  std::vector<Offsets> offsets_ = std::vector<Offsets>(flow_.versions.size());
  std::vector<View> views_ = std::vector<View>(flow_.versions.size());
  std::vector<Progress> progress_ = std::vector<Progress>(plan_.tile_count());
  std::vector<Strays> strays_;
  Index stray_count_ = 0;
};

}  // namespace

std::shared_ptr<Sweep> make_skewed_sweep(const Action& pass, const Resources& resources) {
  if (!is_skewed(resources.grid, pass)) return nullptr;
  const Room& room = resources.arrays.room();
  SkewedPlan plan(resources.grid, pass, room, resources.arrays);
  if (!plan.fits(room)) return nullptr;
  return std::make_shared<SkewedSweep>(pass, resources, std::move(plan));
}

}  // namespace paraiso::runtime
