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
          "__global__ void __launch_bounds__({}) {}(const __grid_constant__ Launch launch, const "
          "__grid_constant__ Ports<{}> ports)",
          shape.thread_count(), name, ports);
      emit_function(name);
    }
    const std::string reads = out_.table("int", name + "_reads", march_.reads);
    const std::string writes = out_.table("int", name + "_writes", march_.writes);
    const auto info = out_.definition("constexpr MarchInfo {}_info =", name);
    out_.line(".launch = launch_march<{0}, {0}_shape, {1}>,", name, ports);
    out_.line(".prepare = prepare_march<{0}, {0}_shape>,", name);
    out_.line(".shared_bytes = {} + {} * sizeof({}_numbers),", march_.shared_bytes, march_.steps, name);
    out_.line(".limits = {{{}, {{{}}}, {}, {}}}, .reads = {}, .writes = {},", shape.axis,
              triple(march_.capacity), shape.tiles, march_.lead_in, reads, writes);
    out_.line(".conclusion = {}, .kernels = {}, .steps = {}, .rim = {{{}}}, .fused = {},", links_.conclusion,
              march_.kernels, march_.steps, triple(march_.rim), links_.fused);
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
          out_.block("for (Index block = blockIdx.x; block < launch.blocks; block += gridDim.x)");
      out_.line("const Tile<Block> tile(launch, block);");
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
    for (int index = 0; index < std::ssize(march_.layers); ++index) {
      const vvm::Layer& layer = march_.layers[index];
      if (layer.waits_to_read) out_.line("__syncthreads();");
      emit_layer(layer);
      emit_sharing(index, layer.waits_to_share);
    }
    for_queues([&](const vvm::PlaneQueue&, int index) { out_.line("queue{}.advance();", index); });
  }

  void emit_layer(const vvm::Layer& layer) {
    if (layer.row_loop != nullptr)
      out_.line("// {}: {}", escaped(layer.row_loop->name), to_text(work_of(graph_, *layer.row_loop)));
    out_.line("PARAISO_UNROLL({})", march_.shape.column_count());
    const auto columns = out_.block("for (int column = 0; column < Block::kColumns; ++column)");
    out_.line("const Cell at = tile.cell(column, plane, {{{}}});", triple(layer.first));
    out_.line("if (!tile.covers(at, {{{}}}, {{{}}})) continue;", triple(layer.box.low),
              triple(layer.box.high));
    if (layer.row_loop == nullptr) {
      const vvm::Load& read = layer.loads.at(0);
      const vvm::Type type = read.queue >= 0 ? march_.queues[read.queue].type : march_.read_types[read.port];
      out_.line("const auto entry = {};", loaded(read, type));
      for (const vvm::Sink& sink : layer.sinks) emit_sink(layer, sink, "entry", type);
      return;
    }
    const vvm::Body& body = layer.row_loop->body;
    out_.line("const auto& u = numbers[{}];", layer.step);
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
    return fmt::format("tile.entry<{}Array>(ports.origins[{}], at, {{{}}})", is_real(type) ? "Real" : "Int",
                       port, triple(offset));
  }

  [[nodiscard]] std::string loaded(const vvm::Load& read, vvm::Type type) const {
    if (read.queue >= 0)
      return fmt::format("queue{}.get<{}, {}, {}>(tile, column)", read.queue, read.offset[0], read.offset[1],
                         read.lag);
    const bool is_in_place =
        !march_.is_fused() && std::ranges::count(march_.writes, march_.reads[read.port]) > 0;
    return fmt::format("{}({})", is_in_place ? "*" : "__ldg", entry_of(read.port, type, read.offset));
  }

  [[nodiscard]] std::string leaf(const vvm::Layer& layer, const vvm::Instruction& instruction) const {
    const vvm::Node& node = graph_[instruction.node];
    if (instruction.from.storage != Storage::None) {
      const vvm::Load& read = layer.loads.at(static_cast<int>(&instruction - layer.row_loop->body.data()));
      return loaded(read, node.type) + (node.type == vvm::Type::Bool ? " != 0" : "");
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
    const std::string if_in_tile = layer.box == vvm::Box{} ? "" : "if (tile.covers(at, {}, {})) ";
    if (sink.storage == Storage::Array) {
      return out_.line("{}store<{}>({}, {});", if_in_tile, march_.streams,
                       entry_of(march_.reads.size() + sink.index, type, {}), value);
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
