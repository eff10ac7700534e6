// Moves arrays between two grids, on any engine and between any ranks.
#pragma once

#include "runtime/exec/engine.hpp"

namespace paraiso::runtime {

/// One grid of a solver.
struct GridInUse {
  const Decomposition& grid;
  Engine& engine;
};

/// The engine computes the entries whose sources the rank owns. The host fetches the sources of the others
/// from their owners, and computes those.
class GridTransfer {
 public:
  GridTransfer(Resampler resampler, const GridInUse& from, const GridInUse& to);

  /// On all ranks at once.
  void run(int from, int to);

 private:
  /// A box of targets, and a box that holds their sources. That is not wrapped.
  struct Rim {
    Region targets;
    Region sources;
    Stencils taps;  ///< From the corner of `sources`.
  };

  /// Part of a rim's sources.
  struct Piece {
    int rank;  ///< That has it, or that wants it.
    std::size_t rim;
    Region owned;
    Cells shift;  ///< From there to where it lies among the sources.
    Index offset;
  };

  [[nodiscard]] Stencils taps_for(const Region& targets) const;
  [[nodiscard]] Region owned_sources(int rank) const;
  [[nodiscard]] Region core_of(int rank) const;
  [[nodiscard]] std::vector<Rim> rims_of(int rank) const;
  void add_pieces(const std::vector<Rim>& rims, int owner, int partner, std::vector<Piece>& pieces);
  void prepare_messages();
  template <class T>
  void compute_rim(std::size_t number, int to);

  Resampler resampler_;
  GridInUse from_;
  GridInUse to_;
  const paraiso_network* network_ = from_.grid.settings().network;
  std::unique_ptr<Resampling> core_;
  std::vector<Rim> rims_;
  std::vector<Piece> sent_;
  std::vector<Piece> received_;
  std::vector<paraiso_parcel> parcels_;
  std::vector<paraiso_scalar> buffer_;
  std::unique_ptr<void, void (*)(void*)> exchange_{nullptr, nullptr};
};

}  // namespace paraiso::runtime
