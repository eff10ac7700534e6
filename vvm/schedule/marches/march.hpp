// How a GPU runs a kernel, or several that are fused. A block of threads covers a tile's cross-section and
// its halo, and marches along the slowest axis. Each thread keeps its own columns' values in registers, and
// shares only those planes of them that its neighbours read.
//
// A fused march takes only the cells whose results depend on no end of the grid. The plain kernels and fills
// take the rim around them, so walls and periodic seams need no second meaning. In a box that is periodic
// all round, it may read deep ghosts and take every cell.
#pragma once

#include <map>

#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

constexpr int kWarpThreads = 32;

struct BlockShape {
  int axis = 1;      ///< Of the march.
  Offset threads;    ///< Across a tile. 1 along the march.
  Offset columns;    ///< That each thread has.
  int tiles = 1;     ///< In one block.
  int unrolled = 1;  ///< Planes in each turn of the loop.
  int resident = 0;  ///< As the knob has it.

  [[nodiscard]] int width(int across) const { return threads[across] * columns[across]; }
  [[nodiscard]] int column_count() const { return columns[0] * columns[1]; }
  [[nodiscard]] int thread_count() const { return threads[0] * threads[1] * tiles; }
};

/// A value that later layers read. A lag is how many turns ago it was made.
struct PlaneQueue {
  Type type = Type::Float64;
  int layer = 0;
  bool is_read = false;
  int longest_lag = 0;  ///< In registers.
  int first_shared_lag = 0;
  int shared_planes = 0;
  int shared_offset = 0;  ///< In bytes.
};

/// Where a load finds its entry: in a plane queue, or else in one of the march's `reads`.
struct Load {
  int queue = -1;
  int port = -1;
  Offset offset;  ///< In an array, from the cell. In a plane queue, from the thread's column, and 0 along the
                  ///< march.
  int lag = 0;
};

struct Sink {
  Operand value;
  Storage storage = Storage::None;
  int index = 0;  ///< The plane queue for Storage::Window, one of the march's `writes`, or the node.
};

/// One row loop of one kernel, or the loading of an array.
struct Layer {
  const RowLoop* row_loop = nullptr;  ///< If null, its one load goes to all its sinks.
  int step = 0;
  Box box;       ///< Relative to the tile.
  Offset first;  ///< Its position in the first column, and how far it runs ahead along the march.
  std::map<int, Load> loads;  ///< By instruction.
  std::vector<Sink> sinks;
  bool continues = false;      ///< It is a piece of the same loop as the layer before.
  bool waits_to_read = false;  ///< The block's barriers.
  bool waits_to_share = false;
};

/// It points into its routine.
struct March {
  BlockShape shape;
  std::vector<Layer> layers;
  std::vector<PlaneQueue> queues;
  bool waits_to_start = false;  ///< Before each turn shares what earlier turns made.
  bool streams = false;
  std::vector<ArrayId> reads;   ///< By their names at the start.
  std::vector<ArrayId> writes;  ///< By their names at the end.
  std::vector<Type> read_types;
  Offset capacity;       ///< The most cells across a tile. Not positive if the halo fills the block.
  int lead_in = 0;       ///< Turns before the tile's first plane.
  int shared_bytes = 0;  ///< Of the plane queues of all a block's tiles.

  const Kernel* first_kernel = nullptr;
  int kernels = 1;  ///< In each step.
  int steps = 1;
  Offset rim;  ///< The cells at each end that a fused march leaves out.
  /// In a periodic box on one rank it can take those too, if its arrays are first wrapped as deep as the rim.
  bool reads_deep_ghosts = false;

  [[nodiscard]] bool is_fused() const { return kernels * steps > 1; }
};

/// The marches of one routine, but not of the loops in it.
struct Marches {
  std::vector<March> plain;  ///< One for each kernel, in order.
  std::vector<March> fused;
};

[[nodiscard]] Marches marches_of(const Program& program, const Schedule& schedule, const Routine& routine,
                                 const Plan& plan);

/// Visits those of the step, of the step in full, and of the loops in it.
void for_step_marches(const Program& program, const Schedule& schedule, const Plan& plan,
                      const std::function<void(const Routine&, const Marches&)>& visit);

/// Gives each layer its place among the threads, each plane queue its registers and shared memory, and the
/// march its barriers. Until then, the offset of every load is from the cell.
void lay_out_march(March& march, const Box& footprint, bool prefetches);

[[nodiscard]] std::string to_text(const March& march, int axes);

[[nodiscard]] std::optional<std::string> why_illegal_on_gpu(const Plan& plan);
[[nodiscard]] std::optional<std::string> why_marches_illegal(const Program& program, const Schedule& schedule,
                                                             const Plan& plan, int shared_bytes);

}  // namespace paraiso::vvm
