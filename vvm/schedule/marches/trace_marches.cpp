// Finds which kernels a march takes, and follows their values from array to array.
#include <algorithm>
#include <set>
#include <utility>

#include "vvm/graph/demand.hpp"
#include "vvm/schedule/marches/march.hpp"
#include "vvm/schedule/tables.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

/// Beyond these, an array is better read through the cache than kept in a plane queue.
constexpr int kLongestLoadedQueue = 16;
constexpr int kMostLoadedBytes = 48 << 10;

BlockShape shape_of(const Extents& block, const Extents& unroll, int axes) {
  BlockShape shape{.axis = axes == 3 ? 2 : 1, .threads = {{1, 1, 1}}, .columns = {{1, 1, 1}}};
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    (axis < shape.axis ? shape.threads[axis] : shape.tiles) *= static_cast<int>(block[axis]);
    if (axis < axes)
      (axis < shape.axis ? shape.columns[axis] : shape.unrolled) = static_cast<int>(unroll[axis]);
  }
  return shape;
}

/// For rims, which are thin, and for work outside the step.
BlockShape small_shape(int axes) {
  return shape_of(axes == 3 ? Extents{16, 16, 1} : Extents{32, 4, 1}, {1, 1, 1}, axes);
}

class Tracer {
 public:
  Tracer(const Schedule& schedule, const Graph& graph, int axes)
      : types_(schedule.arrays), graph_(graph), axes_(axes) {
    for (ArrayId array = 0; array < std::ssize(types_); ++array) contents_.push_back({.input = array});
  }

  void add(const Kernel& kernel, int step) {
    if (march_.first_kernel == nullptr) march_.first_kernel = &kernel;
    Kept kept;
    for (const VectorLoop& loop : kernel.vector_loops) {
      const bool is_last = &loop == &kernel.vector_loops.back();
      if (loop.pieces.empty()) add(kernel.row_loops[loop.members[0]], step, is_last, kept);
      for (const RowLoop& piece : loop.pieces) {
        add(piece, step, is_last, kept);
        march_.layers.back().continues = &piece != loop.pieces.data();
      }
    }
    for (int axis = 0; axis < axes_; ++axis)
      ends_[axis] = std::max(ends_[axis], std::min(kernel.extra[axis], 1));
    for (const Fill& fill : kernel.row_fills) add(*fill.info);
  }

  void add(const runtime::FillInfo& fill) { ends_[fill.axis] = 1; }

  void copy(ArrayId from, ArrayId to) {
    contents_[to] = contents_[from];
    contents_[to].is_copy = true;
    std::fill_n(ends_.along.begin(), axes_, 1);
  }

  void rename(const runtime::List<int>& renaming) { rename_forward(contents_, renaming); }

  /// Has the march write those of these arrays that it has changed.
  void keep(const std::set<ArrayId>& arrays) {
    for (const ArrayId array : arrays) {
      Contents& contents = contents_[array];
      if (contents.queue < 0 && !contents.is_copy) continue;
      if (contents.queue < 0) {
        Layer copier{.loads = {{0, load_of(contents, {})}}};
        contents.queue = add_queue(copier, {}, types_[array]);
        covers_tile_.push_back(true);
        march_.layers.push_back(std::move(copier));
      }
      std::vector<Sink>& sinks = march_.layers[march_.queues[contents.queue].layer].sinks;
      const auto made = std::ranges::find_if(sinks, [&](const Sink& sink) {
        return sink.storage == Storage::Window && sink.index == contents.queue;
      });
      sinks.push_back({made->value, Storage::Array, static_cast<int>(march_.writes.size())});
      march_.writes.push_back(array);
    }
  }

  /// With `loads_queues`, an array that a layer reads at several offsets is loaded once, if there is room.
  [[nodiscard]] March march(const BlockShape& shape, const Plan& plan, bool loads_queues) const {
    March result = march_;
    result.shape = shape;
    result.streams = plan.stream;
    const std::vector<Box> footprints = measure(result);
    Box all;
    for (const Box& box : footprints) all = all.joined(box);
    for (const Layer& layer : result.layers) all = all.joined(layer.box);
    result.rim = greatest(-all.low, all.high) + ends_;
    if (loads_queues) add_loaders(result, footprints);
    lay_out_march(result, all, plan.prefetch);
    int loaded_bytes = 0;
    for (const PlaneQueue& queue : std::span(result.queues).subspan(march_.queues.size()))
      loaded_bytes +=
          queue.shared_planes * shape.thread_count() * shape.column_count() * byte_size(queue.type);
    return loaded_bytes > kMostLoadedBytes ? march(shape, plan, false) : result;
  }

 private:
  /// What an array holds: a plane queue, or else what an array held at the start.
  struct Contents {
    int queue = -1;
    ArrayId input = kNoArray;
    bool is_copy = false;
  };

  /// The plane queue of each value in a window, or that one piece of a loop carries to another.
  using Kept = std::map<std::tuple<Storage, int, int>, int>;

  void add(const RowLoop& row_loop, int step, bool covers_tile, Kept& kept) {
    Layer layer{.row_loop = &row_loop, .step = step};
    for (int position = 0; position < std::ssize(row_loop.body); ++position) {
      const Instruction& load = row_loop.body[position];
      const Storage storage = load.from.storage;
      const int index = load.from.index;
      if (storage == Storage::Array) layer.loads[position] = load_of(contents_[index], load.offset);
      if (storage == Storage::Window || storage == Storage::Carried)
        layer.loads[position] = {.queue = kept.at({storage, index, load.from.row}), .offset = load.offset};
    }
    for (const auto& [value, to, offset, waits] : row_loop.outputs) {
      if (to.storage == Storage::Reduction || to.storage == Storage::Check) {
        layer.sinks.push_back({value, to.storage, to.index});
        continue;
      }
      const NodeId node = value.instruction >= 0 ? row_loop.body[value.instruction].node : value.uniform;
      const bool is_stored = to.storage == Storage::Array;
      const int queue =
          add_queue(layer, value, is_stored ? types_[to.index] : stored_type(graph_[node].type));
      if (is_stored) contents_[to.index] = {.queue = queue};
      if (!is_stored) kept[{to.storage, to.index, to.row}] = queue;
    }
    covers_tile_.push_back(covers_tile);
    march_.layers.push_back(std::move(layer));
  }

  int add_queue(Layer& layer, const Operand& value, Type type) {
    layer.sinks.push_back({value, Storage::Window, static_cast<int>(march_.queues.size())});
    march_.queues.push_back({type, static_cast<int>(march_.layers.size())});
    return layer.sinks.back().index;
  }

  Load load_of(const Contents& contents, const Offset& offset) {
    if (contents.queue >= 0) return {.queue = contents.queue, .offset = offset};
    const auto port = std::ranges::find(march_.reads, contents.input) - march_.reads.begin();
    if (port == std::ssize(march_.reads)) {
      march_.reads.push_back(contents.input);
      march_.read_types.push_back(types_[contents.input]);
    }
    return {.port = static_cast<int>(port), .offset = offset};
  }

  /// Gives each layer the box that its readers need, and returns those of the arrays.
  std::vector<Box> measure(March& march) const {
    std::vector<std::optional<Box>> boxes(march.layers.size());
    std::vector<std::optional<Box>> arrays(march.reads.size());
    for (auto index = std::ssize(march.layers) - 1; index >= 0; --index) {
      if (covers_tile_[index]) widen(boxes[index], {});
      Layer& layer = march.layers[index];
      layer.box = boxes[index].value_or(Box{});
      for (const auto& [position, read] : layer.loads)
        widen(read.queue >= 0 ? boxes[march.queues[read.queue].layer] : arrays[read.port],
              layer.box.shifted(read.offset));
    }
    std::vector<Box> footprints;
    for (const std::optional<Box>& box : arrays) footprints.push_back(*box);
    return footprints;
  }

  static bool is_worth_loading(const March& march, int port, const Box& footprint) {
    Offset room = {{march.shape.width(0) / 2, march.shape.width(1) / 2, 0}};
    room[march.shape.axis] = kLongestLoadedQueue;
    bool is_shifted = false;
    for (const Layer& layer : march.layers) {
      room = greatest(room, layer.box.high - layer.box.low);
      is_shifted =
          is_shifted || std::ranges::count_if(layer.loads, [&](const auto& read) {
                          return read.second.port == port &&
                                 !(layer.row_loop != nullptr && layer.row_loop->body[read.first].is_rare);
                        }) > 1;
    }
    return is_shifted && greatest(room, footprint.high - footprint.low) == room;
  }

  static void add_loaders(March& march, const std::vector<Box>& footprints) {
    std::vector<Layer> loaders;
    const auto made = std::ssize(march.queues);
    for (int port = 0; port < std::ssize(march.reads); ++port) {
      if (!is_worth_loading(march, port, footprints[port])) continue;
      const int queue = static_cast<int>(march.queues.size());
      march.queues.push_back({march.read_types[port], static_cast<int>(loaders.size())});
      loaders.push_back(
          {.box = footprints[port], .loads = {{0, {.port = port}}}, .sinks = {{{}, Storage::Window, queue}}});
      for (Layer& layer : march.layers) {
        for (auto& [position, read] : layer.loads) {
          if (read.port == port) read = {.queue = queue, .offset = read.offset};
        }
      }
    }
    for (PlaneQueue& queue : std::span(march.queues).first(made))
      queue.layer += static_cast<int>(loaders.size());
    march.layers.insert(march.layers.begin(), loaders.begin(), loaders.end());
  }

  const std::vector<Type>& types_;
  const Graph& graph_;
  int axes_;
  March march_;
  std::vector<Contents> contents_;
  std::vector<bool> covers_tile_;  ///< By layer.
  Offset ends_;                    ///< 1 along each axis at whose ends anything special happens.
};

/// Whether the pass gives a ghost, computed like any cell, the bits of the cell that it stands for.
bool repeats_beyond_grid(const Program& program, const Pass& pass) {
  if (std::ranges::count(program.periodic, true) < program.axes || pass.routine->info->may_fail) return false;
  const auto knows_position = [&](const Instruction& each) {
    const Op op = pass.routine->block.graph[each.node].op;
    return op == Op::Coordinate || op == Op::Index || each.from.storage == Storage::Profile;
  };
  return std::ranges::none_of(pass.kernels, [&](const Kernel* kernel) {
    return std::ranges::any_of(kernel->row_loops, [&](const RowLoop& loop) {
      return std::ranges::any_of(loop.body, knows_position);
    });
  });
}

March fused_march(Tracer tracer, const Program& program, const Schedule& schedule, const Pass& pass,
                  const BlockShape& shape, const Plan& plan) {
  for (std::size_t next = 0; const auto& [task, step] : pass.stretch.items()) {
    if (task == nullptr) {
      tracer.rename(pass.routine->info->renaming);
    } else if (task->kind == runtime::Task::Kind::Kernel) {
      tracer.add(*pass.kernels[next++ % pass.kernels.size()], step);
    } else if (task->kind == runtime::Task::Kind::Fill) {
      tracer.add(*task->fill);
    } else {
      tracer.copy(task->from, task->to);
    }
  }
  std::set<ArrayId> live;
  for (ArrayId array = 0; array < std::ssize(schedule.arrays); ++array) {
    if (is_live_after(*schedule.description, pass.stretch, array)) live.insert(array);
  }
  tracer.keep(live);
  March march = tracer.march(shape, plan, true);
  march.reads_deep_ghosts = repeats_beyond_grid(program, pass);
  march.kernels = static_cast<int>(pass.kernels.size());
  march.steps = pass.stretch.steps;
  return march;
}

March plain_march(Tracer tracer, const Kernel& kernel, const BlockShape& shape, const Plan& plan) {
  tracer.add(kernel, 0);
  tracer.keep({kernel.info->writes.begin(), kernel.info->writes.end()});
  return tracer.march(shape, plan, plan.fusion == Placement::Window);
}

bool is_mostly_halo(const March& march) {
  return 2 * march.capacity[0] < march.shape.width(0) || 2 * march.capacity[1] < march.shape.width(1);
}

}  // namespace

Marches marches_of(const Program& program, const Schedule& schedule, const Routine& routine,
                   const Plan& plan) {
  const Tracer tracer(schedule, routine.block.graph, program.axes);
  const bool in_step = routine.info->in_step;
  const Plan knobs = in_step ? plan : Plan{.fusion = Placement::Inline};
  const BlockShape small = small_shape(program.axes);
  BlockShape shape = in_step ? shape_of(plan.block, plan.unroll, program.axes) : small;
  if (in_step) shape.resident = static_cast<int>(plan.resident);
  const bool is_in_full = &routine == schedule.routine(BlockId::Step).in_full.data();
  Marches marches;
  for (const Pass& pass : passes_of(schedule, routine, plan)) {
    if (pass.routine != &routine) continue;
    const bool is_fused = pass.kernels.size() * pass.stretch.steps > 1;
    if (is_fused) marches.fused.push_back(fused_march(tracer, program, schedule, pass, shape, plan));
    for (const Kernel* kernel : pass.kernels) {
      March march = plain_march(tracer, *kernel, is_fused ? small : shape, knobs);
      // It seldom runs, so it must not keep the step from larger blocks.
      if (is_in_full && march.shared_bytes > kMostSharedBytes)
        march = plain_march(tracer, *kernel, small, knobs);
      marches.plain.push_back(is_fused && is_mostly_halo(march) ? plain_march(tracer, *kernel, shape, knobs)
                                                                : std::move(march));
    }
  }
  return marches;
}

void for_step_marches(const Program& program, const Schedule& schedule, const Plan& plan,
                      const std::function<void(const Routine&, const Marches&)>& visit) {
  for (std::vector<const Routine*> open = {&schedule.routine(BlockId::Step)}; !open.empty();) {
    const Routine& routine = *open.back();
    open.pop_back();
    visit(routine, marches_of(program, schedule, routine, plan));
    for (const Routine& whole : routine.in_full) open.push_back(&whole);
    for (const Task& task : routine.tasks) {
      if (const auto* repeat = std::get_if<Repeat>(&task)) open.push_back(repeat->body.data());
    }
  }
}

}  // namespace paraiso::vvm
