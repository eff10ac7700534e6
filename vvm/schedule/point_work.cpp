#include "vvm/schedule/point_work.hpp"

#include "vvm/graph/loops.hpp"

namespace paraiso::vvm {
namespace {

using Turn = PointWork::Turn;

/// The array of a set's numbers. Those of its cells and then of its offsets follow.
int first_array_of(SetId set) { return (set - 1) * runtime::kArraysOfSet; }

Location point_array(int number) { return {Storage::Points, number}; }

}  // namespace

PointArrays::PointArrays(const Program& program, Schedule& schedule) : schedule_(schedule) {
  for (SetId set = 1; set <= last_set(program.sets); ++set) {
    add(Kind::Temporary, set, Type::Int32, false);
    for (int each = 0; each < 2 * kMaxAxes; ++each)
      add(Kind::Scratch, set, each < kMaxAxes ? Type::Int32 : program.real, false);
  }
  schedule.sparse_count = static_cast<int>(program.sets.size());
  for (const Component& each : program.components) {
    of_fields_.push_back(each.set == kNoSet ? -1
                                            : add(each.traced ? Kind::Trace : Kind::Field, each.set,
                                                  each.type, each.traced && program.probes_in_step));
  }
}

int PointArrays::add(Kind kind, SetId set, Type type, bool has_slots) {
  schedule_.point_arrays.push_back(
      {kind, set - 1, is_real(type) ? runtime::Pool::Real : runtime::Pool::Int, has_slots});
  return static_cast<int>(schedule_.point_arrays.size()) - 1;
}

int PointArrays::take(Kind kind, SetId set, Type type, bool has_slots) {
  for (int array = first_array_of(set) + runtime::kArraysOfSet; array < std::ssize(schedule_.point_arrays);
       ++array) {
    const runtime::PointArrayInfo& info = schedule_.point_arrays[array];
    const bool fits = info.kind == kind && info.set == set - 1 && info.has_slots == has_slots &&
                      (info.pool == runtime::Pool::Real) == is_real(type);
    if (fits && taken_.insert(array).second) return array;
  }
  return *taken_.insert(add(kind, set, type, has_slots)).first;
}

void PointArrays::release(Kind kind) {
  std::erase_if(taken_, [&](int array) { return schedule_.point_arrays[array].kind == kind; });
}

RoutinePoints::RoutinePoints(const Routine& routine, PointArrays& arrays, std::set<SetId> resting,
                             bool samples_join_passes)
    : routine_(routine),
      arrays_(arrays),
      resting_(std::move(resting)),
      samples_join_passes_(samples_join_passes) {
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& node = graph_[id];
    int depth = 0;
    bool needs = node.op == Op::Sample ||
                 (node.op == Op::Field && node.set != kNoSet &&
                  std::ranges::count(routine.block.writes, node.payload, &Write::component) > 0);
    for (const Value& operand : node.operands()) {
      depth = std::max(depth, depths_[operand.node]);
      needs = needs || (graph_[operand].is_point_value() && needs_earlier_steps_[operand.node]);
    }
    depths_.push_back(
        depth + (node.op == Op::Sample || node.op == Op::Deposit || collects(node.op) || node.op == Op::Repeat
                     ? 1
                     : 0));
    needs_earlier_steps_.push_back(needs);
  }
}

std::optional<Home> RoutinePoints::home_of(NodeId id) const {
  const Node& node = graph_[id];
  if (node.set == kNoSet) return std::nullopt;
  if (node.op == Op::PointIndex) return Home{point_array(first_array_of(node.set))};
  if (node.op == Op::Field) return Home{point_array(routine_.point_arrays[node.payload])};
  if (node.op == Op::Outcome) return Home{point_array(loops_.at(node.inputs[0].node)[node.payload])};
  return node.kind() == OpKind::Points ? std::optional(Home{made_.at(id)}) : std::nullopt;
}

std::vector<PointWork> RoutinePoints::storing(const Stores& stores, Turn turn, const HomeOf& any_home) const {
  std::vector<PointWork> tasks;
  for (const auto& [set, outputs] : stores) {
    PointWork& work = tasks.emplace_back(PointWork{.turn = turn, .set = set});
    BodyBuilder builder(graph_, any_home);
    for (const auto& [value, to] : outputs) work.outputs.push_back({builder.add(value), to});
    work.body = builder.take();
  }
  return tasks;
}

PointWork RoutinePoints::locating(NodeId locate, const HomeOf& any_home) const {
  const Node& node = graph_[locate];
  Stores cells;
  for (int axis = 0; axis < kMaxAxes; ++axis)
    cells[node.set].emplace_back(node.inputs[axis], point_array(first_array_of(node.set) + 1 + axis));
  const bool rests = resting_.contains(node.set);
  PointWork work = storing(cells, rests ? Turn::Ahead : Turn::Alone, any_home)[0];
  work.kind = PointWork::Kind::Locate;
  work.rests = rests;
  return work;
}

void RoutinePoints::add_operand(PointWork& work, BodyBuilder& builder, const Value& value) {
  work.operands.push_back(arrays_.take(PointArrays::Kind::Scratch, work.set, graph_[value].type));
  work.outputs.push_back({builder.add(value), point_array(work.operands.back())});
}

PointWork RoutinePoints::through_spot(const std::vector<NodeId>& nodes, const HomeOf& any_home) {
  const Node& first = graph_[nodes[0]];
  const Node& spot = graph_[first.inputs[1]];
  const bool deposits = first.op == Op::Deposit;
  PointWork work{.kind = deposits ? PointWork::Kind::Deposit : PointWork::Kind::Sample,
                 .set = spot.set,
                 .rests = resting_.contains(spot.set),
                 .spot = first.inputs[1].node,
                 .sparse = deposits ? arrays_.add_sparse_rows() : 0};
  if (work.rests && !deposits && samples_join_passes_) work.turn = Turn::InPass;
  if (work.rests && deposits &&
      std::ranges::none_of(nodes, [&](NodeId id) { return needs_earlier_steps_[id]; }))
    work.turn = Turn::Ahead;
  BodyBuilder builder(graph_, any_home);
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    work.cell[axis] = builder.add(graph_[spot.inputs[0]].inputs[axis]);
    work.offset[axis] = builder.add(spot.inputs[1 + axis]);
    if (!deposits) continue;
    work.outputs.push_back({work.cell[axis], point_array(first_array_of(work.set) + 1 + axis)});
    work.outputs.push_back({work.offset[axis], point_array(first_array_of(work.set) + 1 + kMaxAxes + axis)});
  }
  BodyBuilder taps(graph_, any_home);
  for (const NodeId id : nodes) {
    // The steps of a time block each need their own.
    const int array = arrays_.take(deposits ? PointArrays::Kind::Density : PointArrays::Kind::Temporary,
                                   work.set, first.type, work.turn != Turn::Alone);
    made_[id] = deposits ? Location{Storage::Profile, array, work.sparse, kAllAxes} : point_array(array);
    if (deposits) {
      add_operand(work, builder, graph_[id].inputs[0]);
      work.densities.push_back(array);
    } else {
      work.samples.push_back({taps.add(graph_[id].inputs[0]), made_[id]});
    }
  }
  work.body = builder.take();
  work.taps = taps.take();
  return work;
}

PointWork RoutinePoints::reducing(NodeId id, const HomeOf& any_home) {
  using enum runtime::PointWorkInfo::Kind;
  const Node& node = graph_[id];
  PointWork work{.kind = node.op == Op::PointSums  ? Sum
                         : node.op == Op::PointMin ? Least
                                                   : Greatest,
                 .set = node.set,
                 .profile = any_home(id)->location.index};
  BodyBuilder builder(graph_, any_home);
  for (const Value& operand : node.operands()) add_operand(work, builder, operand);
  work.body = builder.take();
  return work;
}

std::vector<PointWork> RoutinePoints::entering(NodeId repeat, const HomeOf& any_home) const {
  Stores stores;
  for (auto array = loops_.at(repeat).begin(); const Value& argument : arguments_of(graph_, graph_[repeat])) {
    if (*array >= 0) stores[arrays_.set_of(*array)].emplace_back(argument, point_array(*array));
    ++array;
  }
  return storing(stores, Turn::Alone, any_home);
}

std::vector<PointWork> RoutinePoints::tasks_for(const std::vector<NodeId>& nodes, const HomeOf& any_home) {
  // Loops come last, since they run after all of these.
  std::map<std::tuple<bool, int, NodeId, NodeId, Op>, std::vector<NodeId>> groups;
  for (const NodeId id : nodes) {
    const Node& node = graph_[id];
    const NodeId spot = node.kind() == OpKind::Points ? node.inputs[1].node : id;
    const NodeId locate = node.kind() == OpKind::Points ? graph_[spot].inputs[0].node : -1;
    groups[{node.op == Op::Repeat, depths_[id], locate, spot, node.op}].push_back(id);
  }
  std::vector<PointWork> tasks;
  for (const auto& [key, group] : groups) {
    const auto [is_loop, depth, locate, spot, op] = key;
    if (is_loop) {
      std::ranges::move(entering(group[0], any_home), std::back_inserter(tasks));
      std::erase_if(located_, [&](const auto& each) { return !resting_.contains(each.first); });
      continue;
    }
    if (locate >= 0 && std::exchange(located_[graph_[locate].set], locate) != locate)
      tasks.push_back(locating(locate, any_home));
    tasks.push_back(locate >= 0 ? through_spot(group, any_home) : reducing(group[0], any_home));
    arrays_.release(PointArrays::Kind::Scratch);
  }
  return tasks;
}

std::vector<PointWork> RoutinePoints::writes(const HomeOf& any_home) const {
  Stores stores;
  for (const Value& check : routine_.block.checks) {
    const Value& holds = graph_[check].inputs[0];
    if (graph_[holds].is_point_value())
      stores[graph_[holds].set].emplace_back(holds, Location{Storage::Check, check.node});
  }
  for (const Write& write : routine_.block.writes) {
    if (const SetId set = routine_.components[write.component].set; set != kNoSet)
      stores[set].emplace_back(write.value, point_array(routine_.point_arrays[write.component]));
  }
  return storing(stores, Turn::Last, any_home);
}

}  // namespace paraiso::vvm
