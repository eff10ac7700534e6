// Work on points as scalar code.
#include <fmt/ranges.h>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"
#include "vvm/graph/points.hpp"

namespace paraiso::backends {
namespace {

class PointWorkEmitter {
 public:
  PointWorkEmitter(const TaskPlace& place, const vvm::PointWork& work, const runtime::PointWorkInfo& info)
      : place_(place), work_(work), info_(info) {}

  void emit_work() {
    out_.blank();
    open_box_work(out_, place_.dialect.qualifier(), place_.name + "_work");
    if (work_.turn == vvm::PointWork::Turn::Last) emit_return_if_guessed_wrong(out_, place_.routine);
    emit_arrays();
    if (work_.samples.empty()) {
      emit_points("region.begin[0]", "region.end[0]");
    } else {
      emit_samples();
      out_.line("with_views<{}>(views, sample);", info_.work.arrays.size());
    }
    out_.close();
  }

  void emit_gathering() {
    open_box_work(out_, place_.dialect.qualifier(), place_.name + "_gathering_work");
    for (std::size_t each = 0; each < work_.densities.size(); ++each)
      out_.line("gather_deposit<Real>(s, {}, {}, {}, u.step_count, region);", work_.sparse,
                work_.operands[each], work_.densities[each]);
    out_.close();
  }

 private:
  [[nodiscard]] std::string name(const vvm::Operand& operand) const {
    return scalar_name(graph_, work_.body, operand);
  }

  void emit_arrays() {
    std::map<int, bool> are_real = {{numbers_, false}};
    for (const vvm::Instruction& load : work_.body) {
      if (load.from.storage == vvm::Storage::Points)
        are_real[load.from.index] = is_real(graph_[load.node].type);
    }
    for (const auto& [value, to, offset, waits] : work_.outputs) {
      if (to.storage == vvm::Storage::Points)
        are_real[to.index] =
            is_real(graph_[value.instruction >= 0 ? work_.body[value.instruction].node : value.uniform].type);
    }
    for (const vvm::Output& sample : work_.samples) are_real[sample.to.index] = true;
    for (const auto& [array, is_real] : are_real)
      out_.line("auto* const array{0} = point_array<{1}>(s, {0}, u.step_count);", array,
                is_real ? "Real" : "Int");
  }

  void emit_points(std::string_view begin, std::string_view end) {
    const bool checks = std::ranges::any_of(
        work_.outputs, [](const vvm::Output& each) { return each.to.storage == vvm::Storage::Check; });
    if (!checks && !has_loop(work_.body)) out_.line("PARAISO_INDEPENDENT");
    const auto points = out_.block("for (Index point = {}; point < {}; ++point)", begin, end);
    if (checks || has_loop(work_.body))
      out_.line("const Index i = array{}[point], j = 0, k = 0;  // where it fails", numbers_);
    emit_scalar_body(out_, graph_, work_.body, [](const vvm::Instruction& load) {
      return fmt::format("array{}[point]", load.from.index);
    });
    for (int axis = 0; axis < vvm::kMaxAxes && !work_.samples.empty(); ++axis) {
      out_.line("entries[{}][point - first] = math::entry_below({}, {});", axis, name(work_.cell[axis]),
                name(work_.offset[axis]));
      out_.line("shares[{}][point - first] = math::share_beyond({});", axis, name(work_.offset[axis]));
    }
    for (const vvm::Output& output : work_.outputs) {
      if (output.to.storage == vvm::Storage::Check) {
        out_.line("if (!{}) s.fail(u.step_count, {}, i, j, k);", name(output.value),
                  graph_[output.to.index].payload);
      } else {
        out_.line("array{}[point] = {};", output.to.index, name(output.value));
      }
    }
  }

  [[nodiscard]] std::string weights_along(int axis) const {
    const vvm::Stencil stencil = vvm::Stencil::of(graph_[work_.spot]);
    std::string weights =
        fmt::format("math::weights_beyond<{0}>(entries[{1}][point - first], shares[{1}][point - first])",
                    stencil.width_along(axis), axis);
    if (!vvm::has_axis(stencil.extrapolated, axis)) return weights;
    return fmt::format(
        "math::extrapolating({}, {})", weights,
        plus(fmt::format("s.cells[{}]", axis), vvm::has_axis(stencil.staggered, axis) ? 1 : 0));
  }

  void emit_taps() {
    const auto add = out_.definition(
        "const auto add = [&](const math::TapGroup& at, const math::AtTaps<Real>& weights) "
        "__attribute__((always_inline))");
    const auto loaded = [&](const vvm::Instruction& load) {
      return fmt::format("loaded{}", &load - work_.taps.data());
    };
    for (const vvm::Instruction& load : work_.taps) {
      if (load.from.storage == vvm::Storage::Array)
        out_.line("const auto {} = at.read({}, {});", loaded(load),
                  array_view(graph_[load.node].type, info_.work.arrays.position_of(load.from.index)),
                  fmt::join(load.offset.along, ", "));
    }
    if (!has_loop(work_.taps)) out_.line("PARAISO_INDEPENDENT");
    const auto taps = out_.block("for (int tap = 0; tap < math::kTaps; ++tap)");
    out_.line("const Index i = at.i[tap % 2], j = at.j[tap / 2], k = at.k;");
    emit_scalar_body(out_, graph_, work_.taps, [&](const vvm::Instruction& leaf) {
      return leaf.from.storage == vvm::Storage::Array ? loaded(leaf) + "[tap]"
                                                      : position_of(graph_[leaf.node], leaf.offset);
    });
    for (const vvm::Output& sample : work_.samples)
      out_.line("sums{0}[tap] = math::fma(weights[tap], {1}, sums{0}[tap]);", sample.to.index,
                scalar_name(graph_, work_.taps, sample.value));
  }

  /// A point's loads would wait long for its cell, so the cells of a few points are found first.
  void emit_samples() {
    const auto function =
        out_.definition("const auto sample = [&](const View* views) __attribute__((always_inline))");
    const auto batches =
        out_.block("for (Index first = region.begin[0]; first < region.end[0]; first += kPointsAtOnce)");
    out_.line("const Index end = math::min(first + kPointsAtOnce, region.end[0]);");
    out_.line("Int entries[3][kPointsAtOnce];");
    out_.line("Real shares[3][kPointsAtOnce];");
    emit_points("first", "end");
    const auto points = out_.block("for (Index point = first; point < end; ++point)");
    for (const vvm::Output& sample : work_.samples)
      out_.line("math::AtTaps<Real> sums{}{{}};", sample.to.index);
    emit_taps();
    out_.line("math::for_taps({}, {}, {}, add);", weights_along(0), weights_along(1), weights_along(2));
    for (const vvm::Output& sample : work_.samples)
      out_.line("array{0}[point] = math::total_of(sums{0});", sample.to.index);
  }

  const TaskPlace& place_;
  const vvm::PointWork& work_;
  const runtime::PointWorkInfo& info_;
  CodeWriter& out_ = place_.out;
  const vvm::Graph& graph_ = place_.routine.block.graph;
  int numbers_ = info_.set * runtime::kArraysOfSet;
};

}  // namespace

void emit_task(const TaskPlace& place, const vvm::PointWork& work, const runtime::PointWorkInfo& info) {
  constexpr std::array kKinds = {"Locate", "Sample", "Deposit", "Sum", "Least", "Greatest", "Write"};
  CodeWriter& out = place.out;
  PointWorkEmitter emitter(place, work, info);
  emitter.emit_work();
  std::string gathering = "{}";
  if (!work.densities.empty()) {
    emitter.emit_gathering();
    gathering =
        box_work({out, place.routine, place.dialect, place.scope, place.name + "_gathering"}, info.gathering);
  }
  const std::array tables = {box_work(place, info.work), emit_reads(out, info.reads, place.name),
                             out.table("int", place.name + "_operands", info.operands),
                             out.table("int", place.name + "_densities", info.densities)};
  const auto definition = out.definition("constexpr PointWorkInfo {} =", place.name);
  out.line(".kind = PointWorkInfo::Kind::{}, .set = {}, .rests = {},", kKinds[static_cast<int>(info.kind)],
           info.set, info.rests);
  out.line(".work = {}, .reads = {}, .operands = {}, .profile = {},", tables[0], tables[1], tables[2],
           info.profile);
  out.line(".stencil = {{{}, {}, {}}}, .sparse = {}, .densities = {}, .gathering = {},", info.stencil.width,
           info.stencil.staggered, info.stencil.extrapolated, info.sparse, tables[3], gathering);
}

}  // namespace paraiso::backends
