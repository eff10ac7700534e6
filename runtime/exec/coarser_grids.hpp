// The grids below one of a solver's. Each has an engine and routines of its own, for the same generated code.
#pragma once

#include "runtime/exec/resampling.hpp"

namespace paraiso::runtime {

class CoarserGrids {
 public:
  explicit CoarserGrids(const GridInUse& finer);
  CoarserGrids(const CoarserGrids&) = delete;
  ~CoarserGrids();

  /// If there are none, the results are zero.
  void descend(const DescentInfo& descent);
  void forget_profiles();

 private:
  struct Next;

  LevelDescription description_;
  std::unique_ptr<Next> next_;
  std::unique_ptr<Resampling> zeroing_;
};

}  // namespace paraiso::runtime
