#include "backends/openmp/kernels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/common/expressions.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::backends {
namespace {

class SweepEmitter {
 public:
  SweepEmitter(CodeWriter& out, const vvm::Program& program, const vvm::Graph& graph,
               const vvm::Kernel& kernel, const std::string& name)
      : out_(out), program_(program), graph_(graph), kernel_(kernel), name_(name) {}

  void emit() {
    for (const vvm::VectorLoop& loop : kernel_.vector_loops) {
      for (const int member : makers_in(loop)) emit_loop({{member}, kernel_.row_loops[member]});
      emit_loop(loop);
    }
    out_.blank();
    emit_rows();
  }

 private:
  static std::span<const int> makers_in(const vvm::VectorLoop& loop) {
    return std::span(loop.members).first(loop.members.size() - 1);
  }

  [[nodiscard]] std::string loop_name(int index) const {
    return fmt::format("{}_loop{}_{}", name_, index, escaped(kernel_.row_loops[index].name));
  }

  void emit_loop(const vvm::VectorLoop& loop) {
    emit_vector_loop(out_, {graph_, kernel_, loop, vvm::byte_size(program_.real)}, name_,
                     loop.is_blocked ? name_ + "_block" : loop_name(loop.members.back()));
  }

  /// Empty unless the row loop starts later than the sweep does.
  [[nodiscard]] std::string condition_of(int index) const {
    const vvm::Offset& low = kernel_.row_loops[index].box.low;
    std::vector<std::string> conditions;
    for (const int axis : {1, 2}) {
      if (low[axis] == reach_.low[axis]) continue;
      conditions.push_back(fmt::format("{} >= {}", kLoopIndices[axis],
                                       plus(fmt::format("tile.region.begin[{}]", axis), low[axis])));
    }
    return conditions.empty() ? "" : fmt::format("if ({}) ", fmt::join(conditions, " && "));
  }

  void emit_call(int index) {
    out_.line("{}{}(s, u, tile, j, k, totals);", condition_of(index), loop_name(index));
  }

  void emit_calls(const vvm::VectorLoop& loop) {
    const int last = loop.members.back();
    emit_call(last);
    if (loop.members.size() > 1 && !condition_of(last).empty()) {
      const auto before_its_box = out_.block("else");
      for (const int member : makers_in(loop)) emit_call(member);
    }
    for (std::size_t member = 0; member < loop.members.size(); ++member)
      out_.line("tile.prefetcher->advance();");
  }

  void emit_blocks() {
    {
      const std::string rows =
          kernel_.is_folded ? "j % kLanes == 0 && j + kLanes" : fmt::format("j + {}", kernel_.block[1]);
      const auto whole = out_.block("if ({} <= j_end && k + {} <= k_end)", rows, kernel_.block[2]);
      out_.line("{}_block(s, u, tile, j, k, totals);", name_);
      if (kernel_.is_folded) out_.line("j += kLanes - 1;");
      out_.line("tile.prefetcher->advance();");
      out_.line("continue;");
    }
    const auto planes =
        out_.block("for (Index plane = k; plane < math::min(k + {}, k_end); ++plane)", kernel_.block[2]);
    const auto rows =
        out_.block("for (Index row = j; row < math::min(j + {}, j_end); ++row)", kernel_.block[1]);
    out_.line("{}(s, u, tile, row, plane, totals);", loop_name(0));
    out_.line("tile.prefetcher->advance();");
  }

  void emit_row() {
    if (kernel_.blocked) return emit_blocks();
    for (const vvm::VectorLoop& loop : kernel_.vector_loops) {
      emit_calls(loop);
      if (kernel_.row_loops.size() > 1) out_.line("timer.end_loop({});", loop.members.back());
    }
    for (std::size_t window = 0; window < kernel_.windows.size(); ++window)
      out_.line("tile.windows[{}].advance();", window);
  }

  void emit_rows() {
    const auto function = out_.block("{}", sweep_heading(name_));
    out_.line("const auto& u = *static_cast<const Uniforms*>(uniforms);");
    out_.line("auto& totals = *static_cast<{}_totals*>(tile.totals);", name_);
    out_.line("LoopTimer timer(tile);");
    const bool by_planes = program_.axes == 3;
    out_.line("const Index j_end = {};", by_planes ? "tile.region.end[1]" : "end");
    out_.line("const Index k_end = {};", by_planes ? "end" : "1");
    {
      const auto planes =
          out_.block("for (Index k = {}; k < k_end; k += {})", by_planes ? "begin" : "0", kernel_.block[2]);
      const auto rows =
          out_.block("for (Index j = {}; j < j_end; j += {})",
                     by_planes ? plus("tile.region.begin[1]", reach_.low[1]) : "begin", kernel_.block[1]);
      emit_row();
    }
    if (kernel_.row_loops.size() == 1) out_.line("timer.end_loop(0);");
  }

  CodeWriter& out_;
  const vvm::Program& program_;
  const vvm::Graph& graph_;
  const vvm::Kernel& kernel_;
  const std::string& name_;
  const runtime::Margins& reach_ = kernel_.info->reach;
};

}  // namespace

std::string total_name(vvm::NodeId reduction) { return fmt::format("total{}", reduction); }

void emit_totals(CodeWriter& out, const vvm::Graph& graph, const vvm::Kernel& kernel,
                 const std::string& name) {
  std::vector<vvm::NodeId> reductions;
  for (const vvm::Output& output : kernel.row_loops.back().outputs) {
    if (output.to.storage == vvm::Storage::Reduction) reductions.push_back(output.to.index);
  }
  out.blank();
  const auto totals = out.definition("struct {}_totals", name);
  if (reductions.empty()) return;
  for (const vvm::NodeId id : reductions) out.line("{} {};", accumulator_type(graph[id]), total_name(id));
  {
    const auto merge = out.block("void merge(const {}_totals& other)", name);
    for (const vvm::NodeId id : reductions) out.line("{0}.merge(other.{0});", total_name(id));
  }
  const auto conclude = out.block("void conclude(Uniforms& u) const");
  for (const vvm::NodeId id : reductions)
    out.line("{} = {}.value();", uniform_value(graph, id), total_name(id));
}

std::string sweep_heading(const std::string& name) {
  return fmt::format(
      "void {}_sweep(const Solver& s, const void* uniforms, const Tile& tile, Index begin, Index end)", name);
}

void emit_sweep(CodeWriter& out, const vvm::Program& program, const vvm::Graph& graph,
                const vvm::Kernel& kernel, const std::string& name) {
  SweepEmitter(out, program, graph, kernel, name).emit();
}

}  // namespace paraiso::backends
