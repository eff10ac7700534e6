#include "backends/openmp/kernels.hpp"

#include <fmt/format.h>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::backends {
namespace {

class SweepEmitter {
 public:
  SweepEmitter(CodeWriter& out, const vvm::Graph& graph, const vvm::Kernel& kernel, int axes,
               const std::string& name)
      : out_(out), graph_(graph), kernel_(kernel), axes_(axes), name_(name) {
    for (const vvm::Output& output : kernel.row_loops.back().outputs) {
      if (output.to.storage == vvm::Storage::Reduction) reductions_.push_back(output.to.index);
    }
  }

  void emit() {
    out_.blank();
    emit_totals();
    for (const vvm::RowLoop& row_loop : kernel_.row_loops) emit_loop(row_loop);
    if (kernel_.blocked) emit_loop(*kernel_.blocked);
    out_.blank();
    emit_sweep();
    const std::string totals = fmt::format(", .totals = &kTotalsOf<{}_totals, Uniforms>", name_);
    emit_kernel_info(out_, *kernel_.info, name_,
                     fmt::format(".sweep = {}_sweep{}", name_, reductions_.empty() ? "" : totals));
  }

 private:
  [[nodiscard]] std::string loop_name(const vvm::RowLoop& row_loop) const {
    if (kernel_.blocked && &row_loop == &*kernel_.blocked) return name_ + "_block";
    return fmt::format("{}_loop{}_{}", name_, &row_loop - kernel_.row_loops.data(), escaped(row_loop.name));
  }

  void emit_totals() {
    const auto totals = out_.definition("struct {}_totals", name_);
    if (reductions_.empty()) return;
    for (const vvm::NodeId id : reductions_)
      out_.line("{} {};", accumulator_type(graph_[id]), total_name(id));
    {
      const auto merge = out_.block("void merge(const {}_totals& other)", name_);
      for (const vvm::NodeId id : reductions_) out_.line("{0}.merge(other.{0});", total_name(id));
    }
    const auto conclude = out_.block("void conclude(Uniforms& u) const");
    for (const vvm::NodeId id : reductions_)
      out_.line("{} = {}.value();", uniform_value(graph_, id), total_name(id));
  }

  void emit_loop(const vvm::RowLoop& row_loop) {
    out_.blank();
    out_.line("// {}", to_text(vvm::work_of(graph_, row_loop)));
    // Row loops stay apart, so that each has all the registers.
    const auto function = out_.block(
        "{}void {}(const Solver& s, const Uniforms& u, const Tile& tile, Index j, Index k, {}_totals& "
        "totals)",
        kernel_.row_loops.size() > 1 ? "[[gnu::noinline]] " : "", loop_name(row_loop), name_);
    emit_row_loop(out_, graph_, kernel_, row_loop);
  }

  void emit_call(const vvm::RowLoop& row_loop, std::string_view j, std::string_view k) {
    std::vector<std::string> conditions;  // for a row loop that starts later than the sweep does
    for (const int axis : {1, 2}) {
      if (row_loop.box.low[axis] == reach_.low[axis]) continue;
      conditions.push_back(
          fmt::format("{} >= {}", kLoopIndices[axis],
                      plus(fmt::format("tile.region.begin[{}]", axis), row_loop.box.low[axis])));
    }
    out_.line("{}{}(s, u, tile, {}, {}, totals);",
              conditions.empty() ? "" : fmt::format("if ({}) ", fmt::join(conditions, " && ")),
              loop_name(row_loop), j, k);
    out_.line("tile.prefetcher->advance();");
  }

  void emit_blocks() {
    {
      const auto whole =
          out_.block("if (j + {} <= j_end && k + {} <= k_end)", kernel_.block[1], kernel_.block[2]);
      emit_call(*kernel_.blocked, "j", "k");
      out_.line("continue;");
    }
    const auto planes =
        out_.block("for (Index plane = k; plane < math::min(k + {}, k_end); ++plane)", kernel_.block[2]);
    const auto rows =
        out_.block("for (Index row = j; row < math::min(j + {}, j_end); ++row)", kernel_.block[1]);
    emit_call(kernel_.row_loops[0], "row", "plane");
  }

  void emit_sweep() {
    const auto function = out_.block(
        "void {}_sweep(const Solver& s, const void* uniforms, const Tile& tile, Index begin, Index end)",
        name_);
    out_.line("const auto& u = *static_cast<const Uniforms*>(uniforms);");
    out_.line("auto& totals = *static_cast<{}_totals*>(tile.totals);", name_);
    const bool by_planes = axes_ == 3;
    out_.line("const Index j_end = {};", by_planes ? "tile.region.end[1]" : "end");
    out_.line("const Index k_end = {};", by_planes ? "end" : "1");
    const auto planes =
        out_.block("for (Index k = {}; k < k_end; k += {})", by_planes ? "begin" : "0", kernel_.block[2]);
    const auto rows =
        out_.block("for (Index j = {}; j < j_end; j += {})",
                   by_planes ? plus("tile.region.begin[1]", reach_.low[1]) : "begin", kernel_.block[1]);
    if (kernel_.blocked) {
      emit_blocks();
      return;
    }
    for (const vvm::RowLoop& row_loop : kernel_.row_loops) emit_call(row_loop, "j", "k");
    for (std::size_t window = 0; window + 1 < kernel_.row_loops.size(); ++window)
      out_.line("tile.windows[{}].advance();", window);
  }

  CodeWriter& out_;
  const vvm::Graph& graph_;
  const vvm::Kernel& kernel_;
  int axes_;
  const std::string& name_;
  const runtime::Margins& reach_ = kernel_.info->reach;
  std::vector<vvm::NodeId> reductions_;
};

}  // namespace

std::string total_name(vvm::NodeId reduction) { return fmt::format("total{}", reduction); }

void emit_kernel(CodeWriter& out, const vvm::Graph& graph, const vvm::Kernel& kernel, int axes,
                 const std::string& name) {
  SweepEmitter(out, graph, kernel, axes, name).emit();
}

}  // namespace paraiso::backends
