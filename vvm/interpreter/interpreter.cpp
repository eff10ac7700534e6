#include "vvm/interpreter/interpreter.hpp"

#include <map>
#include <utility>

#include "base/errors.hpp"
#include "runtime/math/arithmetic.hpp"
#include "runtime/math/grid.hpp"
#include "runtime/plan/levels.hpp"
#include "vvm/graph/demand.hpp"
#include "vvm/graph/levels.hpp"
#include "vvm/graph/loops.hpp"
#include "vvm/graph/points.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/interpreter/patch.hpp"
#include "vvm/schedule/kernels/body.hpp"

namespace paraiso::vvm {
namespace {

class Interpreter {
 public:
  Interpreter(const Program& program, const Graph& graph, std::span<const Value> roots,
              const Demands& demands, const Problem& problem, State& state)
      : program_(program), graph_(graph), problem_(problem), state_(state), patches_(graph_.size()) {
    std::vector<int> uses = count_uses(graph_, roots);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      // The parts of a loop wait for the node that runs it, and so do their operands.
      if (!demands[id] || node.scope != 0 || node.op == Op::Argument || node.op == Op::Locate ||
          node.op == Op::Spot)
        continue;
      compute(id, *demands[id]);
      for (const Value& operand : node.operands()) {
        if (node.op != Op::Slice && --uses[operand.node] == 0) patches_[operand.node] = {};
      }
    }
  }

  [[nodiscard]] Scalar at(const Value& value, const Extents& point = {}) const {
    const Patch& patch = patches_[value.node];
    return patch.values.at(patch.position(point, value.offset));
  }

  [[nodiscard]] Patch on(const Value& value, const Box& box, AxisSet axes = kAllAxes,
                         SetId set = kNoSet) const {
    return tabulate(
        box, [&](const Extents& point) { return at(value, point); }, axes, set);
  }

  [[nodiscard]] std::vector<Scalar> inside(const Value& value, const Offset& extra) const {
    return on(value, {{}, extra}).values;
  }

 private:
  template <class Function>
  [[nodiscard]] Patch tabulate(const Box& box, const Function& entry, AxisSet axes = kAllAxes,
                               SetId set = kNoSet) const {
    return patch_of({box.low[0], box.low[1], box.low[2]},
                    entries(extents_of(program_, problem_, set), box.high - box.low), axes, entry);
  }

  void compute(NodeId id, const Box& box) {
    const Node& node = graph_[id];
    Patch& patch = patches_[id];
    patch = {.values = {Scalar{}}};  // of the nodes that have no value
    switch (node.op) {
      case Op::Table: break;
      case Op::Source: patch.values = inside(node.inputs[0], node.extra); break;
      case Op::Slice: break;  // Its lookups read its source.
      case Op::Check:
      case Op::CheckShowing: check(node); break;
      case Op::Descend: results_[id] = descend(node); break;
      case Op::Loop: results_[id] = run_in_each_cell(id, box); break;
      case Op::Repeat: results_[id] = repeat(node); break;
      case Op::Scan: results_[id] = scan(id); break;
      case Op::Slide: patch = slide(node); break;
      case Op::Sample:
        patch = sampled(node, problem_.cells, spots_of(node),
                        on(node.inputs[0], Stencil::of(node).box(node.extra)));
        break;
      case Op::Deposit:
        patch = deposited(program_, problem_.cells, node, box, spots_of(node),
                          on(node.inputs[0], {}, kAllAxes, node.set));
        break;
      case Op::Result:
      case Op::Outcome: patch = std::move(results_.at(node.inputs[0].node).at(node.payload)); break;
      default:
        patch = collects(node.op) ? collect(node)
                : node.uniform    ? Patch{.values = {uniform(node)}}
                                  : grid(node, box);
    }
  }

  [[nodiscard]] Patch collect(const Node& node) const {
    std::vector<Patch> operands;
    for (const Value& operand : node.operands()) {
      operands.push_back(on(operand, {{}, node.extra}, kAllAxes, node.set));
      if (node.set == kNoSet || &operand != &node.operands().back()) continue;
      for (Scalar& value : operands.back().values)
        value = convert(value, graph_[operand].type, Type::Float64);
    }
    return {.values = collected(node, problem_.cells, operands)};
  }

  [[nodiscard]] std::vector<runtime::Spot> spots_of(const Node& user) const {
    const Node& spot = graph_[user.inputs[1]];
    std::vector<runtime::Spot> spots(extents_of(program_, problem_, spot.set)[0]);
    for (std::int64_t point = 0; point < std::ssize(spots); ++point) {
      for (int axis = 0; axis < program_.axes; ++axis) {
        spots[point].cell[axis] =
            static_cast<int>(at(graph_[spot.inputs[0]].inputs[axis], {point}).integer());
        spots[point].offset[axis] = at(spot.inputs[1 + axis], {point}).real();
      }
    }
    return spots;
  }

  [[nodiscard]] Patch slide(const Node& node) const {
    return tabulate({{}, node.extra}, [&](Extents point) {
      std::int64_t& entry = point[node.axis];
      entry = math::wrapped(entry + at(node.inputs[1], point).integer(), problem_.cells[node.axis]);
      return at(node.inputs[0], point);
    });
  }

  [[nodiscard]] bool has_failed_by(int site) const { return state_.failure && state_.failure->site <= site; }

  void fail(int site, std::optional<Extents> cell, double value = 0) {
    if (!has_failed_by(site)) state_.failure = {site, state_.step_count, cell, value};
  }

  void check(const Node& node) {
    const Value& holds = node.inputs[0];
    std::ignore = tabulate(
        {{}, node.extra},
        [&](const Extents& point) {
          if (at(holds, point).integer() == 0)
            fail(static_cast<int>(node.payload), graph_[holds].uniform ? std::nullopt : std::optional(point),
                 node.op == Op::CheckShowing ? at(node.inputs[1]).real() : 0);
          return Scalar{};
        },
        kAllAxes, graph_[holds].is_point_value() ? graph_[holds].set : kNoSet);
  }

  /// Whether a loop that has made so many passes, and wants another, may have it.
  bool may_go_on(int site, std::int64_t passes, std::optional<Extents> cell) {
    if (passes == problem_.max_passes) fail(site, cell);
    return !has_failed_by(site);
  }

  std::vector<Patch> repeat(const Node& node) {
    const LoopBody& loop = program_.loops[node.payload];
    const std::vector<Value> arguments = arguments_of(graph_, node);
    State inner{{}, loop.components, state_.time, state_.time_step, state_.step_count};
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      inner.components.push_back(
          loop.components[k].uniform
              ? std::vector{at(arguments[k])}
              : on(arguments[k], {{}, loop.components[k].extra}, kAllAxes, loop.components[k].set).values);
    }
    for (std::int64_t passes = 0; inner.components[0][0].integer() != 0 && may_go_on(loop.site, passes, {});
         ++passes) {
      interpret(program_, loop.block, problem_, inner);
      if (inner.failure) fail(inner.failure->site, inner.failure->cell, inner.failure->value);
    }
    std::vector<Patch> outcomes;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const Extents size = entries(program_, problem_, loop.components[k]);
      const Extents stride = loop.components[k].uniform ? Extents{} : Extents{1, size[0], size[0] * size[1]};
      outcomes.push_back({{}, stride, std::move(inner.components[k])});
    }
    return outcomes;
  }

  std::vector<Patch> descend(const Node& node) {
    const bool is_same = node.payload == kSameLevel;
    const LoopBody& level = is_same ? *state_.level : program_.loops[node.payload];
    const std::vector<Write>& writes = level.block.writes;
    const auto cells = runtime::coarser_cells(problem_.cells, problem_.low.data(), problem_.high.data(),
                                              program_.geometry.is_plain());
    if (!cells) return std::vector(writes.size(), Patch{.values = {Scalar{}}});
    Problem coarser = problem_;
    coarser.cells = *cells;
    State inner{.declared = level.components, .level = &level};
    inner.components.resize(level.components.size());
    for (std::size_t k = 0; is_same && k < level.components.size(); ++k) {
      if (level.components[k].uniform) inner.components[k] = state_.components[k];
    }
    for (std::size_t k = writes.size(); const Value& argument : arguments_of(graph_, node)) {
      inner.components[k] = level.components[k].uniform
                                ? std::vector{at(argument)}
                                : resampled(program_, on(argument, {}), problem_.cells, *cells, false).values;
      ++k;
    }
    const Interpreter below(program_, level.block.graph, roots_of(level.block), demanded_boxes(level.block),
                            coarser, inner);
    std::vector<Patch> outcomes;
    for (const Write& write : writes)
      outcomes.push_back(resampled(program_, below.on(write.value, write.ghosts), *cells, problem_.cells,
                                   level.interpolates));
    return outcomes;
  }

  /// Runs a flattened loop, and those in it, at one point. It leaves the values of a scan's variables alone.
  void run_at(const Body& body, const Extents& point, std::vector<Scalar>& values) {
    const auto value_of = [&](const Operand& operand) {
      return operand.instruction >= 0 ? values[operand.instruction]
             : operand.uniform >= 0   ? at({operand.uniform})
                                      : Scalar{};
    };
    for (int position = 0; position < std::ssize(body); ++position) {
      const Instruction& instruction = body[position];
      const Node& node = graph_[instruction.node];
      std::array<Scalar, kMaxOperands> in{};
      std::ranges::transform(instruction.operands, in.begin(), value_of);
      Scalar& value = values[position];
      if (instruction.from.storage == Storage::Carried) continue;
      if (instruction.from.storage != Storage::None) {
        value = at({instruction.node, instruction.offset}, point);
      } else if (instruction.role == Role::Open) {  // Its value counts the passes.
        const Instruction& start = body[instruction.operands[0].instruction];
        const auto cell =
            graph_[start.node].uniform ? std::nullopt : std::optional(entries(point, start.offset));
        if (in[0].integer() != 0 && may_go_on(static_cast<int>(node.payload), value.bits++, cell)) continue;
        value = {};
        const int open = position;
        while (body[position].role != Role::Close || body[position].operands[0].instruction != open)
          ++position;
      } else if (instruction.role == Role::Close) {
        for (int update = position - 1; body[update].role == Role::Update; --update)
          values[body[update].operands[0].instruction] = values[update];
        position = instruction.operands[0].instruction - 1;
      } else {
        value = instruction.role == Role::Update                           ? in[1]
                : instruction.role == Role::Start || node.op == Op::Result ? in[0]
                                                                           : apply(node, in);
      }
    }
  }

  std::vector<Patch> run_in_each_cell(NodeId loop, const Box& box) {
    const auto home_of = [&](NodeId id) {
      return graph_[id].scope == 0 && id != loop ? std::optional(Home{{Storage::Array}}) : std::nullopt;
    };
    BodyBuilder builder(graph_, home_of, {loop});
    const int first = builder.add({loop}).instruction;
    const Body body = builder.take();
    std::vector<Scalar> values(body.size());
    std::vector<std::vector<Scalar>> last_values(variables_of(graph_, {loop}).size());
    const auto run = [&](const Extents& point) {
      run_at(body, point, values);
      for (std::size_t k = 0; k < last_values.size(); ++k) last_values[k].push_back(values[first + k]);
      return Scalar{};
    };
    const Patch shape =
        graph_[loop].uniform ? Patch{.values = {run({})}} : tabulate(box, run, kAllAxes, graph_[loop].set);
    std::vector<Patch> results;
    for (std::vector<Scalar>& each : last_values)
      results.push_back({shape.first, shape.stride, std::move(each)});
    return results;
  }

  std::vector<Patch> scan(NodeId id) {
    const Node& node = graph_[id];
    const std::vector<Carried> variables = variables_of(graph_, {id});
    BodyBuilder builder(graph_, [&](NodeId each) -> std::optional<Home> {
      if (graph_[each].scope == 0) return Home{{Storage::Array}};
      return graph_[each].op == Op::Variable ? std::optional(Home{{Storage::Carried}}) : std::nullopt;
    });
    std::vector<Patch> outcomes;
    std::vector<Operand> next_values;
    for (const Carried& each : variables) builder.add(each.variable);
    for (const Carried& each : variables) {
      next_values.push_back(builder.add(each.next));
      outcomes.push_back(on(each.first, {{}, node.extra}));
    }
    const Body body = builder.take();
    std::vector<Scalar> values(body.size());
    const std::int64_t length = entries(problem_.cells, node.extra)[node.axis];
    const auto scan_line = [&](Extents point) {
      for (std::int64_t pass = 0, before = -1; pass < length; ++pass) {
        point[node.axis] = node.side == Side::Low ? pass : length - 1 - pass;
        const std::int64_t here = outcomes[0].position(point);
        for (std::size_t k = 0; k < variables.size(); ++k)
          values[k] = outcomes[k].values[pass == 0 ? here : before];
        run_at(body, point, values);
        for (std::size_t k = 0; const Operand& next : next_values)
          outcomes[k++].values[here] = next.instruction >= 0 ? values[next.instruction] : at({next.uniform});
        before = here;
      }
      return Scalar{};
    };
    std::ignore = tabulate({{}, node.extra}, scan_line, kAllAxes ^ axis_set(node.axis));
    return outcomes;
  }

  [[nodiscard]] Scalar look_up(NodeId id, const Scalar* indices) const {
    const bool is_slice = graph_[id].op == Op::Slice;
    const Node& source = is_slice ? graph_[graph_[id].inputs[0]] : graph_[id];
    const TableData* table = source.op == Op::Table ? problem_.tables.at(source.payload).get() : nullptr;
    const Extents size = table != nullptr      ? folded_extents(table->shape)
                         : collects(source.op) ? collected_extents(source, problem_.cells)
                                               : entries(problem_.cells, source.extra);
    std::int64_t position = 0;
    for (int axis = kMaxAxes - 1; axis >= 0; --axis) {
      const bool periodic = table == nullptr && (source.payload >> axis & 1) != 0;
      const Scalar index =
          is_slice && (graph_[id].payload >> axis & 1) != 0 ? at(graph_[id].inputs[1 + axis]) : indices[axis];
      position = position * size[axis] + math::confined(index.integer(), size[axis], periodic);
    }
    if (table == nullptr) return patches_[is_slice ? graph_[id].inputs[0].node : id].values.at(position);
    return convert(Scalar::of_real(table->values.at(position)), Type::Float64, source.type);
  }

  [[nodiscard]] Scalar apply(const Node& node, const std::array<Scalar, kMaxOperands>& operands) const {
    if (node.op == Op::Lookup) return look_up(node.inputs[0].node, &operands[1]);
    if (node.op == Op::Call) {
      std::array<double, kMaxOperands> arguments{};
      std::ranges::transform(operands, arguments.begin(), &Scalar::real);
      return convert(Scalar::of_real(problem_.externs.at(node.function())(arguments.data())), Type::Float64,
                     node.type);
    }
    return evaluate(node.op, graph_[node.operands().back()].type, node.type, operands.data());
  }

  [[nodiscard]] Scalar pointwise(const Node& node, const Extents& point) const {
    std::array<Scalar, kMaxOperands> values{};
    std::ranges::transform(node.operands(), values.begin(),
                           [&](const Value& operand) { return at(operand, point); });
    return apply(node, values);
  }

  [[nodiscard]] Scalar uniform(const Node& node) const {
    switch (node.op) {
      case Op::Constant: return {node.payload};
      case Op::Parameter: return problem_.parameters.at(node.payload);
      case Op::Field: return state_.components.at(node.payload).at(0);
      case Op::Time: return Scalar::of_real(state_.time);
      case Op::TimeStep: return Scalar::of_real(state_.time_step);
      case Op::StepCount: return Scalar::of_integer(state_.step_count);
      case Op::Seed: return Scalar::of_integer(problem_.seed);
      case Op::TableExtent: return Scalar::of_integer(problem_.tables.at(node.payload)->shape.at(node.axis));
      case Op::Cells: return Scalar::of_integer(problem_.cells[node.axis]);
      case Op::DomainLow: return Scalar::of_real(problem_.low[node.axis]);
      case Op::DomainHigh: return Scalar::of_real(problem_.high[node.axis]);
      default: return node.kind() == OpKind::Reduction ? reduction(node) : pointwise(node, {});
    }
  }

  [[nodiscard]] Scalar reduction(const Node& node) const {
    return reduced(node.op, node.type, inside(node.inputs[0], node.extra));
  }

  [[nodiscard]] Patch grid(const Node& node, const Box& box) const {
    if (node.op == Op::Lookup || node.op == Op::Call)
      return tabulate(
          box, [&](const Extents& point) { return pointwise(node, point); }, node.axes, node.set);
    if (node.kind() == OpKind::Pointwise) return pointwise_rows(node, box);
    if (node.kind() == OpKind::Leaf)
      return tabulate(
          box, [&](const Extents& point) { return leaf(node, point); }, node.axes, node.set);
    return tabulate(box, [&](const Extents& point) { return at_border(node, point); });
  }

  /// Nearly all of the time goes here, so operands are found once per row.
  [[nodiscard]] Patch pointwise_rows(const Node& node, const Box& box) const {
    const auto operands = node.operands();
    const Type from = graph_[operands.back()].type;
    std::array<const Scalar*, kMaxOperands> next{};
    std::array<std::int64_t, kMaxOperands> stride{};
    return tabulate(
        box,
        [&](const Extents& point) {
          std::array<Scalar, kMaxOperands> values{};
          for (std::size_t slot = 0; slot < operands.size(); ++slot) {
            if (point[0] == box.low[0]) {
              const Patch& patch = patches_[operands[slot].node];
              next[slot] = &patch.values.at(patch.position(point, operands[slot].offset));
              stride[slot] = patch.stride[0];
            }
            values[slot] = *next[slot];
            next[slot] += stride[slot];
          }
          return evaluate(node.op, from, node.type, values.data());
        },
        node.axes, node.set);
  }

  [[nodiscard]] Scalar leaf(const Node& node, const Extents& point) const {
    const int axis = node.axis;
    if (node.op == Op::Index || node.op == Op::PointIndex)
      return convert(Scalar::of_integer(point[axis]), Type::Int64, node.type);
    if (node.op == Op::Coordinate) {
      const double position = math::coordinate(problem_.low[axis], problem_.high[axis], problem_.cells[axis],
                                               point[axis], node.payload != 0);
      return convert(Scalar::of_real(position), Type::Float64, node.type);
    }
    const Extents size = entries(program_, problem_, state_.declared.at(node.payload));
    const auto along = [&](int each) { return has_axis(node.axes, each) ? point[each] : 0; };
    return state_.components[node.payload].at(along(0) + size[0] * (along(1) + size[1] * along(2)));
  }

  [[nodiscard]] Scalar at_border(const Node& node, Extents point) const {
    std::int64_t& entry = point[node.axis];
    const std::int64_t cells = problem_.cells[node.axis];
    const int extra = node.extra[node.axis];
    const bool high = node.side == Side::High;
    int slot = 0;
    switch (node.op) {
      case Op::Wrap: entry = math::wrapped(entry, cells); break;
      case Op::Mirror: entry = math::mirrored(entry, cells, extra, high); break;
      case Op::Inner: entry = math::inward(node.payload, cells, extra, high); break;
      case Op::Wall: slot = entry == 0 ? 1 : entry == cells ? 2 : 0; break;
      case Op::Ghost: slot = entry < 0 ? 1 : entry >= cells + extra ? 2 : 0; break;
      default: throw InternalError("the interpreter met an unknown operation");
    }
    return at(node.inputs[slot], point);
  }

  const Program& program_;
  const Graph& graph_;
  const Problem& problem_;
  State& state_;
  std::vector<Patch> patches_;
  std::map<NodeId, std::vector<Patch>> results_;  ///< Of each Loop and Repeat, by variable.
};

}  // namespace

State zero_state(const Program& program, const Problem& problem) {
  State state{.declared = program.components};
  for (const Component& component : program.components) {
    const Extents size = entries(program, problem, component);
    state.components.emplace_back(size[0] * size[1] * size[2]);
  }
  return state;
}

std::vector<double> geometry_on(const Program& program, const Problem& problem, const Value& value,
                                const Extents& begin, const Extents& end) {
  Box box;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    box.low[axis] = static_cast<int>(begin[axis]);
    box.high[axis] = static_cast<int>(end[axis] - problem.cells[axis]);
  }
  const Graph& graph = program.geometry.graph;
  const std::array roots = {value};
  State none;
  const Interpreter interpreter(program, graph, roots, demanded_boxes(graph, roots, box), problem, none);
  std::vector<double> reals;
  for (const Scalar each : interpreter.on(value, box).values)
    reals.push_back(each.as_double(graph[value].type));
  return reals;
}

std::vector<Scalar> interpret(const Program& program, const Block& block, const Problem& problem,
                              State& state) {
  const Interpreter interpreter(program, block.graph, roots_of(block), demanded_boxes(block), problem, state);
  for (const Write& write : block.writes) {
    const Component& declared = state.declared[write.component];
    state.components[write.component] =
        interpreter.on(write.value, {{}, write.extra}, declared.uniform ? 0 : declared.axes, declared.set)
            .values;
  }
  std::vector<Scalar> results;
  results.reserve(block.results.size());
  for (const Value& result : block.results) results.push_back(interpreter.at(result));
  return results;
}

}  // namespace paraiso::vvm
