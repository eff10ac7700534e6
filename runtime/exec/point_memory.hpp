// The arrays of a solver's points in its engine's memory, and the tables through which generated code finds
// them.
#pragma once

#include "runtime/exec/engine.hpp"
#include "runtime/plan/deposits.hpp"

namespace paraiso::runtime {

/// The host's copy of some entries of a point array. A double holds one of any type exactly.
using Column = std::vector<double>;

/// All of this waits for the engine.
class PointMemory {
 public:
  /// It tells the host's copy of the state where its tables are.
  PointMemory(const Decomposition& grid, Engine& engine);

  /// What the array held is lost if it grows.
  void reserve(int array, Index entries);
  /// In the slot of that step.
  [[nodiscard]] Column read(int array, Index entries, Index step = 0) const;
  void write(int array, const Column& values, Index step = 0);
  void set_rows(int sparse, const SparseLists& lists);

 private:
  struct Block {
    std::shared_ptr<char> memory;
    Index bytes = 0;
  };

  /// False if it was large enough.
  bool grow(Block& block, Index bytes);
  template <class T>
  const T* filled(Block& block, const std::vector<T>& values);
  [[nodiscard]] char* slot_of(int array, Index step) const;

  const Description& description_;
  Engine& engine_;
  Index slots_;
  std::vector<PointArray> arrays_;
  std::vector<Block> blocks_;
  std::vector<std::array<Block, 5>> lists_;  ///< By SparseRows.
  Block array_table_;
  Block rows_table_;
};

}  // namespace paraiso::runtime
