#include "backends/openmp/vector_body.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/common/expressions.hpp"

namespace paraiso::backends {
namespace {

using vvm::Op;
using vvm::Role;
using vvm::Storage;
using vvm::Type;

std::vector<bool> find_stepping(const vvm::Graph& graph) {
  std::vector<bool> stepping;
  for (vvm::NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    stepping.push_back(op == Op::Time || op == Op::TimeStep || op == Op::StepCount ||
                       (op == Op::Field && graph[id].uniform) ||
                       std::ranges::any_of(graph[id].operands(),
                                           [&](const vvm::Value& each) { return stepping[each.node]; }));
  }
  return stepping;
}

/// `_above`, `_2below`, or nothing for the row itself.
std::string side_name(int offset, std::string_view low, std::string_view high) {
  if (offset == 0) return "";
  return fmt::format("_{}{}", std::abs(offset) == 1 ? "" : fmt::to_string(std::abs(offset)),
                     offset < 0 ? low : high);
}

}  // namespace

std::string_view vector_type(Type type) {
  return is_real(type) ? "Reals" : type == Type::Bool ? "Bools" : "Ints";
}

std::string converted(const std::string& value, Type from, Type to) {
  if (from == to) return value;
  if (from == Type::Bool)
    return fmt::format("math::select({0}, {1}{{}} + 1, {1}{{}})", value, vector_type(to));
  if (to == Type::Bool) return fmt::format("math::not_equal({}, {}{{}})", value, vector_type(from));
  return fmt::format("math::to_{}({})", is_real(to) ? "reals" : "ints", value);
}

VectorBody::VectorBody(const LoopContext& context, const vvm::RowLoop& row_loop, Hoisted& hoisted)
    : context_(context),
      graph_(context.graph),
      kernel_(context.kernel),
      row_loop_(row_loop),
      body_(row_loop.body),
      stepping_(kernel_.repeats ? find_stepping(graph_) : std::vector<bool>(graph_.size())),
      hoisted_(hoisted),
      piece_(context.loop.pieces.empty()
                 ? ""
                 : fmt::format("_in_piece{}", &row_loop - context.loop.pieces.data())) {
  for (int position = 0; position < std::ssize(body_); ++position) {
    const vvm::Instruction& instruction = body_[position];
    const vvm::Node& node = node_at(position);
    spreads_.push_back(find_spread(instruction));
    invariant_.push_back(spreads_.back() == Spread::Same && instruction.role == Role::Plain &&
                         std::ranges::all_of(instruction.operands,
                                             [&](const vvm::Operand& each) { return is_invariant(each); }));
    if (!invariant_.back()) continue;
    const std::string value = value_of(instruction, 0);
    hoisted_.declarations.line("const {} {} = {};", vector_type(node.type), plain_name(position, 0), value);
  }
}

VectorBody::Spread VectorBody::spread_of(const vvm::Operand& operand) const {
  return operand.instruction < 0 ? Spread::Same : spreads_[operand.instruction];
}

VectorBody::Spread VectorBody::find_spread(const vvm::Instruction& instruction) const {
  const vvm::Node& node = graph_[instruction.node];
  if (node.uniform) return Spread::Same;
  if (instruction.from.storage == Storage::Profile)
    return (instruction.from.axes & vvm::first_axes(context_.is_folded() ? 2 : 1)) == 0 ? Spread::Same
                                                                                        : Spread::Any;
  if (instruction.from.storage != Storage::None || instruction.role != Role::Plain || node.op == Op::Call)
    return Spread::Any;
  if (node.kind() == vvm::OpKind::Leaf && context_.is_folded())
    return node.axis == 2 ? Spread::Same : Spread::Any;
  if (node.kind() == vvm::OpKind::Leaf)
    return node.axis != 0 ? Spread::Same : node.op == Op::Index ? Spread::Counting : Spread::Any;
  const auto& in = instruction.operands;
  const auto same =
      std::ranges::count_if(in, [&](const vvm::Operand& each) { return spread_of(each) == Spread::Same; });
  if (same == std::ssize(in)) return Spread::Same;
  const bool counts = (spread_of(in[0]) == Spread::Counting && (node.op == Op::Add || node.op == Op::Sub)) ||
                      (spread_of(in[1]) == Spread::Counting && node.op == Op::Add);
  return counts && same + 1 == std::ssize(in) ? Spread::Counting : Spread::Any;
}

bool VectorBody::is_invariant(const vvm::Operand& operand) const {
  return operand.instruction >= 0 ? invariant_[operand.instruction]
                                  : operand.uniform < 0 || !stepping_[operand.uniform];
}

/// A uniform value within a loop is an instruction, but stays a scalar.
bool VectorBody::is_scalar(const vvm::Operand& operand) const {
  return operand.instruction < 0 || node_at(operand.instruction).uniform;
}

vvm::NodeId VectorBody::node_of(const vvm::Operand& operand) const {
  return operand.instruction >= 0 ? body_[operand.instruction].node : operand.uniform;
}

Type VectorBody::type_of(const vvm::Operand& operand) const { return graph_[node_of(operand)].type; }

std::string VectorBody::hoisted(std::string_view stem, const std::string& value, std::string_view type) {
  if (branches_ > 0 && !is_hoisted(value)) return fmt::format("({})", value);
  const auto [known, added] =
      hoisted_.names.try_emplace(value, fmt::format("{}_{}", stem, hoisted_.names.size()));
  if (added) hoisted_.declarations.line("{} {} = {};", type, known->second, value);
  return known->second;
}

std::string VectorBody::entry(int vector, int offset) {
  return plus(vector == 0 ? "i" : plus("i", vector) + " * kLanes", offset);
}

std::string VectorBody::plain_name(int position, int vector) const {
  return (vector == 0 || spreads_[position] == Spread::Same ? "" : fmt::format("x{}_", vector)) +
         instruction_name(graph_, body_, position) + (invariant_[position] ? piece_ : "");
}

std::string VectorBody::first_lane(const vvm::Operand& operand, int vector) const {
  if (operand.instruction >= 0)
    return plain_name(operand.instruction, vector) + (is_scalar(operand) ? "" : "[0]");
  return stepping_[operand.uniform] ? "now." + uniform_name(graph_, operand.uniform)
                                    : uniform_value(graph_, operand.uniform);
}

std::string VectorBody::step_count() const { return kernel_.repeats ? "now.step_count" : "u.step_count"; }

std::string VectorBody::name_of(const vvm::Operand& operand, int vector) {
  if (!is_scalar(operand)) return plain_name(operand.instruction, vector);
  const std::string value = fmt::format("splat({})", first_lane(operand, vector));
  return is_invariant(operand) ? hoisted(stem_of(graph_, node_of(operand)), value) : value;
}

std::string VectorBody::row_of(const vvm::Instruction& load) {
  return row_at(load.from, load.offset, load.node, vvm::Access::Read);
}

std::string VectorBody::row_of(const vvm::Output& output) {
  return row_at(output.to, output.offset, node_of(output.value), vvm::Access::Write);
}

std::string VectorBody::row_at(const vvm::Location& location, const vvm::Offset& offset, vvm::NodeId node,
                               vvm::Access access) {
  const Type type = graph_[node].type;
  const std::string stem = stem_of(graph_, node) + (access == vvm::Access::Write ? "_out" : "") +
                           side_name(offset[1], "below", "above") + side_name(offset[2], "behind", "ahead");
  if (location.storage == Storage::Array) {
    const std::string array = array_view(type, port_of(kernel_, location.index, access));
    return hoisted(
        stem, context_.is_folded()
                  ? fmt::format("folded_rows<{}>({}, x0, j, {})", offset[1], array, plus("k", offset[2]))
                  : fmt::format("{}.row(x0, {}, {})", array, plus("j", offset[1]), plus("k", offset[2])));
  }
  const auto [window, position] = kernel_.row_loops[location.index].kept[location.row];
  const std::string pitch =
      kernel_.width == 0 ? "tile.pitch" : fmt::to_string(window_pitch(*kernel_.info, context_.real_bytes, 0));
  return hoisted(stem, fmt::format("window_row<{}>({}, {}, {}{})", is_real(type) ? "Real" : "Int",
                                   window_row(window, offset), pitch, position,
                                   kernel_.windows[window].is_skewed ? ", tile.skew" : ""));
}

std::string VectorBody::window_row(int window, const vvm::Offset& offset) {
  const std::string back = offset[2] == 0
                               ? fmt::to_string(-offset[1])
                               : plus(fmt::format("{} * tile.rows_per_plane", -offset[2]), -offset[1]);
  return hoisted("rows", fmt::format("tile.windows[{}].back({})", window, back));
}

std::string VectorBody::access(const vvm::Location& location, const vvm::Offset& offset, vvm::NodeId node,
                               vvm::Access kind, int vector) {
  const std::string_view call = kind == vvm::Access::Read ? "load" : "store";
  if (context_.is_folded())
    return fmt::format("{}.{}({}", row_at(location, offset, node, kind), call, entry(vector + offset[0]));
  const auto is_neighbour = [&](const vvm::Instruction& load) {
    return load.from.storage == Storage::Array && load.from.index == location.index &&
           load.offset != offset && load.offset[1] == offset[1] && load.offset[2] == offset[2];
  };
  if (kernel_.shuffles && location.storage == Storage::Array && offset[0] != 0 &&
      std::ranges::any_of(body_, is_neighbour))
    return fmt::format("{}.shuffled<{}>({}", row_at(location, offset, node, kind), offset[0], entry(vector));
  if (location.storage != Storage::Window || kernel_.width == 0 || !context_.has_strips() || branches_ > 0 ||
      !is_real(graph_[node].type))
    return fmt::format("{}.{}({}", row_at(location, offset, node, kind), call, entry(vector, offset[0]));
  // With a constant pitch, one pointer serves all the values of a window's row.
  const auto [window, position] = kernel_.row_loops[location.index].kept[location.row];
  const std::string first =
      hoisted("values", fmt::format("window_row<Real>({}, 0, 0{})", window_row(window, offset),
                                    kernel_.windows[window].is_skewed ? ", tile.skew" : ""));
  if (cursor_names_.insert(first).second) cursors_.line("const auto {0}_here = window_at({0}, i);", first);
  const auto pitch = window_pitch(*kernel_.info, context_.real_bytes, 0) / context_.real_bytes;
  return fmt::format("{}_here.{}({}", first, call, plus(fmt::format("{} * {}", position, pitch), offset[0]));
}

std::string VectorBody::store(const vvm::Output& output, int vector) {
  const std::string value = name_of(output.value, vector);
  if (output.to.storage == Storage::Carried)
    return fmt::format(fmt::runtime(context_.has_strips() ? "carried[{}].store({});" : "carried{} = {};"),
                       output.to.index, value);
  const Type type = type_of(output.value);
  return fmt::format("{}, {});",
                     access(output.to, output.offset, node_of(output.value), vvm::Access::Write, vector),
                     converted(value, type, stored_type(type)));
}

std::string VectorBody::folded_position_of(const vvm::Node& node, const vvm::Offset& offset, int vector) {
  const std::string at = node.axis == 0 ? folded_x(vector + offset[0]) : plus("j", offset[1]);
  if (node.op == Op::Index)
    return node.axis == 0 ? fmt::format("splat(static_cast<Int>({}))", at) : fmt::format("counting({})", at);
  const std::string table =
      hoisted("positions", fmt::format("coordinates(s, {}, {}, 0)", int{node.axis}, node.payload != 0));
  return node.axis == 0 ? fmt::format("splat({}[{}])", table, at) : fmt::format("{}.load({})", table, at);
}

std::string VectorBody::position_of(const vvm::Node& node, const vvm::Offset& offset, int vector) {
  const int axis = node.axis;
  if (context_.is_folded() && axis < 2) return folded_position_of(node, offset, vector);
  const std::string at = axis == 0 ? entry(vector, offset[0]) : plus(kLoopIndices[axis], offset[axis]);
  if (node.op == Op::Index)
    return axis == 0 ? fmt::format("counting(x0 + {})", at) : fmt::format("splat(static_cast<Int>({}))", at);
  const std::string table =
      fmt::format("coordinates(s, {}, {}, {})", axis, node.payload != 0, axis == 0 ? "x0" : at);
  return axis == 0 ? fmt::format("{}.load({})", hoisted("positions", table), at)
                   : fmt::format("splat({}[0])", table);
}

std::string VectorBody::profile_load(const vvm::Instruction& load, int vector) {
  if (graph_[load.node].op == Op::Deposit) {
    const std::string row = hoisted(
        "deposit", fmt::format("{}(s, {}, {}, u.step_count, {}, {})",
                               context_.is_folded() ? "FoldedDeposit" : "DepositRow", load.from.row,
                               load.from.index, plus("j", load.offset[1]), plus("k", load.offset[2])));
    if (branches_ == 0) hoisted_.deposits.insert(row);
    return fmt::format(
        "{}.load({})", row,
        context_.is_folded() ? folded_x(vector + load.offset[0]) : "x0 + " + entry(vector, load.offset[0]));
  }
  const Type type = stored_type(graph_[load.node].type);
  const auto call = [&](std::string_view function, const std::string& x) {
    const auto along = [&](int axis) {
      return vvm::has_axis(load.from.axes, axis) ? plus(kLoopIndices[axis], load.offset[axis]) : "0";
    };
    return profile_call(function, load.from, type, fmt::format("{}, {}, {}", x, along(1), along(2)));
  };
  if (find_spread(load) == Spread::Same) return fmt::format("splat(*{})", call("profile_entry", "0"));
  if (context_.is_folded()) return call("folded_profile", folded_x(vector + load.offset[0]));
  const std::string row = fmt::format("Row<const {}>{{{}}}", scalar_type(type), call("profile_entry", "x0"));
  return fmt::format("{}.load({})", hoisted(stem_of(graph_, load.node), row), entry(vector, load.offset[0]));
}

/// One load if all lanes have the same indices, a plain one if they count along x, and else a gather.
std::string VectorBody::lookup(const vvm::Instruction& instruction, int vector) {
  const std::span indices = std::span(instruction.operands).subspan(1, vvm::kMaxAxes);
  const std::string source = hoisted("source", source_of(graph_, instruction));
  const bool in_one_row = spread_of(indices[1]) == Spread::Same && spread_of(indices[2]) == Spread::Same;
  std::vector<std::string> in;
  for (const vvm::Operand& index : indices)
    in.push_back(spread_of(index) == Spread::Same ? first_lane(index, vector) : name_of(index, vector));
  if (!in_one_row || spread_of(indices[0]) == Spread::Any)
    return fmt::format("{}.gather({})", source, fmt::join(in, ", "));
  if (spread_of(indices[0]) == Spread::Same)
    return fmt::format("splat({}.at({}))", source, fmt::join(in, ", "));

  std::string row = fmt::format("{}.row({}, {})", source, in[1], in[2]);
  const bool is_fixed = is_invariant(indices[1]) && is_invariant(indices[2]);
  if (is_fixed) row = hoisted("row", row);
  const vvm::Instruction& counter = body_[indices[0].instruction];
  if (graph_[counter.node].op != Op::Index)
    return fmt::format("{}.run({})", row, first_lane(indices[0], vector));
  const bool is_plain = lean && is_fixed;
  if (is_plain) lean->insert(fmt::format("{0}.holds({1}, {1} + end)", row, plus("x0", counter.offset[0])));
  return fmt::format("{}.{}(x0 + {})", row, is_plain ? "load" : "run", entry(vector, counter.offset[0]));
}

std::string VectorBody::value_of(const vvm::Instruction& instruction, int vector) {
  const vvm::Node& node = graph_[instruction.node];
  const vvm::Location& from = instruction.from;
  if (from.storage == Storage::Carried) {
    return context_.has_strips() ? fmt::format("carried[{}].load<{}>()", from.index, vector_type(node.type))
                                 : fmt::format("carried{}", from.index);
  }
  if (from.storage == Storage::Profile)
    return converted(profile_load(instruction, vector), stored_type(node.type), node.type);
  if (from.storage != Storage::None) {
    return converted(access(from, instruction.offset, instruction.node, vvm::Access::Read, vector) + ")",
                     stored_type(node.type), node.type);
  }
  if (node.kind() == vvm::OpKind::Leaf) return position_of(node, instruction.offset, vector);
  if (node.op == Op::Lookup && !node.uniform)
    return converted(lookup(instruction, vector), stored_type(node.type), node.type);
  std::vector<std::string> in;
  for (const vvm::Operand& operand : std::span(instruction.operands).first(node.operands().size())) {
    const bool is_key = node.op == Op::Random && in.empty();
    in.push_back(node.uniform || is_key ? first_lane(operand, vector) : name_of(operand, vector));
  }
  if (node.uniform || node.op == Op::Result) return scalar_operation(graph_, instruction, in);
  if (node.op == Op::Random) return fmt::format("random_lanes({})", fmt::join(in, ", "));
  if (node.op == Op::Call)
    return fmt::format("call_where<extern_{}>({}, {})", node.function(), needed_lanes(instruction, vector),
                       fmt::join(in, ", "));
  if (node.op == Op::Convert) return converted(in[0], graph_[node.inputs[0]].type, node.type);
  return operation(graph_, node, in);
}

std::string VectorBody::failure(const std::string& lanes, std::int64_t site, int vector,
                                const vvm::Offset& offset) const {
  const bool is_folded = context_.is_folded();
  return fmt::format("fail_where<{}>({}, s, {}, {}, {}, {}, {});", is_folded ? 1 : 0, lanes, step_count(),
                     site, is_folded ? folded_x(vector + offset[0]) : "x0 + " + entry(vector, offset[0]),
                     plus("j", offset[1]), plus("k", offset[2]));
}

void VectorBody::define(CodeWriter& out, int position, int vector) {
  const vvm::Instruction& instruction = body_[position];
  const vvm::Node& node = node_at(position);
  const bool starts = instruction.role == Role::Start;
  const vvm::Operand& first = instruction.operands[0];
  const std::string value = instruction.role == Role::Update ? next_value(position, vector)
                            : !starts                        ? value_of(instruction, vector)
                            : node.uniform                   ? first_lane(first, vector)
                                                             : name_of(first, vector);
  out.line("{}{} {} = {};", starts ? "" : "const ",
           node.uniform ? scalar_type(node.type) : vector_type(node.type), plain_name(position, vector),
           value);
}

void VectorBody::emit(CodeWriter& out, int position, int vectors) {
  if (body_[position].role == Role::Open) return open_loop(out, position, vectors);
  if (body_[position].role == Role::Close) return close_loop(out, position, vectors);
  if (body_[position].role >= Role::Blank) return emit_branch_part(out, position, vectors);
  const int copies = invariant_[position] ? 0 : spreads_[position] == Spread::Same ? 1 : vectors;
  for (int vector = 0; vector < copies; ++vector) define(out, position, vector);
}

}  // namespace paraiso::backends
