// A sweep whose tiles need nothing of each other.
#include "runtime/cpu/sweep.hpp"
#include "runtime/cpu/tile_run.hpp"

namespace paraiso::runtime {
namespace {

class OverlappedSweep final : public Sweep {
 public:
  OverlappedSweep(const Action& pass, const Resources& resources)
      : Sweep(pass.stretch, resources),
        plan_(resources.grid, pass.stretch, coverage_of(pass), resources.arrays) {
    reserve_workspaces(plan_);
  }

  void start(char* uniforms, const Exchange* travelling) override {
    start_totals();
    run_tiles(true, uniforms, travelling);
  }

  void finish(char* uniforms) override {
    run_tiles(false, uniforms, nullptr);
    resources_.arrays.rename({plan_.flow.renaming.data(), static_cast<int>(plan_.flow.renaming.size())});
  }

 private:
  void run_tiles(bool inner, const char* uniforms, const Exchange* travelling) const {
    const std::vector<TilePosition>& tiles = plan_.tiling.tiles(inner);
    resources_.threads.share(std::ssize(tiles), [&](Index tile, int thread) {
      if (travelling != nullptr && thread == 0) travelling->poll();
      Workspace& space = resources_.workspaces[thread];
      const Buffer& totals = plan_.tiling.is_own(tiles[tile]) ? space.totals : space.discarded_totals;
      TileRun run(plan_, tiles[tile], resources_, space, totals.data());
      for (Index round = 0; round < run.rounds(); ++round) run.take_round(round, uniforms);
      if (resources_.grid.settings().stream != 0) finish_streaming();
    });
  }

  OverlappedPlan plan_;
};

}  // namespace

std::shared_ptr<Sweep> make_overlapped_sweep(const Action& pass, const Resources& resources) {
  return std::make_shared<OverlappedSweep>(pass, resources);
}

}  // namespace paraiso::runtime
