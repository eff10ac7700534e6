#include "dsl/values/arithmetic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>

#include "dsl/fault.hpp"
#include "vvm/graph/points.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

constexpr int kMaxReach = 1 << 16;

Fault different_places(Place a, Place b) {
  if (set_at(a) != vvm::kNoSet && set_at(b) != vvm::kNoSet)
    return {{},
            "values of two sets of points meet here",
            "pass one through the grid, with deposit and sample, or reduce it"};
  if (set_at(a) != set_at(b))
    return {{},
            "a point value meets a grid value here",
            "take the one to the points with sample(e, set), or the other to the grid with deposit(q, set)"};
  return {{},
          fmt::format("values from different places meet here: one is {}, the other {}", describe(a),
                      describe(b)),
          "shift or average one of them, as in (u@(x-1/2) + u@(x+1/2)) / 2"};
}

Sort narrowest_operand(Op op) {
  const vvm::Accepts accepts = vvm::info(op).accepts;
  return accepts == vvm::Accepts::Reals     ? Sort::Real
         : accepts == vvm::Accepts::Numbers ? Sort::Int
                                            : Sort::Bool;
}

}  // namespace

std::string describe(Place place) {
  if (set_at(place) != vvm::kNoSet) return "at points";
  std::vector<std::string_view> axes;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    if ((place >> axis & 1) != 0) axes.push_back(vvm::kAxisNames[axis]);
  }
  return axes.empty() ? "at cell centres" : fmt::format("half a cell off along {}", fmt::join(axes, " and "));
}

void refuse_points(const Number& number, std::string_view treated) {
  if (set_at(number.place) == vvm::kNoSet) return;
  throw Fault(
      {}, fmt::format("a point value cannot be {}", treated),
      "take it to the grid with deposit(q, set), or leave the points out of a record with on_grid(record)");
}

void require_bool(const Number& number) {
  if (number.sort == Sort::Bool) return;
  throw Fault({}, fmt::format("a condition must be bool, but this is {}", sort_name(number.sort)),
              "compare it, as in 'n != 0'");
}

Number Arithmetic::number(vvm::Value node, Kind kind) const {
  const vvm::Type held = graph_[node].type;
  Number result{node, vvm::is_real(held) ? Sort::Real : vvm::is_integer(held) ? Sort::Int : Sort::Bool, kind};
  if (kind == Kind::Grid) result.lacks.variation = vvm::kAllAxes ^ graph_[node].axes;
  return result;
}

vvm::AxisSet Arithmetic::axes_of(const Number& number) const {
  return graph_[number.node].axes & ~number.lacks.variation & grid_.all_axes();
}

vvm::Type Arithmetic::type(Sort sort, Kind kind) const {
  if (sort == Sort::Bool) return vvm::Type::Bool;
  if (sort == Sort::Int) return kind == Kind::Grid ? vvm::Type::Int32 : vvm::Type::Int64;
  return kind == Kind::Grid ? grid_.real : vvm::Type::Float64;
}

std::optional<std::int64_t> Arithmetic::known_integer(const Number& number) const {
  if (number.kind != Kind::CompileTime || number.sort == Sort::Real) return std::nullopt;
  return graph_.constant_of(number.node)->integer();
}

std::optional<double> Arithmetic::known_real(const Number& number) const {
  if (number.kind != Kind::CompileTime) return std::nullopt;
  return graph_.constant_of(number.node)->as_double(graph_[number.node].type);
}

Number Arithmetic::meeting(std::span<const Number> operands) {
  Number result{.lacks = Lacking::all_along(vvm::kAllAxes)};
  for (const Number& next : operands) {
    if (next.place) {
      const Place before = result.place.value_or(kCells);
      if ((result.place && set_at(before) != set_at(next.place)) ||
          ((before ^ *next.place) & vvm::kAllAxes & ~result.lacks.place & ~next.lacks.place) != 0)
        throw different_places(before, *next.place);
      result.place = before | *next.place;
      result.lacks.place &= next.lacks.place;
    }
    if (next.kind == Kind::Grid) {
      result.lacks.variation &= next.lacks.variation;
      result.lacks.entries &= next.lacks.entries;
    }
    result.kind = std::max(result.kind, next.kind);
    result.reach.join(next.reach);
  }
  if (!result.place)
    result.lacks = {.variation = result.kind == Kind::Grid ? result.lacks.variation : vvm::AxisSet{0}};
  return result;
}

vvm::Value Arithmetic::operand(const Number& number, Sort sort, const Number& result) {
  return graph_.convert(result.place ? placed(number, *result.place, result.lacks.place).node : number.node,
                        type(sort, result.kind));
}

Number Arithmetic::widened(const Number& number, Sort sort, const Number& like) {
  return {operand(number, sort, like), sort, like.kind, like.place, number.reach, like.lacks};
}

bool Arithmetic::overflows(Op op, std::span<const Number> operands) const {
  constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();
  const std::int64_t a = *known_integer(operands.front());
  const std::int64_t b = *known_integer(operands.back());
  std::int64_t ignored = 0;
  switch (op) {
    case Op::Add: return __builtin_add_overflow(a, b, &ignored);
    case Op::Sub: return __builtin_sub_overflow(a, b, &ignored);
    case Op::Mul: return __builtin_mul_overflow(a, b, &ignored);
    case Op::FloorDiv: return a == kLowest && b == -1;
    case Op::Neg:
    case Op::Abs: return a == kLowest;
    default: return false;
  }
}

Number Arithmetic::apply(Op op, std::span<const Number> operands) {
  if (vvm::info(op).accepts == vvm::Accepts::Bools) std::ranges::for_each(operands, require_bool);
  Number result = meeting(operands);
  Sort sort = narrowest_operand(op);
  for (const Number& next : operands) sort = std::max(sort, next.sort);
  if (result.kind == Kind::CompileTime && sort == Sort::Int && overflows(op, operands)) sort = Sort::Real;
  std::vector<vvm::Value> nodes;
  for (const Number& next : operands) nodes.push_back(operand(next, sort, result));
  result.node = graph_.apply(op, nodes);
  result.sort = vvm::info(op).gives_bool ? Sort::Bool : sort;
  return result;
}

Number Arithmetic::select(const Number& condition, const Number& yes, const Number& no) {
  require_bool(condition);
  if (const auto known = known_integer(condition)) return *known != 0 ? yes : no;
  Number result = meeting(std::array{condition, yes, no});
  result.sort = std::max(yes.sort, no.sort);
  result.node =
      graph_.apply(Op::Select, {operand(condition, Sort::Bool, result), operand(yes, result.sort, result),
                                operand(no, result.sort, result)});
  return result;
}

bool Arithmetic::vanishes(std::span<const Number> factors, const std::vector<bool>& divides) const {
  const bool multiplies = std::ranges::count(divides, false) > 1;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    if (divides[k] ? std::isinf(known_real(factors[k]).value_or(0))
                   : multiplies && known_integer(factors[k]) == 0)
      return true;
  }
  return false;
}

Number Arithmetic::product(std::span<const Number> factors, const std::vector<bool>& divides) {
  // The whole chain is looked at first, so that factors at different places never meet beside a zero.
  if (vanishes(factors, divides)) return integer(0);
  Number result = factors[0];
  for (std::size_t k = 1; k < factors.size(); ++k)
    result = apply(divides[k] ? Op::Div : Op::Mul, {result, factors[k]});
  return result;
}

Number Arithmetic::whole_power(const Number& base, std::uint64_t exponent) {
  Number result = base;
  if (exponent == 0) result.node = graph_.integer(1, type(base.sort, base.kind));
  for (int bit = static_cast<int>(std::bit_width(exponent)) - 2; bit >= 0; --bit) {
    result = apply(Op::Mul, {result, result});
    if ((exponent >> bit & 1) != 0) result = apply(Op::Mul, {result, base});
  }
  return result;
}

Number Arithmetic::power(const Number& base, const Number& exponent) {
  const std::optional<std::int64_t> whole = known_integer(exponent);
  if (!whole) return apply(Op::Pow, {base, exponent});
  if (*whole >= 0) return whole_power(cast(base, std::max(base.sort, Sort::Int)), *whole);
  return apply(Op::Div,
               {integer(1), whole_power(cast(base, Sort::Real), -static_cast<std::uint64_t>(*whole))});
}

Number Arithmetic::cast(const Number& number, Sort sort) {
  Number result = number;
  result.sort = sort;
  result.node = graph_.convert(number.node, type(sort, number.kind));
  return result;
}

// Entry k of an off-centre axis is half a cell below cell k, and half a cell above cell k - 1.
vvm::Value Arithmetic::half_lower_leaf(vvm::NodeId id, int axis) {
  const vvm::Node leaf = graph_[id];
  if (leaf.op == Op::Deposit) {
    vvm::Stencil stencil = vvm::Stencil::of(leaf);
    stencil.staggered ^= vvm::axis_set(axis);
    const vvm::Value toggled =
        vvm::deposit(graph_, leaf.inputs[0], spot(graph_[leaf.inputs[1]].inputs[0], stencil));
    return graph_.shifted(toggled, vvm::Offset::unit(axis, vvm::has_axis(stencil.staggered, axis) ? 0 : -1));
  }
  if ((leaf.op != Op::Coordinate && leaf.op != Op::Index) || leaf.axis != axis) return {id};
  const bool at_faces = leaf.payload != 0;
  const vvm::Value toggled =
      leaf.op == Op::Index ? graph_.index(axis, !at_faces) : graph_.coordinate(axis, !at_faces, leaf.type);
  return graph_.shifted(toggled, vvm::Offset::unit(axis, at_faces ? -1 : 0));
}

// Unlike Graph::replace_leaves, this remembers every node between calls, which keeps expansion linear.
vvm::Value Arithmetic::half_lower(vvm::Value placeless, int axis) {
  auto& lowered = lowered_[axis];
  std::set<vvm::NodeId> missing;
  const auto is_leaf = [](const vvm::Node& node) {
    return node.uniform || node.kind() != vvm::OpKind::Pointwise;
  };
  for (std::vector<vvm::NodeId> open = {placeless.node}; !open.empty();) {
    const vvm::NodeId id = open.back();
    open.pop_back();
    if (lowered.contains(id) || !missing.insert(id).second || is_leaf(graph_[id])) continue;
    for (const vvm::Value& input : graph_[id].operands()) open.push_back(input.node);
  }
  const auto moved = [&](const vvm::Value& value) {
    return graph_.shifted(lowered.at(value.node), value.offset);
  };
  for (const vvm::NodeId id : missing) {
    const vvm::Node node = graph_[id];
    std::vector<vvm::Value> operands;
    if (!is_leaf(node)) std::ranges::transform(node.operands(), std::back_inserter(operands), moved);
    lowered[id] = is_leaf(node) ? half_lower_leaf(id, axis) : graph_.copy(node, operands);
  }
  return moved(placeless);
}

Number Arithmetic::shift(Number number, int axis, int halves) {
  if (number.kind != Kind::Grid || axis >= grid_.axes) return number;
  if (halves % 2 != 0 && !vvm::has_axis(number.free_axes(), axis)) {
    halves += (*number.place >> axis & 1) != 0 ? 1 : -1;
    *number.place ^= 1U << axis;
  } else if (halves % 2 != 0) {
    number.node = half_lower(number.node, axis);
    halves += 1;
  }
  const int entries = halves / 2;
  number.reach.radius += std::abs(entries);
  if (number.reach.radius > kMaxReach)
    throw Fault({}, fmt::format("shifts add up to more than {} cells here", kMaxReach));
  for (const Wall& wall : walls_of(axis)) {
    if (auto& overhang = number.reach.unruled[wall.number()]) overhang->entries += wall.outward() * entries;
  }
  number.node = graph_.shifted(number.node, vvm::Offset::unit(axis, entries));
  return number;
}

vvm::Value Arithmetic::spot(vvm::Value located, const vvm::Stencil& stencil) {
  std::array<vvm::Value, vvm::kMaxAxes> offsets;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    offsets[axis] = offsets_.at(located.node)[axis][vvm::has_axis(stencil.staggered, axis) ? 1 : 0];
  return vvm::spot(graph_, located, offsets, stencil);
}

vvm::Value Arithmetic::on_points(vvm::Value placeless, vvm::SetId set) {
  std::unordered_map<vvm::NodeId, vvm::Value> draws;
  const std::vector<int> uses = count_uses(graph_, {&placeless, 1});
  for (vvm::NodeId id = 0; id < std::ssize(uses); ++id) {
    const vvm::Node node = graph_[id];
    if (uses[id] == 0 || node.op != Op::Random || node.uniform) continue;
    const vvm::Value zero = graph_.integer(0, vvm::Type::Int32);
    draws[id] = graph_.random(node.type, node.inputs[0], {point_index(graph_, set), zero, zero});
  }
  if (placeless.offset != vvm::Offset{}) throw different_places(kCells, place_of_set(set));
  return graph_.replace_leaves(
      placeless,
      [&](vvm::Node leaf) {
        if (leaf.op == Op::Deposit) throw different_places(kCells, place_of_set(set));
        if (leaf.op != Op::Variable)
          throw Fault({},
                      "a point value cannot use x, y, z or anything else that follows from a cell's position",
                      "a set has its own 'position' and 'index', and sample(e, set) takes a value to it");
        leaf.set = set;
        return graph_.add(leaf);
      },
      draws);
}

Number Arithmetic::placed(Number number, Place place, vvm::AxisSet free) {
  if (number.kind != Kind::Grid) return number;
  const vvm::AxisSet was_free = number.free_axes();
  if (number.place && ((*number.place ^ place) & ~was_free) != 0)
    throw different_places(*number.place, place);
  for (int level = 0; !number.place && number.reach.unplaced >> level != 0; ++level) {
    if ((number.reach.unplaced >> level & 1) != 0 && !adopted_[level]) adopted_[level] = place;
  }
  for (int axis = 0; axis < grid_.axes; ++axis) {
    if (vvm::has_axis(place & was_free, axis)) number.node = half_lower(number.node, axis);
  }
  if (!number.place && set_at(place) != vvm::kNoSet) number.node = on_points(number.node, set_at(place));
  number.place = place;
  number.lacks.place = was_free & free;
  number.lacks.entries &= number.lacks.place;
  return number;
}

}  // namespace paraiso::dsl
