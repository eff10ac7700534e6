// One thread's way through one tile: it follows the tile's plane schedule, a round at a time.
#pragma once

#include "runtime/cpu/resources.hpp"

namespace paraiso::runtime {

class TileRun {
 public:
  /// `versions` has a view of each, or else none: then each is in slabs, or where its array has its entries.
  TileRun(const PassPlan& plan, const TilePosition& position, const Resources& resources,
          Workspace& workspace, void* totals, std::span<const View> versions = {});

  [[nodiscard]] Index rounds() const { return std::ssize(planes_.rounds); }
  void take_round(Index round, const char* uniforms);

 private:
  [[nodiscard]] View view_of(int number, Index x) const;
  [[nodiscard]] bool streams(const Op& op, int version) const;
  [[nodiscard]] Index prefetch_distance(const Op& op) const;
  void add_windows(const KernelInfo& kernel, Tile& tile);
  void add_patches(std::size_t index);
  void add_patch(const Op& op, const Region& region, const View* views, bool streaming);
  void aim_prefetcher(std::size_t round);
  void act(const Op& op, const PlaneSchedule::Visit& visit, Tile& tile, const char* uniforms) const;

  const PassPlan& plan_;
  const Dataflow& flow_;
  const Resources& resources_;
  const Description& description_ = resources_.description;
  const paraiso_settings& settings_ = resources_.grid.settings();
  const int axis_ = description_.slab_axis();
  const TileFootprint& column_;
  const TileFootprint& rows_;
  const Index* row_places_;
  const PlaneSchedule& planes_;
  Workspace& space_;
  void* totals_;
  std::span<const View> versions_;
  char* free_window_;
  Index loops_per_round_ = 0;
  int streamed_from_ = INT32_MAX;  ///< Versions from here on are results that must not be fetched.
};

}  // namespace paraiso::runtime
