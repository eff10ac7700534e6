// A body as scalar code, for uniform work, boundary rules and the threads of a GPU.
#include <fmt/ranges.h>

#include "backends/common/expressions.hpp"

namespace paraiso::backends {
namespace {

using vvm::Role;

bool is_member(const vvm::Node& node) { return node.uniform && node.scope == 0; }

void emit_close(CodeWriter& out, const vvm::Graph& graph, const vvm::Body& body, int position) {
  for (int update = position - 1; body[update].role == Role::Update; --update)
    out.line("{} = {};", scalar_name(graph, body, body[update].operands[0]),
             scalar_name(graph, body, {update}));
  out.close();
  const vvm::Operand condition = body[body[position].operands[0].instruction].operands[0];
  const vvm::Instruction& start = body[condition.instruction];
  const std::string cell = ", " + entry_at(start.offset);
  out.line("if ({}) s.fail(u.step_count, {}{});", scalar_name(graph, body, condition),
           graph[body[position].node].payload, graph[start.node].uniform ? "" : cell);
}

void emit_branch_part(CodeWriter& out, const vvm::Graph& graph, const vvm::Body& body, int position) {
  const vvm::Instruction& part = body[position];
  const auto name = [&](const vvm::Operand& operand) { return scalar_name(graph, body, operand); };
  if (part.role == Role::Blank) out.line("{} {}{{}};", scalar_type(graph[part.node].type), name({position}));
  if (part.role == Role::Assign) out.line("{} = {};", name(part.operands[0]), name(part.operands[1]));
  if (part.role == Role::EndIf) out.close();
  if (part.role != Role::If) return;
  std::vector<std::string> tests;
  for (const vvm::Instruction& test : tests_of(body, position))
    tests.push_back((test.role == Role::WhereTrue ? "" : "!") + name(test.operands[0]));
  out.open(fmt::format("if ({}){}", fmt::join(tests, " || "), part.is_rare ? " [[unlikely]]" : ""));
}

}  // namespace

std::string scalar_name(const vvm::Graph& graph, const vvm::Body& body, const vvm::Operand& operand) {
  if (operand.instruction < 0) return uniform_value(graph, operand.uniform);
  const vvm::NodeId id = body[operand.instruction].node;
  return is_member(graph[id]) ? uniform_value(graph, id) : instruction_name(graph, body, operand.instruction);
}

void emit_scalar_body(CodeWriter& out, const vvm::Graph& graph, const vvm::Body& body,
                      const LeafPrinter& leaf, const LeafPrinter& is_needed) {
  for (int position = 0; position < std::ssize(body); ++position) {
    const vvm::Instruction& instruction = body[position];
    const vvm::Node& node = graph[instruction.node];
    std::vector<std::string> in;
    for (const vvm::Operand& operand : instruction.operands) {
      if (operand.instruction >= 0 || operand.uniform >= 0) in.push_back(scalar_name(graph, body, operand));
    }
    const std::string name = scalar_name(graph, body, {position});
    const std::string_view type = scalar_type(node.type);
    if (instruction.role == Role::Start) {
      out.line("{} {} = {};", type, name, in[0]);
    } else if (instruction.role == Role::Open) {
      if (is_needed && !graph[body[instruction.operands[0].instruction].node].uniform)
        out.line("{0} = {0} && {1};", in[0], is_needed(instruction));
      out.open(loop_heading(position, in[0], "u.step_count", node.payload));
    } else if (instruction.role == Role::Update) {
      out.line("const {} {} = {};", type, name, in[1]);
    } else if (instruction.role == Role::Close) {
      emit_close(out, graph, body, position);
    } else if (instruction.role != Role::Plain) {
      emit_branch_part(out, graph, body, position);
    } else if (instruction.from.storage == vvm::Storage::Profile && node.op == vvm::Op::Deposit) {
      out.line("const {} {} = deposit_at<Real>(s, {}, {}, u.step_count, {});", type, name,
               instruction.from.row, instruction.from.index, entry_at(instruction.offset));
    } else if (instruction.from.storage == vvm::Storage::Profile) {
      out.line("const {} {} = *{};", type, name,
               profile_call("profile_entry", instruction.from, node.type, entry_at(instruction.offset)));
    } else if (node.op == vvm::Op::Call && is_needed && !node.uniform &&
               instruction.from.storage == vvm::Storage::None) {
      out.line("const {} {} = {} ? {} : 0;", type, name, is_needed(instruction), operation(graph, node, in));
    } else if (node.op == vvm::Op::Slice) {
      out.line("{0} = {1}.slice(s, &{0}, {2}, {3});", name, source_of(graph, instruction), node.payload,
               fmt::join(std::span(in).subspan(1), ", "));
    } else if (node.op == vvm::Op::Check || node.op == vvm::Op::CheckShowing) {
      if (node.op == vvm::Op::CheckShowing)
        out.line("if (!{}) show(s, u.step_count, {}, {});", in[0], node.payload, in[1]);
      out.line("if (!{}) s.fail(u.step_count, {});", in[0], node.payload);
    } else {
      out.line("{}{} = {};", is_member(node) ? "" : fmt::format("const {} ", type), name,
               node.kind() == vvm::OpKind::Pointwise && instruction.from.storage == vvm::Storage::None
                   ? scalar_operation(graph, instruction, in)
                   : leaf(instruction));
    }
  }
}

}  // namespace paraiso::backends
