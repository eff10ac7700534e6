// An array's entries in a file's order, brought from the ranks that hold them to those that write them.
#pragma once

#include <string>

#include "runner/solver.hpp"

namespace paraiso::runner {

/// Each entry is its components one after another, as their types are stored. One that lacks the entry gives
/// 0.
struct SharedArray {
  std::string name;
  std::vector<int> components;
  Region shown;  ///< Past the end of a periodic axis, it repeats the first entry.
  bool x_is_slowest = false;

  [[nodiscard]] std::int64_t entry_bytes(const vvm::Program& program) const;
  /// [z, y, x, component], without the axes that the grid lacks, or the last if there is one component.
  [[nodiscard]] std::vector<std::int64_t> shape(int axes) const;
};

/// From `begin` up to `end`, of entries or of bytes.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

/// Gives each rank the entries that it wants. A rank trades only with those whose entries lie among its own.
[[nodiscard]] std::string fetch_entries(const Solver& solver, const SharedArray& array,
                                        const std::function<Span(int rank)>& wanted);

/// Reads one component of an entry, and moves on.
[[nodiscard]] vvm::Scalar unpack(const char*& next, vvm::Type type);

}  // namespace paraiso::runner
