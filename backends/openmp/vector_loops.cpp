// A `while` loop in vector code. It goes on while any lane wants to, and its variables stay in registers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/common/expressions.hpp"
#include "backends/openmp/vector_body.hpp"

namespace paraiso::backends {

using vvm::Role;

/// A row loop also covers padding, and entries that only its other values need. Those may hold anything.
std::string VectorBody::needed_lanes(const vvm::Instruction& open, int vector) {
  const vvm::Box& box = open.needed;
  const auto end_of = [&](int axis) { return plus(fmt::format("s.cells[{}]", axis), box.high[axis]); };
  if (context_.is_folded()) {
    return fmt::format("lanes_between({0} - j, {6} >= {1} && {6} < {2} && k >= {3} && k < {4} ? {5} - j : 0)",
                       box.low[1], box.low[0], end_of(0), box.low[2], end_of(2), end_of(1), folded_x(vector));
  }
  const std::string begin =
      hoisted("needed", fmt::format("math::max<Index>({}, {} - x0)", row_loop_.box.low[0], box.low[0]));
  const std::string end =
      hoisted("needed", fmt::format("j >= {} && j < {} && k >= {} && k < {} ? math::min(end, {} - x0) : {}",
                                    box.low[1], end_of(1), box.low[2], end_of(2), end_of(0), begin));
  return fmt::format("lanes_between({0} - ({2}), {1} - ({2}))", begin, end, entry(vector));
}

void VectorBody::open_loop(CodeWriter& out, int position, int vectors) {
  const vvm::Operand& condition = body_[position].operands[0];
  std::vector<std::string> masks;
  for (int vector = 0; vector < vectors && !is_scalar(condition); ++vector) {
    masks.push_back(name_of(condition, vector));
    out.line("{0} = {0} & {1};", masks.back(), needed_lanes(body_[position], vector));
  }
  const std::string goes_on =
      masks.empty() ? first_lane(condition, 0) : fmt::format("any({})", fmt::join(masks, " | "));
  out.open(loop_heading(position, goes_on, step_count(), node_at(position).payload));
}

/// A lane that has left the loop keeps its value only if something reads it afterwards.
std::string VectorBody::next_value(int position, int vector) {
  const vvm::Operand& variable = body_[position].operands[0];
  const vvm::Operand& next = body_[position].operands[1];
  if (is_scalar(variable)) return first_lane(next, vector);
  int first = position;
  while (body_[first - 1].role == Role::Update) --first;
  const vvm::Operand& condition = body_[first].operands[0];
  if (first == position) return fmt::format("{} & {}", name_of(condition, vector), name_of(next, vector));
  const bool is_read = std::ranges::any_of(body_, [&](const vvm::Instruction& each) {
    return graph_[each.node].op == vvm::Op::Result && each.operands[0].instruction == variable.instruction;
  });
  if (is_scalar(condition) || !is_read) return name_of(next, vector);
  return fmt::format("math::select({}, {}, {})", name_of(condition, vector), name_of(next, vector),
                     name_of(variable, vector));
}

void VectorBody::close_loop(CodeWriter& out, int position, int vectors) {
  for (int update = position - 1; body_[update].role == Role::Update; --update) {
    const vvm::Operand& variable = body_[update].operands[0];
    for (int vector = 0; vector < (is_scalar(variable) ? 1 : vectors); ++vector)
      out.line("{} = {};", plain_name(variable.instruction, vector), plain_name(update, vector));
  }
  out.close();
  const vvm::Instruction& open = body_[body_[position].operands[0].instruction];
  const vvm::Operand& condition = open.operands[0];
  const std::int64_t site = node_at(position).payload;
  if (is_scalar(condition))
    return out.line("if ({}) s.fail({}, {});", first_lane(condition, 0), step_count(), site);
  for (int vector = 0; vector < vectors; ++vector)
    out.line("{}", failure(name_of(condition, vector), site, vector, body_[condition.instruction].offset));
}

}  // namespace paraiso::backends
