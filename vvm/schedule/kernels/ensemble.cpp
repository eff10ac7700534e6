#include <algorithm>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

/// Beyond this, a step's loads and stores are a small part of it, and not worth compiling it twice.
constexpr std::size_t kLongestEnsemble = 600;

}  // namespace

std::optional<Kernel> ensemble_kernel(const Routine& step, const Plan& plan) {
  const Graph& graph = step.block.graph;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].kind() == OpKind::Bound || graph[id].kind() == OpKind::Reduction) return std::nullopt;
  }
  if (std::ranges::any_of(
          step.tasks,
          [](const Task& task) { return stands_alone(task) || std::holds_alternative<PointWork>(task); }) ||
      std::ranges::any_of(step.components, &Component::is_profile) || barrier_in(step))
    return std::nullopt;

  BodyBuilder builder(graph, [&](NodeId id) -> std::optional<Home> {
    const Node& node = graph[graph[id].op == Op::Source ? graph[id].inputs[0].node : id];
    if (node.op != Op::Field) return std::nullopt;
    return Home{{Storage::Array, static_cast<ArrayId>(node.payload)}, {}};
  });
  RowLoop row_loop{.name = "steps"};
  std::set<Offset> extras;
  for (const Value& check : step.block.checks) {
    const Node& node = graph[check];
    if (graph[node.inputs[0]].uniform) continue;
    row_loop.outputs.push_back({builder.add(node.inputs[0]), {Storage::Check, check.node}});
    extras.insert(node.extra);
  }
  for (const Write& write : step.block.writes) {
    if (step.components[write.component].uniform) continue;
    row_loop.outputs.push_back({builder.add(write.value), {Storage::Array, write.component}});
    extras.insert(write.extra);
  }
  row_loop.body = builder.take();
  const bool shifts = std::ranges::any_of(row_loop.body, [](const Instruction& load) {
    return load.from.storage == Storage::Array && load.offset != Offset{};
  });
  if (shifts || extras.size() != 1 || row_loop.body.size() > kLongestEnsemble) return std::nullopt;
  skip_branches(graph, Rarity(step.block, plan.skip), row_loop);
  return Kernel{.extra = *extras.begin(),
                .row_loops = {std::move(row_loop)},
                .block = {{static_cast<int>(plan.unroll[0]), 1, 1}},
                .looks_ahead = plan.lookahead > 0,
                .repeats = true};
}

}  // namespace paraiso::vvm
