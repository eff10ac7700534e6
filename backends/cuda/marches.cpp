#include "backends/cuda/marches.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "backends/common/expressions.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::backends {
namespace {

using vvm::Storage;

std::string triple(const vvm::Offset& offset) { return fmt::format("{}", fmt::join(offset.along, ", ")); }

class MarchEmitter {
 public:
  MarchEmitter(CodeWriter& out, const vvm::Graph& graph, const vvm::March& march, const MarchLinks& links)
      : out_(out), graph_(graph), march_(march), links_(links) {}

  void emit(int axes, const std::string& name) {
    const vvm::BlockShape& shape = march_.shape;
    out_.blank();
    emit_numbers(name);
    out_.line("using {}_shape = Shape<{}, {}, {}, {}, {}, {}>;", name, shape.axis, shape.threads[0],
              shape.threads[1], shape.columns[0], shape.columns[1], shape.tiles);
    out_.line("// {}", to_text(march_, axes));
    const std::size_t ports = std::max<std::size_t>(march_.reads.size() + march_.writes.size(), 1);
    {
      const auto function = out_.block(
          "__global__ void __launch_bounds__({}{}) {}(const __grid_constant__ Launch launch, const "
          "__grid_constant__ Ports<{}> ports)",
          shape.thread_count(), shape.resident > 0 ? fmt::format(", {}", shape.resident) : "", name, ports);
      emit_function(name);
    }
    const std::string reads = out_.table("int", name + "_reads", march_.reads);
    const std::string writes = out_.table("int", name + "_writes", march_.writes);
    const auto info = out_.definition("constexpr MarchInfo {}_info =", name);
    out_.line(".launch = launch_march<{0}, {0}_shape, {1}>,", name, ports);
    out_.line(".prepare = prepare_march<{0}, {0}_shape>,", name);
    const std::string bytes =
        fmt::format("{} + {} * sizeof({}_numbers)", march_.shared_bytes, march_.steps, name);
    out_.line(".shared_bytes = {},", links_.totals.empty() ? bytes : "with_room_to_merge(" + bytes + ")");
    out_.line(".limits = {{{}, {{{}}}, {}, {}}}, .reads = {}, .writes = {},", shape.axis,
              triple(march_.capacity), shape.tiles, march_.lead_in, reads, writes);
    out_.line(".conclusion = {}, .kernels = {}, .steps = {}, .rim = {{{}}},", links_.conclusion,
              march_.kernels, march_.steps, triple(march_.rim));
    out_.line(".reads_deep_ghosts = {}, .fused = {},", march_.reads_deep_ghosts, links_.fused);
  }

 private:
  /// The uniform values that it reads. In shared memory they hold no registers between their uses.
  void emit_numbers(const std::string& name) {
    std::set<vvm::NodeId> used;
    const auto note = [&](const vvm::Operand& operand) {
      if (operand.instruction >= 0 || operand.uniform < 0) return;
      const vvm::Node& node = graph_[operand.uniform];
      if (node.op == vvm::Op::Slice || (node.is_storable() && node.op != vvm::Op::Constant))
        used.insert(operand.uniform);
    };
    for (const vvm::Layer& layer : march_.layers) {
      if (layer.row_loop == nullptr) continue;
      for (const vvm::Instruction& instruction : layer.row_loop->body)
        std::ranges::for_each(instruction.operands, note);
      for (const vvm::Sink& sink : layer.sinks) note(sink.value);
    }
    const auto numbers = out_.definition("struct {}_numbers", name);
    out_.line("Index step_count;");
    std::string members = "u.step_count";
    for (const vvm::NodeId id : used) {
      out_.line("decltype(Uniforms::{0}) {0};", uniform_name(graph_, id));
      members += ", " + uniform_value(graph_, id);
    }
    out_.line("__device__ static {}_numbers of(const Uniforms& u) {{ return {{{}}}; }}", name, members);
  }

  void emit_function(const std::string& name) {
    out_.line("using Block = {}_shape;", name);
    out_.line("const Solver& s = *launch.solver;");
    out_.line("if (s.halted) return;");
    out_.line("const auto* numbers = share_numbers<Block, {}_numbers, Uniforms>(launch, {}, {});", name,
              march_.steps, march_.shared_bytes);
    const std::vector<vvm::NodeId> reductions = reductions_of(march_);
    if (!reductions.empty()) out_.line("auto& totals = *static_cast<{}*>(s.totals);", links_.totals);
    for (const vvm::NodeId id : reductions)
      out_.line("{0} total{1}(totals.total{1});", accumulator_type(graph_[id]), id);
    {
      const auto tiles =
          out_.block("for (int block = blockIdx.x; block < launch.blocks; block += gridDim.x)");
      out_.line("Tile<Block> tile(launch, block, {});", -march_.lead_in);
      emit_marks();
      for_queues([&](const vvm::PlaneQueue& queue, int index) {
        out_.line("PlaneQueue<Block, {}, {}, {}, {}, {}> queue{};", scalar_type(queue.type),
                  queue.longest_lag, queue.first_shared_lag, queue.shared_planes, queue.shared_offset, index);
      });
      out_.line("PARAISO_UNROLL({})", march_.shape.unrolled);
      const auto turns = out_.block("for (int plane = {}; plane < tile.planes; ++plane)", -march_.lead_in);
      emit_turn();
    }
    for (const vvm::NodeId id : reductions) out_.line("total{}.finish();", id);
  }

  /// For the columns of a layer and a box, whatever they are along the march.
  [[nodiscard]] std::string mark_of(const vvm::Layer& layer, const vvm::Box& box) const {
    std::array corners = {layer.first, box.low, box.high};
    for (vvm::Offset& each : corners) each[march_.shape.axis] = 0;
    return fmt::format("{{{}}}, {{{}}}, {{{}}}", triple(corners[0]), triple(corners[1]), triple(corners[2]));
  }

  void emit_marks() {
    const int columns = march_.shape.column_count();
    for (const vvm::Layer& layer : march_.layers) {
      marks_.try_emplace(mark_of(layer, layer.box), columns * marks_.size());
      if (std::ranges::any_of(layer.sinks,
                              [](const vvm::Sink& sink) { return sink.storage != Storage::Window; }))
        marks_.try_emplace(mark_of(layer, {}), columns * marks_.size());
    }
    out_.line("Marks<{}> marks;", columns * marks_.size());
    for (const auto& [mark, place] : marks_) out_.line("tile.mark(marks, {}, {});", place, mark);
  }

  [[nodiscard]] std::string covers_plane(const vvm::Layer& layer, const vvm::Box& box) const {
    const int axis = march_.shape.axis;
    return fmt::format("tile.covers({}, {}, {})", plus("plane", layer.first[axis]), box.low[axis],
                       box.high[axis]);
  }

  [[nodiscard]] std::string covers_column(const vvm::Layer& layer, const vvm::Box& box) const {
    return fmt::format("marks.has({})", plus("column", marks_.at(mark_of(layer, box))));
  }

  template <class Visit>
  void for_queues(const Visit& visit) const {
    for (int index = 0; index < std::ssize(march_.queues); ++index) {
      if (march_.queues[index].is_read) visit(march_.queues[index], index);
    }
  }

  /// Of the layer's fresh values, or with -1 of those that earlier turns made.
  void emit_sharing(int layer, bool waits) {
    if (waits) out_.line("__syncthreads();");
    for_queues([&](const vvm::PlaneQueue& queue, int index) {
      if (queue.shared_planes > 0 && layer == (queue.first_shared_lag > 0 ? -1 : queue.layer))
        out_.line("queue{}.share(tile);", index);
    });
  }

  void emit_turn() {
    emit_sharing(-1, march_.waits_to_start);
    for (int first = 0, end = 0; first < std::ssize(march_.layers); first = end) {
      for (end = first + 1; end < std::ssize(march_.layers) && goes_on_at(end);) ++end;
      if (march_.layers[first].waits_to_read) out_.line("__syncthreads();");
      emit_layers(std::span(march_.layers).subspan(first, end - first));
      emit_sharing(end - 1, march_.layers[end - 1].waits_to_share);
    }
    for_queues([&](const vvm::PlaneQueue&, int index) { out_.line("queue{}.advance();", index); });
    out_.line("tile.advance();");
  }

  /// Whether this piece of a loop needs nothing of other threads that the piece before did not.
  [[nodiscard]] bool goes_on_at(int index) const {
    const vvm::Layer& layer = march_.layers[index];
    const vvm::Layer& before = march_.layers[index - 1];
    const auto is_shared = [&](const vvm::PlaneQueue& queue) {
      return queue.layer == index - 1 && queue.shared_planes > 0;
    };
    return layer.continues && !layer.waits_to_read && layer.box == before.box &&
           layer.first == before.first && std::ranges::none_of(march_.queues, is_shared);
  }

  /// They share their tests, so what one carries to the next needs no value for a column that is left out.
  void emit_layers(std::span<const vvm::Layer> layers) {
    const vvm::Layer& first = layers.front();
    const auto plane = out_.block("if ({})", covers_plane(first, first.box));
    // Several columns share one reading of them.
    if (first.row_loop != nullptr)
      out_.line("const auto{} u = numbers[{}];", march_.shape.column_count() > 1 ? "" : "&", first.step);
    out_.line("PARAISO_UNROLL({})", march_.shape.column_count());
    const auto columns = out_.block("for (int column = 0; column < Block::kColumns; ++column)");
    out_.line("if (!{}) continue;", covers_column(first, first.box));
    if (layers.size() == 1) return emit_layer(first);
    for (const vvm::Layer& layer : layers) {
      const auto piece = out_.block("");
      emit_layer(layer);
      out_.line("tile.forget_loads();");
    }
  }

  void emit_layer(const vvm::Layer& layer) {
    if (layer.row_loop != nullptr)
      out_.line("// {}: {}", escaped(layer.row_loop->name), to_text(work_of(graph_, *layer.row_loop)));
    if (layer.row_loop == nullptr) {
      const vvm::Load& read = layer.loads.at(0);
      const vvm::Type type = read.queue >= 0 ? march_.queues[read.queue].type : march_.read_types[read.port];
      out_.line("const auto entry = {};", loaded(layer, read, type));
      for (const vvm::Sink& sink : layer.sinks) emit_sink(layer, sink, "entry", type);
      return;
    }
    const vvm::Body& body = layer.row_loop->body;
    out_.line("const Cell at = tile.cell(column, plane, {{{}}});", triple(layer.first));
    out_.line("const int i = tile.begin.x + at.x, j = tile.begin.y + at.y, k = tile.begin.z + at.z;");
    emit_scalar_body(
        out_, graph_, body, [&](const vvm::Instruction& each) { return leaf(layer, each); },
        [&](const vvm::Instruction& open) {
          return fmt::format("is_within(s, {{i, j, k}}, {{{}}}, {{{}}})", triple(open.needed.low),
                             triple(open.needed.high));
        });
    for (const vvm::Sink& sink : layer.sinks) {
      const vvm::NodeId node =
          sink.value.instruction >= 0 ? body[sink.value.instruction].node : sink.value.uniform;
      emit_sink(layer, sink, scalar_name(graph_, body, sink.value), graph_[node].type);
    }
  }

  static std::string entry_of(std::size_t port, vvm::Type type, const vvm::Offset& offset) {
    return fmt::format("tile.entry<{}Array>(ports.origins[{}], column, {{{}}})",
                       is_real(type) ? "Real" : "Int", port, triple(offset));
  }

  [[nodiscard]] std::string loaded(const vvm::Layer& layer, const vvm::Load& read, vvm::Type type) const {
    if (read.queue >= 0)
      return fmt::format("queue{}.get<{}, {}, {}>(tile, column)", read.queue, read.offset[0], read.offset[1],
                         read.lag);
    const bool is_in_place =
        !march_.is_fused() && std::ranges::count(march_.writes, march_.reads[read.port]) > 0;
    return fmt::format("{}({})", is_in_place ? "*" : "__ldg",
                       entry_of(read.port, type, layer.first + read.offset));
  }

  [[nodiscard]] std::string leaf(const vvm::Layer& layer, const vvm::Instruction& instruction) const {
    const vvm::Node& node = graph_[instruction.node];
    if (instruction.from.storage != Storage::None) {
      const vvm::Load& read = layer.loads.at(static_cast<int>(&instruction - layer.row_loop->body.data()));
      return loaded(layer, read, node.type) + (node.type == vvm::Type::Bool ? " != 0" : "");
    }
    std::string entry = plus(kLoopIndices[node.axis], instruction.offset[node.axis]);
    if (node.op == vvm::Op::Index) return entry;
    return fmt::format("__ldg(coordinates(s, {}, {}, {}))", int{node.axis}, node.payload != 0, entry);
  }

  void emit_sink(const vvm::Layer& layer, const vvm::Sink& sink, const std::string& value, vvm::Type type) {
    if (sink.storage == Storage::Window) {
      if (march_.queues[sink.index].is_read) out_.line("queue{}.set(column, {});", sink.index, value);
      return;
    }
    const std::string if_in_tile =
        layer.box == vvm::Box{}
            ? ""
            : fmt::format("if ({} && {}) ", covers_plane(layer, {}), covers_column(layer, {}));
    if (sink.storage == Storage::Array) {
      return out_.line("{}store<{}>({}, {});", if_in_tile, march_.streams,
                       entry_of(march_.reads.size() + sink.index, type, layer.first), value);
    }
    const vvm::Node& node = graph_[sink.index];
    const std::string is_owned = fmt::format("launch.owns({{i, j, k}}, {{{}}})", triple(node.extra));
    if (sink.storage == Storage::Reduction)
      return out_.line("{}if ({}) total{}.add({});", if_in_tile, is_owned, sink.index, value);
    out_.line("{}if (!{} && {}) s.fail(u.step_count, {}, i, j, k);", if_in_tile, value, is_owned,
              node.payload);
  }

  CodeWriter& out_;
  const vvm::Graph& graph_;
  const vvm::March& march_;
  const MarchLinks& links_;
  std::map<std::string, int> marks_;  ///< The place of each one's first column.
};

}  // namespace

std::vector<vvm::NodeId> reductions_of(const vvm::March& march) {
  std::vector<vvm::NodeId> reductions;
  for (const vvm::Layer& layer : march.layers) {
    for (const vvm::Sink& sink : layer.sinks) {
      if (sink.storage == Storage::Reduction) reductions.push_back(sink.index);
    }
  }
  return reductions;
}

void emit_march(CodeWriter& out, const vvm::Graph& graph, const vvm::March& march, int axes,
                const std::string& name, const MarchLinks& links) {
  MarchEmitter(out, graph, march, links).emit(axes, name);
}

}  // namespace paraiso::backends
