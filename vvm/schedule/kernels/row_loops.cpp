#include "vvm/schedule/kernels/row_loops.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "vvm/schedule/kernels/groups.hpp"

namespace paraiso::vvm {
namespace {

/// The recipe's name for most of these values, without members and subscripts. Of several, the outermost.
std::string group_name(const Graph& graph, const std::vector<NodeId>& nodes) {
  std::map<std::string, std::pair<int, std::size_t>> scores;
  for (const NodeId id : nodes) {
    const auto labels = graph.labels(id);
    const auto stem_of = [](const std::string& label) { return label.substr(0, label.find_first_of(".[")); };
    for (std::size_t depth = 0; depth < labels.size(); ++depth) {
      const std::string stem = stem_of(labels[depth]);
      // A record that holds the value twice, at different offsets, is not a name for it.
      if (std::count_if(labels.begin(), labels.end(),
                        [&](const std::string& each) { return stem_of(each) == stem; }) > 1)
        continue;
      ++scores[stem].first;
      scores[stem].second += depth;
    }
  }
  const auto best =
      std::max_element(scores.begin(), scores.end(), [](auto& a, auto& b) { return a.second < b.second; });
  return best == scores.end() ? "shared" : best->first;
}

/// The groups in an order in which they can be computed.
std::vector<int> producers_first(const Grouping& grouping) {
  std::vector<int> order(grouping.groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return grouping.groups[a].level > grouping.groups[b].level; });
  return order;
}

std::vector<RowLoop> lay_out(const Graph& graph, const std::vector<KernelRoot>& roots, const HomeOf& array_of,
                             Grouping grouping) {
  std::vector<RowLoop> row_loops;
  std::map<NodeId, Home> windowed;
  for (const int index : producers_first(grouping)) {
    Group& group = grouping.groups[index];
    std::reverse(group.members.begin(), group.members.end());
    RowLoop row_loop{.name = index == 0 ? "update" : group_name(graph, group.members), .box = group.box};
    BodyBuilder builder(graph, [&](NodeId id) {
      const auto found = windowed.find(id);
      return found == windowed.end() ? array_of(id) : std::optional(found->second);
    });
    for (const NodeId id : group.members) {
      const Location row{Storage::Window, static_cast<int>(row_loops.size()),
                         static_cast<int>(row_loop.outputs.size())};
      row_loop.outputs.push_back({builder.add({id, grouping.homes.at(id).offset}), row});
    }
    for (std::size_t row = 0; row < group.members.size(); ++row) {
      const NodeId id = group.members[row];
      windowed.emplace(id, Home{row_loop.outputs[row].to, grouping.homes.at(id).offset});
    }
    if (index == 0) {
      for (const KernelRoot& root : roots) row_loop.outputs.push_back({builder.add(root.value), root.to});
    }
    row_loop.body = builder.take();
    row_loops.push_back(std::move(row_loop));
  }
  return row_loops;
}

RowLoop blocked_stage(const Graph& graph, const KernelGoal& goal, const Offset& block) {
  RowLoop row_loop{.name = "block"};
  BodyBuilder builder(graph, goal.array_of);
  for (int k = 0; k < block[2]; ++k) {
    for (int j = 0; j < block[1]; ++j) {
      const Offset row = {{0, j, k}};
      for (const KernelRoot& root : goal.roots)
        row_loop.outputs.push_back({builder.add(graph.shifted(root.value, row)), root.to, row});
    }
  }
  row_loop.body = builder.take();
  skip_branches(graph, *goal.rarity, row_loop);
  return row_loop;
}

std::vector<int> rare_copies_in(const Graph& graph, const KernelGoal& goal) {
  std::vector<Value> roots;
  for (const KernelRoot& root : goal.roots) roots.push_back(root.value);
  return goal.rarity->rare_copies(roots, [&](NodeId id) { return is_computed_here(graph, goal, id); });
}

Kernel make_kernel(const Graph& graph, const KernelGoal& goal, const std::set<NodeId>& windowed,
                   const Plan& plan, int axes) {
  const Grouping grouping =
      group_nodes_by_work(graph, goal, [&](NodeId id) { return windowed.contains(id); });
  Kernel kernel{.extra = goal.extra,
                .row_loops = lay_out(graph, goal.roots, goal.array_of, grouping),
                .shuffles = plan.shuffle,
                .looks_ahead = plan.lookahead > 0};
  if (!plan.on_gpu()) hoist_into_makers(graph, rare_copies_in(graph, goal), kernel.row_loops);
  if (plan.jam) split_by_reader(kernel.row_loops);
  for (RowLoop& row_loop : kernel.row_loops) skip_branches(graph, *goal.rarity, row_loop);
  lay_out_windows(graph, kernel);
  if (plan.width > 0 && !kernel.windows.empty()) kernel.width = static_cast<int>(plan.width) + goal.extra[0];
  // A window is a ring that moves a row at a time, so only a kernel without any takes several rows at once.
  for (int axis = 0; axis < (kernel.row_loops.size() == 1 ? axes : 1); ++axis)
    kernel.block[axis] = static_cast<int>(plan.unroll[axis]);
  kernel.is_folded = plan.layout == Layout::Folded && kernel.row_loops.size() == 1;
  if (kernel.is_folded) kernel.block[1] = 1;
  if (kernel.is_folded || kernel.block[1] * kernel.block[2] > 1)
    kernel.blocked = blocked_stage(graph, goal, kernel.block);
  return kernel;
}

}  // namespace

void add_stage_kernels(const Graph& graph, const KernelGoal& goal, const Plan& plan, int axes, Draft& draft) {
  const std::vector<int> rare_copies = rare_copies_in(graph, goal);
  const auto is_common = [&](NodeId id) { return rare_copies[id] == 0; };
  // What is cheap depends on which operands are kept, so group once to learn that.
  const std::set<NodeId> cheap = cheap_nodes(graph, group_nodes(graph, goal, is_common));
  const Grouping grouping =
      group_nodes(graph, goal, [&](NodeId id) { return is_common(id) && !cheap.contains(id); });

  std::set<NodeId> windowed;
  std::map<NodeId, Home> stored;
  const HomeOf array_of = [&](NodeId id) { return stored.contains(id) ? stored.at(id) : goal.array_of(id); };
  for (const int index : producers_first(grouping)) {
    const Group& group = grouping.groups[index];
    if (index == 0) continue;
    const std::string name = group_name(graph, group.members);
    draft.groups.insert(name);
    if (plan.placement_of(name) == Placement::Window)
      windowed.insert(group.members.begin(), group.members.end());
    if (plan.placement_of(name) != Placement::Store) continue;

    // Its kernel counts from the low corner of its box.
    KernelGoal own{{}, goal.extra + size_of(group.box), array_of, goal.rarity};
    for (auto id = group.members.rbegin(); id != group.members.rend(); ++id) {
      own.roots.push_back({{*id, grouping.homes.at(*id).offset + group.box.low},
                           {Storage::Array, draft.add_array(graph[*id].type)}});
    }
    Kernel kernel = make_kernel(graph, own, windowed, plan, axes);
    kernel.ends_stage = false;
    kernel.row_loops.back().name = name;
    draft.tasks.emplace_back(std::move(kernel));
    for (const KernelRoot& root : own.roots)
      stored.emplace(root.value.node, Home{root.to, root.value.offset});
  }
  draft.tasks.emplace_back(
      make_kernel(graph, {goal.roots, goal.extra, array_of, goal.rarity}, windowed, plan, axes));
}

}  // namespace paraiso::vvm
