// The dataflow graph: scalar operations on whole grids.
//
// There is no shift node. An operand is a node and an offset, and a pointwise node is interned after
// its operands' common offset has been pulled out, so that work is shared across shifts. A node's
// operands always precede it: ascending ids are a topological order.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "vvm/graph/operations.hpp"
#include "vvm/graph/types.hpp"

namespace paraiso::vvm {

using NodeId = std::int32_t;

/// A bit for each depth of nested loops.
using Levels = std::uint16_t;
constexpr int kMaxLevels = 16;

/// Entry p of a value is entry `p + offset` of its node. A uniform node's offset is always zero.
struct Value {
  NodeId node = -1;
  Offset offset;

  auto operator<=>(const Value&) const = default;
};

struct Node {
  /// A Call's payload is its function's number times this, plus its count of arguments.
  static constexpr int kCallStride = kMaxOperands + 1;

  Op op = Op::Constant;
  Type type = Type::Float64;
  bool uniform = false;
  /// Along which it may vary. With fewer than all it is a profile, which follows from the position, uniform
  /// values and small tables alone.
  AxisSet axes = kAllAxes;
  SetId set = kNoSet;  ///< For whose points it has entries, or which it deposits or reduces.
  std::uint8_t axis = 0;
  Side side = Side::Low;
  std::uint8_t level = 0;  ///< Of a Variable or a Loop: how many loops are around its loop.
  /// The levels whose variables it depends on. If any, it has a value only within a pass of those loops.
  Levels scope = 0;
  /// 1 along each axis that has n + 1 entries (all but leaves and pointwise nodes).
  Offset extra;
  /// A constant's bits, the k of Inner, 1 for a Coordinate or Index at faces, or its builder's number.
  std::int64_t payload = 0;
  std::array<Value, kMaxOperands> inputs{};

  [[nodiscard]] OpKind kind() const { return info(op).kind; }
  [[nodiscard]] std::span<const Value> operands() const {
    return {inputs.data(), static_cast<std::size_t>(op == Op::Call ? payload % kCallStride : info(op).arity)};
  }
  /// Of a Call, among the program's.
  [[nodiscard]] std::int64_t function() const { return payload / kCallStride; }
  /// Whether it is a number in each cell, or one for all, and not a loop's frame or what a lookup reads.
  [[nodiscard]] bool is_value() const {
    return op != Op::Carry && op != Op::Loop && op != Op::Table && op != Op::Locate && op != Op::Spot &&
           (kind() != OpKind::Whole || op == Op::Outcome || op == Op::Slide);
  }
  /// Whether it is a value that outlasts every pass, so that memory can hold it.
  [[nodiscard]] bool is_storable() const { return scope == 0 && is_value(); }
  [[nodiscard]] bool is_profile() const { return !uniform && axes != kAllAxes; }
  /// Whether it is a field that an array holds.
  [[nodiscard]] bool is_grid_field() const { return op == Op::Field && axes == kAllAxes && set == kNoSet; }
  [[nodiscard]] bool is_point_value() const { return set != kNoSet && !uniform && op != Op::Deposit; }
  bool operator==(const Node&) const = default;
};

/// Where a bound or a rule read acts.
struct Border {
  int axis = 0;
  Offset extra;  ///< 1 along each axis on which the value has n + 1 entries: staggered and not periodic.
};

/// What the payload of a node that collects says. Its lowest bits are a Source's: the periodic axes.
struct Collection {
  AxisSet periodic = 0;
  AxisSet along = 0;
  std::int32_t count = 0;  ///< Of bins.

  [[nodiscard]] static Collection of(const Node& node) {
    return {static_cast<AxisSet>(node.payload & kAllAxes), static_cast<AxisSet>(node.payload >> 3 & kAllAxes),
            static_cast<std::int32_t>(node.payload >> 6)};
  }
  [[nodiscard]] std::int64_t payload() const { return periodic | along << 3 | std::int64_t{count} << 6; }
};

/// Builds and holds nodes. Equal nodes are one, and operations on constants are folded; nothing here
/// changes rounding. Types are explicit: a mismatch is an InternalError. A uniform operand is repeated
/// over the grid wherever a grid value is wanted.
class Graph {
 public:
  Value constant(Type type, Scalar value);
  Value real(double value, Type type = Type::Float64);
  Value integer(std::int64_t value, Type type = Type::Int64);
  Value boolean(bool value);
  Value parameter(int number, Type type);
  /// A component as the block finds it. It has entries inside the grid only: shift it through a bound.
  Value field(int component, Type type, bool uniform, AxisSet axes = kAllAxes, SetId set = kNoSet);
  /// Time and TimeStep are f64, and StepCount and Seed are i64.
  Value clock(Op op);
  /// Cells is i64, and DomainLow and DomainHigh are f64.
  Value geometry(Op op, int axis);
  /// `low + (k + 1/2)*dx` at entry k, or `low + k*dx` at faces; computed in f64, then narrowed.
  Value coordinate(int axis, bool at_faces, Type type);
  /// k at entry k, as i32. `at_faces` only records where the value is thought to sit.
  Value index(int axis, bool at_faces);

  /// Any pointwise operation but Convert and those of mixed types, which have builders of their own.
  Value apply(Op op, std::span<const Value> operands);
  Value apply(Op op, std::initializer_list<Value> operands) {
    return apply(op, std::span(operands.begin(), operands.size()));
  }
  Value convert(Value value, Type type);
  [[nodiscard]] Value shifted(Value value, const Offset& by) const;
  /// GridSum, GridMin or GridMax of ints or reals, over the entries inside the grid. Gives i64 or f64.
  Value reduce(Op op, Value value, const Offset& extra);

  /// Rekey makes an i64 key of the Seed. The three coordinates are i32.
  Value random(Type type, Value key, const std::array<Value, kMaxAxes>& position);

  /// The arguments are reals of one type.
  Value call(int function, std::span<const Value> arguments);

  // What `lookup` reads: a table with its entries in one of its types, or a value inside the grid.
  Value table(int number, Type type);
  Value table_extent(int number, int subscript);
  /// Indices wrap along the axes whose bit is set in `periodic`, and are clamped on the others.
  Value source(Value value, const Offset& extra, unsigned periodic);
  /// A copy of a source at one uniform index along each axis whose bit is set. It has one entry along those.
  Value slice(Value source, const std::array<Value, kMaxAxes>& indices, unsigned axes);
  /// SumAlong, MinAlong or MaxAlong of ints or reals. The table has one entry along each of the axes `along`.
  Value collect(Op op, Value value, const Offset& extra, AxisSet along, AxisSet periodic);
  /// The entries next to a wall, whose index along its axis counts inward. It holds one more of them than
  /// any array has ghosts.
  Value layers(Value value, const Border& border, Side side, AxisSet periodic);
  /// The f64 sums of `weight` by the i32 `bin`. An entry whose bin does not exist is left out.
  Value histogram(Value bin, Value weight, const Offset& extra, int bins);
  /// Entry p is entry `p + by` of the value, round a periodic axis. `by` is an i32.
  Value slide(Value value, Value by, const Border& border);
  /// The result has the type of the source, even if it is uniform.
  Value lookup(Value source, const std::array<Value, kMaxAxes>& indices);

  /// Fails the run, in the name of a Site, if the bool is false anywhere inside the grid.
  Value check(Value holds, const Offset& extra, int site);

  /// Adds a node as it is, but for its scope. `loops.hpp` builds with this.
  Value add(const Node& node) { return node.kind() == OpKind::Pointwise ? pointwise(node) : intern(node); }

  // A field is read through a chain of bounds, x first: on each axis either `wrap`, or `wall` (if the
  // axis has an extra entry) and then `ghost`. The chain starts from `inside(value, extra)`.

  /// The same entries inside the grid, with any outer wraps and ghosts taken off. `extra` is that of
  /// the field that will hold the value: its entry n may be another field's ghost, which then stays.
  [[nodiscard]] Value inside(Value value, const Offset& extra) const;
  Value wrap(Value value, const Border& border);
  /// Replaces entries 0 and n by the rules. A side without a rule passes `mirror(value)`.
  Value wall(Value value, Value low_rule, Value high_rule, const Border& border);
  /// Beyond each end, the rule's value there. A side without a rule passes any constant.
  Value ghost(Value value, Value low_rule, Value high_rule, const Border& border);
  /// For rules only, and never shifted: `value` at the mirror image in the wall, clamped to the grid.
  Value mirror(Value value, const Border& border, Side side);
  /// For rules only, and never shifted: `value` k entries in from the last one inside, clamped.
  Value inner(Value value, const Border& border, Side side, int k);

  /// Adds a node like `model`, which may be of another graph, with these operands of this one.
  Value copy(const Node& model, std::span<const Value> operands);
  /// Rebuilds the pointwise grid operations under `root`. `replace` sees each grid node that is not
  /// pointwise (Coordinate and Index, say), and may give a value of its type to stand for it. `rebuilt` may
  /// hold such values for any nodes.
  Value replace_leaves(Value root, const std::function<std::optional<Value>(Node)>& replace,
                       std::unordered_map<NodeId, Value> rebuilt = {});

  /// Adds one of the recipe's names for a value. Listings and generated code show the first.
  void set_label(Value value, const std::string& label);
  [[nodiscard]] std::string label(NodeId id) const;
  /// In the order given, so the names in a function come before those of its callers.
  [[nodiscard]] std::span<const std::string> labels(NodeId id) const;

  /// Building invalidates the reference.
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const Node& operator[](const Value& value) const { return nodes_[value.node]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] std::optional<Scalar> constant_of(Value value) const;

 private:
  /// A place in a hash table with open addressing.
  struct Slot {
    std::uint32_t hash = 0;
    NodeId id = -1;
  };

  /// Where the node is, or else belongs.
  Slot& slot_for(const Node& node, std::uint32_t hash);
  void grow_slots();
  [[nodiscard]] AxisSet axes_of(const Node& node) const;
  Value intern(Node node);
  Value pointwise(Node node);
  Value at_border(Op op, std::initializer_list<Value> operands, const Border& border, Side side = Side::Low,
                  int payload = 0);

  std::vector<Node> nodes_;
  std::vector<Slot> slots_;
  std::unordered_map<NodeId, std::vector<std::string>> labels_;
};

}  // namespace paraiso::vvm
