// What a kernel or a fill is given. Every solver's source includes this, so it is small.
#pragma once

#include <cstdint>

#include "runtime/exec/state.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> would slow the compiling of every solver
namespace paraiso::runtime {

/// The part of a solver that generated code reads and writes.
struct Solver : SolverState {
  const void* coordinates[3][2];  ///< Along each axis, of cells and of faces.
  Index uniform_stride;           ///< Bytes from one step's uniforms to the next's.
  mutable paraiso_failure failure;

  /// Whether a loop that has made so many passes may make another. Once anything has failed, loops that come
  /// later give up at once, and earlier ones finish, so the first failure is the same under every plan.
  [[nodiscard, gnu::always_inline]] bool allows(Index passes, Index step, int site) const {
    return passes < max_passes &&
           failure_rank(step, site) < __atomic_load_n(&first_failure, __ATOMIC_RELAXED);
  }
  /// Memory of at least this size, which lasts until the same owner asks again.
  [[nodiscard]] void* scratch(const void* owner, Index bytes);
  /// Keeps the first failure. Any thread may call these.
  [[gnu::cold]] void fail(Index step, int site) const;
  [[gnu::cold]] void fail(Index step, int site, Index i, Index j, Index k) const;
};

/// Where an array's rows are. Tables and not strides, so that the same code serves a whole array, and
/// the few rows and planes of one that a tile holds between fused stages.
struct View {
  char* origin;
  const Index* rows;    ///< In bytes, by j.
  const Index* planes;  ///< In bytes, by k.

  [[nodiscard]] char* row(Index j, Index k) const { return origin + rows[j] + planes[k]; }
};

/// A ring of rows. A row that is written takes the place of one that has just been read for the last
/// time, so it is already in the cache.
struct Window {
  char* first;
  char* newest;
  Index row_bytes;
  Index bytes;

  void advance() {
    newest += row_bytes;
    if (newest == first + bytes) newest = first;
  }
  /// Entry 0 of the first value in the row that was visited `rows` rows ago.
  [[nodiscard]] char* back(Index rows) const {
    const Index position = newest - first - rows * row_bytes;
    return first + (position < 0 ? position + bytes : position);
  }
};

/// Fetches what the next plane will need from memory, a little after each row loop. Without it, memory
/// idles while most row loops compute, and the processor idles while the first one loads.
struct Prefetcher {
  struct Span {
    const char* begin;
    const char* end;
  };

  void advance() {
    for (Index left = quota; left > 0 && next != last;) {
      const char* line = next->begin;
      const char* stop = next->end - line < left ? next->end : line + left;
      left -= stop - line;
      for (; line < stop; line += kCacheLine) __builtin_prefetch(line, 0, 2);
      next->begin = line;
      if (line >= next->end) ++next;
    }
  }

  Span* next;
  Span* last;
  Index quota;  ///< In bytes.
};

struct EntryRange {
  Index first;
  Index count;

  [[nodiscard]] bool holds(Index i) const {
    return static_cast<std::uint64_t>(i - first) < static_cast<std::uint64_t>(count);
  }
};

/// A box of the grid that one thread sweeps with one kernel.
struct Tile {
  Region region;         ///< Along the last axis it has only a beginning: the sweep is told how far to go.
  const View* views;     ///< Of the arrays that the kernel reads, and then of those that it writes.
  Index rows_per_plane;  ///< Those before the tile included.
  Index pitch;           ///< Bytes from one value to the next in a row of a window.
  Index skew;  ///< Entries by which a skewed loop's window is moved, so that its vectors are aligned.
  Window* windows;
  void* totals;
  Prefetcher* prefetcher;
  Index ahead;          ///< Entries from a row to the one that its loop fetches.
  EntryRange streamed;  ///< Of each row: the entries that are stored past the cache.
  Index* loop_ticks;    ///< If not null, the time of each row loop is added here.
};

/// In units of its own.
#ifdef __x86_64__
inline Index ticks() { return static_cast<Index>(__builtin_ia32_rdtsc()); }
#else
Index ticks();
#endif

class LoopTimer {
 public:
  explicit LoopTimer(const Tile& tile) : totals_(tile.loop_ticks), last_(totals_ == nullptr ? 0 : ticks()) {}

  /// The time since the last one ended belongs to this row loop.
  void end_loop(int loop) {
    if (totals_ == nullptr) [[likely]]
      return;
    const Index now = ticks();
    totals_[loop] += now - last_;
    last_ = now;
  }

 private:
  Index* totals_;
  Index last_;
};

}  // namespace paraiso::runtime
// NOLINTEND(modernize-avoid-c-arrays)
