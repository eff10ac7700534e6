// Profiles, scans and slides as scalar code.
#include <fmt/ranges.h>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"

namespace paraiso::backends {
namespace {

/// `i, j, k`, with something else along one axis.
std::string entry_with(int axis, std::string_view other) {
  std::array entry = kLoopIndices;
  entry[axis] = other;
  return fmt::format("{}", fmt::join(entry, ", "));
}

}  // namespace

std::string box_work(const TaskPlace& place, const runtime::BoxWork& work) {
  return fmt::format("{{.axis = {}, .arrays = {}, {}}}", work.axis,
                     place.out.table("int", place.name + "_arrays", work.arrays),
                     place.dialect.fill_runner({}, place.scope, place.name + "_work"));
}

void open_box_work(CodeWriter& out, std::string_view qualifier, const std::string& name) {
  out.open(
      fmt::format("{}void {}(const Solver& s, const void* uniforms, const View* views, const Region& region)",
                  qualifier, name));
  out.line("const auto& u = *static_cast<const Uniforms*>(uniforms);");
}

void emit_task(const TaskPlace& place, const vvm::Tabulate& tabulate, const runtime::TabulateInfo& info) {
  CodeWriter& out = place.out;
  const vvm::Block& block = place.routine.block;
  out.blank();
  open_box_work(out, place.dialect.qualifier(), place.name + "_work");
  if (tabulate.writes_fields) emit_return_if_guessed_wrong(out, place.routine);
  {
    const auto visit = out.definition("const auto visit = [&](Index i, Index j, Index k)");
    // A rank has a table of only its own coordinates.
    emit_scalar_body(out, block.graph, tabulate.body, [&](const vvm::Instruction& leaf) {
      const vvm::Node& node = block.graph[leaf.node];
      const std::string entry = plus(kLoopIndices[node.axis], leaf.offset[node.axis]);
      if (node.op == vvm::Op::Index) return fmt::format("static_cast<Int>({})", entry);
      return fmt::format(
          "static_cast<Real>(math::coordinate(s.low[{0}], s.high[{0}], s.cells[{0}], {1}, {2}))",
          int{node.axis}, entry, node.payload != 0);
    });
    for (const vvm::Output& output : tabulate.outputs) {
      const vvm::NodeId node =
          output.value.instruction >= 0 ? tabulate.body[output.value.instruction].node : output.value.uniform;
      out.line("*{} = {};", profile_call("profile_entry", output.to, block.graph[node].type, entry_at({})),
               scalar_name(block.graph, tabulate.body, output.value));
    }
  }
  out.line("for_entries(region, visit);");
  out.close();
  const std::string work = box_work(place, info.work);
  const auto definition = out.definition("constexpr TabulateInfo {} =", place.name);
  out.line(".axes = {}, .box = {}, .is_timeless = {}, .writes_fields = {},", info.axes, margins(info.box),
           info.is_timeless, info.writes_fields);
  out.line(".work = {},", work);
}

void emit_task(const TaskPlace& place, const vvm::Lines& lines, const runtime::LinesInfo& info) {
  CodeWriter& out = place.out;
  const vvm::Graph& graph = place.routine.block.graph;
  const vvm::Node& node = graph[lines.node];
  const bool is_scan = node.op == vvm::Op::Scan;
  const auto view = [&](vvm::ArrayId array, vvm::Type type) {
    return array_view(type, info.work.arrays.position_of(array));
  };
  out.blank();
  open_box_work(out, place.dialect.qualifier(), place.name + "_work");
  {
    const auto visit = out.definition("const auto visit = [&](Index i, Index j, Index k{})",
                                      is_scan ? ", Index before" : "");
    emit_scalar_body(out, graph, lines.body, [&](const vvm::Instruction& load) {
      return fmt::format(
          "{}({})", view(load.from.index, graph[load.node].type),
          graph[load.node].op == vvm::Op::Variable ? entry_with(node.axis, "before") : entry_at({}));
    });
    const auto value = [&](std::size_t k) { return scalar_name(graph, lines.body, lines.values[k]); };
    for (std::size_t k = 0; is_scan && k < lines.results.size(); ++k)
      out.line("{}(i, j, k) = {};", view(lines.results[k], graph[lines.body[k].node].type), value(k));
    if (!is_scan) {
      out.line("const Index from = math::wrapped({} + {}, s.cells[{}]);", kLoopIndices[node.axis], value(0),
               int{node.axis});
      out.line("{}(i, j, k) = {}({});", view(lines.results[0], node.type), view(lines.slid, node.type),
               entry_with(node.axis, "from"));
    }
  }
  out.line("{}(region, visit);",
           is_scan ? fmt::format("scan_entries<{}, {}>", int{node.axis}, info.starts_high) : "for_entries");
  out.close();
  const std::string work = box_work(place, info.work);
  const auto definition = out.definition("constexpr LinesInfo {} =", place.name);
  out.line(".extra = {{{}}}, .results = {}, .starts_high = {},", fmt::join(info.extra, ", "), info.results,
           info.starts_high);
  out.line(".work = {},", work);
}

}  // namespace paraiso::backends
