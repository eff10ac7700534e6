#include "runtime/exec/coarser_grids.hpp"

#include "runtime/exec/routines.hpp"

namespace paraiso::runtime {

struct CoarserGrids::Next {
  Next(Decomposition coarser, const GridInUse& above) : grid(std::move(coarser)), finer(above) {}

  Decomposition grid;
  GridInUse finer;
  std::unique_ptr<Engine> engine = finer.engine.make_coarser(grid);
  PhaseTimer timer{*engine};
  Routines routines{grid, *engine, timer};
  GridTransfer down{Resampler::Mean, finer, {grid, *engine}};
  GridTransfer up{Resampler::Mean, {grid, *engine}, finer};
  GridTransfer smoothly_up{Resampler::Linear, {grid, *engine}, finer};
};

CoarserGrids::CoarserGrids(const GridInUse& finer) : description_(finer.grid.description()) {
  if (std::optional<Decomposition> grid = coarser_grid(finer.grid, description_)) {
    next_ = std::make_unique<Next>(std::move(*grid), finer);
  } else {
    const std::vector<math::Taps> none(1);
    zeroing_ = finer.engine.prepare_resampling(finer.engine, {none, none, none}, {{}, {1, 1, 1}});
  }
}

CoarserGrids::~CoarserGrids() = default;

void CoarserGrids::descend(const DescentInfo& descent) {
  if (!next_) {
    for (const int array : descent.results) zeroing_->run(array, array);
    return;
  }
  const LevelInfo& level = description_.levels[descent.level];
  for (int each = 0; each < level.arguments.size(); ++each)
    next_->down.run(descent.arguments[each], level.arguments[each]);
  next_->routines.run(*level.routine);
  for (int each = 0; each < level.results.size(); ++each)
    (level.interpolates ? next_->smoothly_up : next_->up).run(level.results[each], descent.results[each]);
}

void CoarserGrids::forget_profiles() {
  if (next_) next_->routines.forget_profiles();
}

}  // namespace paraiso::runtime
