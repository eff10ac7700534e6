#include "vvm/schedule/profiles.hpp"

#include <bit>

namespace paraiso::vvm {
namespace {

/// In additions: from here on a load is cheaper. A profile of one axis stays in the first cache.
constexpr int kLeastLineCost = 4;
constexpr int kLeastPlaneCost = 16;

runtime::ProfileInfo plain_profile(Type type, AxisSet axes, const Offset& extra) {
  return {.pool = is_real(type) ? runtime::Pool::Real : runtime::Pool::Int,
          .axes = axes,
          .extra = {extra[0], extra[1], extra[2]}};
}

std::vector<bool> find_timeless(const Graph& graph, Components components, bool is_in_loop) {
  std::vector<bool> is_timeless;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    // What is fixed in a loop may differ from one run of it to the next.
    const bool changes = node.op == Op::Time || node.op == Op::TimeStep || node.op == Op::StepCount ||
                         (node.op == Op::Field && (is_in_loop || !components[node.payload].fixed)) ||
                         (node.kind() != OpKind::Leaf && node.kind() != OpKind::Pointwise);
    is_timeless.push_back(!changes && std::ranges::all_of(node.operands(), [&](const Value& each) {
      return is_timeless[each.node];
    }));
  }
  return is_timeless;
}

}  // namespace

std::vector<runtime::ProfileInfo> profiles_of_fields(Components components) {
  std::vector<runtime::ProfileInfo> profiles;
  for (const Component& each : components) {
    if (each.is_profile()) profiles.push_back(plain_profile(each.type, each.axes, each.extra));
  }
  return profiles;
}

int profile_of_field(Components components, int component) {
  if (!components[component].is_profile()) return -1;
  return static_cast<int>(
      std::count_if(components.begin(), components.begin() + component, std::mem_fn(&Component::is_profile)));
}

RoutineProfiles::RoutineProfiles(const Routine& routine, int axes, bool saves_work,
                                 std::vector<runtime::ProfileInfo>& all)
    : block_(routine.block),
      components_(routine.components),
      axes_(axes),
      all_(all),
      is_timeless_(find_timeless(graph_, components_, routine.first_component > 0)) {
  const std::vector<bool> is_worthwhile = saves_work ? find_worthwhile() : std::vector<bool>(graph_.size());
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& node = graph_[id];
    if (!demands_[id]) continue;
    const bool is_field = node.op == Op::Field && node.is_profile();
    if (collects(node.op)) add_collected(id);
    if (is_field) others_[id] = field_location(static_cast<int>(node.payload));
    // A time block writes a field for all its steps before its kernels run, so each step needs a copy.
    if (is_worthwhile[id] || (is_field && saves_work && !is_timeless_[id])) add_tabulated(id);
  }
}

Location RoutineProfiles::add(const runtime::ProfileInfo& info) {
  all_.push_back(info);
  return {.storage = Storage::Profile,
          .index = static_cast<int>(all_.size()) - 1,
          .axes = static_cast<AxisSet>(info.axes),
          .has_slots = info.has_slots};
}

Location RoutineProfiles::field_location(int component) const {
  return {.storage = Storage::Profile,
          .index = profile_of_field(components_, component),
          .axes = components_[component].axes};
}

void RoutineProfiles::add_collected(NodeId id) {
  const Node& node = graph_[id];
  const Collection collection = Collection::of(node);
  runtime::ProfileInfo info = plain_profile(node.type, first_axes(axes_) & ~collection.along, node.extra);
  info.count = collection.count;
  if (node.op == Op::Histogram || node.set != kNoSet)
    std::tie(info.kind, info.axes) = std::pair(runtime::ProfileInfo::Kind::Bins, 1);
  if (node.op == Op::Layers) {
    info.kind = runtime::ProfileInfo::Kind::Layers;
    info.wall_axis = node.axis;
    info.is_at_high_wall = node.side == Side::High;
  }
  others_[id] = add(info);
}

void RoutineProfiles::add_tabulated(NodeId id) {
  runtime::ProfileInfo info = plain_profile(graph_[id].type, graph_[id].axes, {});
  info.has_slots = !is_timeless_[id];
  tabulated_[id] = add(info);
}

/// The costly profiles that kernels read, but not those that only go into others. An operand with fewer axes
/// costs nothing, since it can be tabulated itself.
std::vector<bool> RoutineProfiles::find_worthwhile() const {
  std::vector<int> costs(graph_.size());
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& node = graph_[id];
    if (!node.is_profile() || node.kind() != OpKind::Pointwise) continue;
    costs[id] =
        node.op == Op::Lookup && collects(graph_[node.inputs[0]].op) ? kLeastPlaneCost : info(node.op).cost;
    for (const Value& operand : node.operands())
      costs[id] = std::min(costs[id] + (graph_[operand].axes == node.axes ? costs[operand.node] : 0),
                           kLeastPlaneCost);
  }

  std::vector<bool> is_read(graph_.size());
  for (const Write& write : block_.writes)
    is_read[write.value.node] = is_read[write.value.node] || components_[write.component].has_array();
  std::vector<bool> is_worthwhile(graph_.size());
  for (NodeId id = graph_.size() - 1; id >= 0; --id) {
    const Node& node = graph_[id];
    const bool reads_arrays = node.kind() != OpKind::Pointwise && demands_[id];
    if (!is_read[id] && !reads_arrays) continue;
    // On a line, a profile is as long as an array, which still beats computing it at each step.
    const bool is_smaller = node.axes != first_axes(axes_);
    const int least = is_smaller && std::has_single_bit(node.axes) ? kLeastLineCost : kLeastPlaneCost;
    is_worthwhile[id] =
        node.scope == 0 && costs[id] >= least && (is_smaller || (axes_ == 1 && is_timeless_[id]));
    if (is_worthwhile[id]) continue;
    for (const Value& operand :
         node.operands().first(node.kind() == OpKind::Bound ? 1 : node.operands().size()))
      is_read[operand.node] = true;
  }
  return is_worthwhile;
}

std::optional<Home> RoutineProfiles::home_of(NodeId id) const {
  for (const auto* locations : {&tabulated_, &others_}) {
    if (const auto found = locations->find(id); found != locations->end()) return Home{found->second};
  }
  return std::nullopt;
}

void RoutineProfiles::build(Tabulate& task, const std::vector<std::pair<Value, Location>>& outputs) const {
  BodyBuilder builder(graph_, [&](NodeId id) {
    return others_.contains(id) ? std::optional(Home{others_.at(id)}) : std::nullopt;
  });
  for (const auto& [value, to] : outputs) task.outputs.push_back({builder.add(value), to});
  task.body = builder.take();
}

std::vector<Tabulate> RoutineProfiles::tasks_for(const std::vector<NodeId>& nodes) const {
  std::map<std::pair<AxisSet, bool>, std::vector<std::pair<Value, Location>>> groups;
  for (const NodeId id : nodes)
    groups[{graph_[id].axes, is_timeless_[id]}].emplace_back(Value{id}, tabulated_.at(id));
  std::vector<Tabulate> tasks;
  for (const auto& [key, outputs] : groups) {
    Tabulate& task = tasks.emplace_back(Tabulate{.axes = key.first, .is_timeless = key.second});
    for (const auto& [value, to] : outputs)
      task.box = task.box.joined(demands_[value.node]->along(task.axes));
    build(task, outputs);
  }
  return tasks;
}

/// A field can read only those with no other axes than its own. So none is overwritten too early if those
/// with more axes come first.
std::vector<Tabulate> RoutineProfiles::writes() const {
  std::vector<Tabulate> tasks;
  for (AxisSet axes = kAllAxes - 1; axes > 0; --axes) {
    Tabulate task{.axes = axes, .writes_fields = true};
    std::vector<std::pair<Value, Location>> outputs;
    for (const Write& write : block_.writes) {
      if (components_[write.component].axes != axes) continue;
      outputs.emplace_back(write.value, field_location(write.component));
      task.box = task.box.joined({{}, write.extra});
    }
    if (!outputs.empty()) build(tasks.emplace_back(task), outputs);
  }
  return tasks;
}

}  // namespace paraiso::vvm
