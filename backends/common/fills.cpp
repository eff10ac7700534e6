// Boundary rules as scalar code.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"

namespace paraiso::backends {
namespace {

using vvm::Op;

std::string rule_read(const vvm::Node& node, const vvm::Instruction& load, const vvm::Fill& fill) {
  std::array<std::string, vvm::kMaxAxes> entry;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) entry[axis] = plus(kLoopIndices[axis], load.offset[axis]);
  entry[node.axis] =
      fmt::format("math::{}({}, s.cells[{}], {}, {})", node.op == Op::Mirror ? "mirrored" : "inward",
                  node.op == Op::Mirror ? entry[node.axis] : fmt::to_string(node.payload), int{node.axis},
                  node.extra[node.axis], node.side == vvm::Side::High);
  return fmt::format("{}({})", array_view(node.type, fill.info->arrays.position_of(load.from.index)),
                     fmt::join(entry, ", "));
}

void emit_rule(CodeWriter& out, const vvm::Graph& graph, const vvm::Fill& fill, int side) {
  const vvm::Body& body = fill.rule_bodies[side];
  const auto rule =
      out.definition("const auto {} = [&](Index i, Index j, Index k)", side == 0 ? "low" : "high");
  emit_scalar_body(out, graph, body, [&](const vvm::Instruction& instruction) {
    const vvm::Node& node = graph[instruction.node];
    return node.kind() == vvm::OpKind::RuleRead ? rule_read(node, instruction, fill)
                                                : position_of(node, instruction.offset);
  });
  const vvm::Operand& value = fill.rules[side];
  const bool is_read = value.instruction >= 0 || value.uniform >= 0;
  out.line("return {};", is_read ? scalar_name(graph, body, value) : "0");
}

void emit_function(CodeWriter& out, const vvm::Graph& graph, const vvm::Fill& fill, const std::string& name,
                   std::string_view qualifier) {
  const vvm::Node& bound = graph[fill.bound];
  const int axis = bound.axis;
  open_box_work(out, qualifier, name);
  emit_rule(out, graph, fill, 0);
  emit_rule(out, graph, fill, 1);
  const bool wall = bound.op == Op::Wall;
  out.line("fill_{}<{}>({}, region, {}, low, high);", wall ? "walls" : "ghosts", axis,
           array_view(bound.type, 0), plus(fmt::format("s.cells[{}]", axis), wall ? 0 : bound.extra[axis]));
  out.close();
}

}  // namespace

std::string emit_fill(CodeWriter& out, const vvm::Graph& graph, const vvm::Fill& fill, Dialect& dialect,
                      const std::string& scope) {
  constexpr std::array kBounds = {"Wrap", "Wall", "Ghost"};
  const runtime::FillInfo& info = *fill.info;
  std::string name = fmt::format("fill{}", fill.bound);
  const std::string function = info.bound == runtime::Bound::Wrap ? "" : name + "_rules";
  if (!function.empty()) emit_function(out, graph, fill, function, dialect.qualifier());
  const std::string arrays = out.table("int", name + "_arrays", info.arrays);
  const auto definition = out.definition("constexpr FillInfo {} =", name);
  out.line(".bound = Bound::{}, .axis = {}, .extra = {}, .depth = {}, .box = {},",
           kBounds[static_cast<int>(info.bound)], info.axis, info.extra, info.depth, margins(info.box));
  out.line(".timeless = {}, .follows_rows = {}, .arrays = {}, {},", info.timeless, info.follows_rows, arrays,
           dialect.fill_runner(graph[fill.bound], scope, function));
  return name;
}

}  // namespace paraiso::backends
