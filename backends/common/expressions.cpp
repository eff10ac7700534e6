#include "backends/common/expressions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>

namespace paraiso::backends {
namespace {

using vvm::Type;

constexpr std::size_t kLongestName = 32;

/// The shortest digits that give the same bits back, in the type's own width.
std::string real_literal(double value, Type type) {
  const std::string_view suffix = type == Type::Float32 ? "f" : "";
  if (std::isnan(value)) return fmt::format("__builtin_nan{}(\"\")", suffix);
  if (std::isinf(value)) return fmt::format("__builtin_inf{}()", suffix);
  const std::string digits =
      type == Type::Float32 ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value);
  return fmt::format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

std::string literal(vvm::Scalar value, Type type) {
  if (type == Type::Bool) return value.integer() != 0 ? "true" : "false";
  if (is_real(type)) {
    const std::string magnitude = real_literal(std::abs(value.real()), type);
    return std::signbit(value.real()) ? fmt::format("(-{})", magnitude) : magnitude;
  }
  if (value.integer() == std::numeric_limits<std::int64_t>::min()) return "Index{INT64_MIN}";
  return fmt::format("{}{{{}}}", scalar_type(type), value.integer());
}

}  // namespace

std::string_view scalar_type(Type type) {
  constexpr std::array<std::string_view, 5> kNames = {"bool", "Int", "Index", "float", "double"};
  return kNames[static_cast<int>(type)];
}

std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name.substr(0, kLongestName)) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (plain || (!text.empty() && text.back() != '_')) text += plain ? c : '_';
  }
  if (text.ends_with('_')) text.pop_back();
  return text;
}

std::string instruction_name(const vvm::Graph& graph, const vvm::Body& body, int position) {
  const std::string label = escaped(graph.label(body[position].node));
  return fmt::format("v{}{}{}", position, label.empty() ? "" : "_", label);
}

std::string stem_of(const vvm::Graph& graph, vvm::NodeId id) {
  const std::string label = escaped(graph.label(id));
  std::string stem = label.empty() ? escaped(info(graph[id].op).name) : label;
  // In capitals it could be a macro, and `v1` or `x1` starts the name of an instruction.
  for (char& c : stem) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const std::size_t digit = stem.find_first_of("0123456789");
  return digit == 0 || (digit == 1 && (stem[0] == 'v' || stem[0] == 'x')) ? "the_" + stem : stem;
}

std::string uniform_name(const vvm::Graph& graph, vvm::NodeId id) {
  return fmt::format("{}_{}", stem_of(graph, id), id);
}

std::string uniform_value(const vvm::Graph& graph, vvm::NodeId id) {
  const auto constant = graph.constant_of({id});
  return constant ? literal(*constant, graph[id].type) : "u." + uniform_name(graph, id);
}

std::string operation(const vvm::Graph& graph, const vvm::Node& node, std::span<const std::string> operands) {
  if (node.op == vvm::Op::Convert)
    return fmt::format("math::convert<{}>({})", scalar_type(node.type), operands[0]);
  if (node.op == vvm::Op::Random) return fmt::format("math::random<Real>({})", fmt::join(operands, ", "));
  if (node.op == vvm::Op::Call)
    return fmt::format("static_cast<{}>(extern_{}({}))", scalar_type(node.type), node.function(),
                       fmt::join(operands, ", "));
  const vvm::OpInfo& row = info(node.op);
  const bool on_integers = is_integer(graph[node.operands().back()].type) && !row.integer_cxx.empty();
  const std::string_view pattern = on_integers ? row.integer_cxx : row.cxx;
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '$') {
      text += operands[pattern[++at] - '0'];
    } else {
      text += pattern[at];
    }
  }
  return text;
}

std::string source_of(const vvm::Graph& graph, const vvm::Instruction& lookup) {
  const vvm::Node& source = graph[lookup.operands[0].uniform];
  const std::string_view type = scalar_type(stored_type(source.type));
  if (source.op == vvm::Op::Slice) return uniform_value(graph, lookup.operands[0].uniform);
  if (collects(source.op))
    return fmt::format("collected<{}, {}>(s, {})", type, int{vvm::Collection::of(source).periodic},
                       lookup.collected);
  if (source.op == vvm::Op::Table) return fmt::format("table<{}>(s, {})", type, source.payload);
  return fmt::format("whole_array<{}, {}>(s, {}, {})", type, source.payload, lookup.source,
                     fmt::join(source.extra.along, ", "));
}

std::string profile_call(std::string_view function, const vvm::Location& profile, Type type,
                         std::string_view entry) {
  return fmt::format("{}<{}, {}, {}>(s, {}, {}, {})", function, scalar_type(stored_type(type)),
                     int{profile.axes}, profile.has_slots, profile.index,
                     profile.has_slots ? "u.step_count" : "0", entry);
}

std::string entry_at(const vvm::Offset& offset) {
  return fmt::format("{}, {}, {}", plus("i", offset[0]), plus("j", offset[1]), plus("k", offset[2]));
}

std::string position_of(const vvm::Node& leaf, const vvm::Offset& offset) {
  const std::string entry = plus(kLoopIndices[leaf.axis], offset[leaf.axis]);
  if (leaf.op == vvm::Op::Index) return fmt::format("static_cast<Int>({})", entry);
  return fmt::format("coordinates(s, {}, {}, {})[0]", int{leaf.axis}, leaf.payload != 0, entry);
}

std::string scalar_operation(const vvm::Graph& graph, const vvm::Instruction& instruction,
                             std::span<const std::string> operands) {
  const vvm::Node& node = graph[instruction.node];
  if (node.op == vvm::Op::Result) return operands[0];
  if (node.op == vvm::Op::Div && instruction.operands[0].instruction >= 0)
    return fmt::format("math::divide({}, {})", operands[0], operands[1]);
  if (node.op != vvm::Op::Lookup) return operation(graph, node, operands);
  return fmt::format("{}.at({}){}", source_of(graph, instruction), fmt::join(operands.subspan(1), ", "),
                     node.type == Type::Bool ? " != 0" : "");
}

std::string loop_heading(int position, std::string_view condition, std::string_view step, std::int64_t site) {
  return fmt::format("for (Index pass{0} = 0; {1} && s.allows(pass{0}, {2}, {3}); ++pass{0})", position,
                     condition, step, site);
}

std::string accumulator_type(const vvm::Node& reduction) {
  return fmt::format("{}<{}>",
                     reduction.op == vvm::Op::GridSum   ? "Sum"
                     : reduction.op == vvm::Op::GridMin ? "Least"
                                                        : "Greatest",
                     is_real(reduction.type) ? "Real" : "Int");
}

std::string plus(std::string_view variable, int offset) {
  if (offset == 0) return std::string(variable);
  return fmt::format("{} {} {}", variable, offset < 0 ? '-' : '+', std::abs(offset));
}

std::string array_view(Type type, int port) {
  return fmt::format("{}Array{{views[{}]}}", is_real(type) ? "Real" : "Int", port);
}

std::string margins(const runtime::Margins& box) {
  if (box == runtime::Margins{}) return "{}";
  return fmt::format("{{{{{}}}, {{{}}}}}", fmt::join(box.low, ", "), fmt::join(box.high, ", "));
}

}  // namespace paraiso::backends
