#include <algorithm>
#include <limits>

#include "vvm/graph/demand.hpp"
#include "vvm/graph/loops.hpp"
#include "vvm/schedule/kernels/row_loops.hpp"

namespace paraiso::vvm {
namespace {

// Storing a value and loading it again costs about as much as this many additions.
constexpr int kStoreCost = 24;
constexpr int kLoadCost = 8;

bool is_grid_pointwise(const Node& node) { return !node.uniform && node.kind() == OpKind::Pointwise; }

/// Works in phases. Each has its uniform loops, its uniforms, its fills and then one kernel, and everything
/// is done in the first phase that has its operands.
class Cutter {
 public:
  Cutter(const Routine& routine, const Plan& plan, int axes, const LoopScheduler& schedule_loop)
      : components_(routine.components),
        block_(routine.block),
        graph_(block_.graph),
        plan_(plan),
        axes_(axes),
        schedule_loop_(schedule_loop),
        demands_(demanded_boxes(block_)),
        rarity_(block_, plan.skip),
        ready_(graph_.size()) {
    for (const Component& component : components_)
      draft_.final_arrays.push_back(draft_.add_array(component.type));
  }

  Draft cut() {
    const std::vector<bool> can_wait = find_rare_counts(block_, components_, rarity_);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (demands_[id] && !can_wait[id]) place(id);
    }
    for (const Write& write : block_.writes) {
      if (components_[write.component].uniform) continue;
      draft_.final_arrays[write.component] = array_for(write.value, write.extra).array;
    }
    int last = 0;
    for (const auto& [number, phase] : phases_) last = phase.roots.empty() ? last : number;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!demands_[id] || !can_wait[id]) continue;
      ready_[id] = last;
      place(id);
    }
    share_between_kernels();
    for (auto& [number, phase] : phases_) {
      for (Repeat& repeat : phase.repeats) draft_.tasks.emplace_back(std::move(repeat));
      if (!phase.uniforms.empty()) draft_.tasks.emplace_back(make_evaluation(phase.uniforms));
      for (const NodeId bound : phase.bounds) draft_.tasks.emplace_back(make_fill(bound));
      if (!phase.roots.empty()) add_kernels(phase);
    }
    return std::move(draft_);
  }

 private:
  struct Phase {
    std::vector<Repeat> repeats;
    std::set<NodeId> uniforms;
    std::vector<NodeId> bounds;
    std::vector<KernelRoot> roots;
    std::vector<Offset> root_extras;
    std::map<NodeId, Home> stored_earlier;
  };
  struct Stored {
    ArrayId array = 0;
    int ready = 0;
  };
  using StoredKey = std::pair<Value, Offset>;  // the value and its extra entries
  struct Reading {
    Box box;
    bool is_rare = true;
  };
  using Readers = std::map<int, Reading>;  // by phase

  void add_root(int number, const Value& value, const Offset& extra, const Location& to) {
    phases_[number].roots.push_back({value, to});
    phases_[number].root_extras.push_back(extra);
  }

  Stored store(int number, const Value& value, const Offset& extra) {
    const auto [entry, added] = stored_.try_emplace({value, extra});
    if (added) {
      entry->second = {draft_.add_array(graph_[value].type), number + 1};
      add_root(number, value, extra, {Storage::Array, entry->second.array});
    }
    return entry->second;
  }

  /// An array that holds the value inside the grid: its own if it has one that fits.
  Stored array_for(const Value& value, const Offset& extra) {
    const Node& node = graph_[value];
    const bool is_field = node.op == Op::Field && !node.uniform;
    if ((is_field || node.kind() == OpKind::Bound || (node.op == Op::Outcome && !node.uniform)) &&
        value.offset == Offset{} && extra == (is_field ? components_[node.payload].extra : node.extra)) {
      return {arrays_.at(value.node), ready_[value.node]};
    }
    return store(ready_[value.node], value, extra);
  }

  /// The loop changes its arrays and their ghosts, so each is a fresh one that nothing else reads.
  void place_repeat(NodeId id) {
    const int number = ready_[id]++;
    const std::vector<Value> arguments = arguments_of(graph_, graph_[id]);
    std::vector<Type> types;
    Repeat repeat{.node = id, .body = {schedule_loop_(graph_[id], types)}};
    for (std::size_t array = 0; array < types.size(); ++array) {
      const Component* component = array < arguments.size() ? &repeat.body[0].components[array] : nullptr;
      const bool is_unused = component != nullptr && component->uniform;
      repeat.arrays.push_back(is_unused ? kNoArray : draft_.add_array(types[array]));
      if (component != nullptr && !is_unused)
        add_root(number, arguments[array], component->extra, {Storage::Array, repeat.arrays.back()});
    }
    phases_[number + 1].repeats.push_back(std::move(repeat));
  }

  void place_whole(NodeId id) {
    const Node& node = graph_[id];
    const Value operand = node.inputs[0];
    if (node.op == Op::Source) {
      const Stored source = array_for(operand, node.extra);
      arrays_[id] = source.array;
      // Uniforms come before the fills of their phase.
      ready_[id] =
          source.ready + (graph_[operand].kind() == OpKind::Bound && source.ready == ready_[id] ? 1 : 0);
    } else if (node.op == Op::Repeat) {
      place_repeat(id);
    } else if (node.op == Op::Check && !graph_[operand].uniform) {
      add_root(ready_[id], operand, node.extra, {Storage::Check, id});
    } else if (node.op == Op::Outcome && !node.uniform) {
      const std::vector<Repeat>& repeats = phases_[ready_[id]].repeats;
      arrays_[id] = std::ranges::find(repeats, operand.node, &Repeat::node)->arrays[node.payload];
    } else if (node.op != Op::Argument) {
      phases_[ready_[id]].uniforms.insert(id);
    }
  }

  void place(NodeId id) {
    const Node& node = graph_[id];
    int& ready = ready_[id];
    for (const Value& operand : node.operands()) ready = std::max(ready, ready_[operand.node]);
    if (node.kind() == OpKind::Reduction) {
      add_root(ready++, node.inputs[0], node.extra, {Storage::Reduction, id});
    } else if (node.kind() == OpKind::Whole) {
      place_whole(id);
    } else if (node.uniform) {
      if (node.scope == 0 && node.op != Op::Table && node.op != Op::Constant)
        phases_[ready].uniforms.insert(id);
    } else if (node.op == Op::Field) {
      arrays_[id] = static_cast<ArrayId>(node.payload);
    } else if (node.kind() == OpKind::Bound || node.kind() == OpKind::RuleRead) {
      const Stored source = array_for(node.inputs[0], node.extra);
      ready = std::max(ready, source.ready);
      arrays_[id] = node.kind() == OpKind::Bound ? draft_.add_array(node.type) : source.array;
      if (node.kind() == OpKind::RuleRead) return;
      draft_.fill_sources[arrays_[id]] = source.array;
      phases_[ready].bounds.push_back(id);
    }
  }

  /// What it costs to compute each node from arrays, up to the point where storing it is cheaper.
  [[nodiscard]] std::vector<int> recomputation_costs() const {
    std::vector<int> costs(graph_.size());
    std::vector<bool> of_results(
        graph_.size());  // made of values that are stored anyway, and of nothing else
    for (const auto& [key, stored] : stored_)
      of_results[key.first.node] = is_grid_pointwise(graph_[key.first]);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (arrays_.contains(id)) costs[id] = kLoadCost;
      if (!is_grid_pointwise(node) || of_results[id]) continue;
      of_results[id] = std::ranges::all_of(
          node.operands(), [&](const Value& each) { return graph_[each].uniform || of_results[each.node]; });
      // Such operands mostly share their work, as the velocities share one reciprocal.
      for (const Value& operand : node.operands())
        costs[id] =
            of_results[id] ? std::max(costs[id], costs[operand.node]) : costs[id] + costs[operand.node];
      costs[id] = std::min(costs[id] + info(node.op).cost, kStoreCost + 1);
    }
    return costs;
  }

  /// Lets the kernels that can load node `id` do so, and removes them from its readers.
  void load_where_stored(NodeId id, Readers& readers) {
    for (auto entry = stored_.lower_bound({{id, kFarBelow}, {}});
         entry != stored_.end() && entry->first.first.node == id; ++entry) {
      const Offset origin = entry->first.first.offset;
      const Box held{origin, origin + entry->first.second};
      std::erase_if(readers, [&](const auto& reader) {
        if (reader.first < entry->second.ready || !held.contains(reader.second.box)) return false;
        phases_[reader.first].stored_earlier.emplace(id, Home{{Storage::Array, entry->second.array}, origin});
        return true;
      });
    }
  }

  /// Nothing is stored for a rare branch, nor by one.
  void store_for_later(NodeId id, Readers& readers, bool is_early) {
    Readers common = readers;
    std::erase_if(common, [](const auto& reader) { return reader.second.is_rare; });
    if (is_early && !common.empty()) common.insert({ready_[id], common.rbegin()->second});
    if (common.size() < 2) return;
    const auto [first, first_reading] = *common.begin();
    const Box last_box = common.rbegin()->second.box;
    const Offset extra = last_box.high - last_box.low;
    // A value that a later kernel shifts would need ghosts of its own, so that kernel recomputes it.
    if (!first_reading.box.contains(last_box) || greatest(extra, kOneEach) != kOneEach) return;
    store(first, {id, last_box.low}, extra);
    Reading& own = readers.try_emplace(first, first_reading).first->second;
    own = {own.box.joined(last_box), false};
    load_where_stored(id, readers);
  }

  [[nodiscard]] Timing timing(const std::vector<int>& costs) const {
    Timing timing{ready_};
    for (const auto& [number, phase] : phases_) {
      for (const KernelRoot& root : phase.roots) timing.roots.emplace_back(root.value.node, number);
    }
    for (const int cost : costs) timing.is_costly.push_back(cost > kStoreCost);
    return timing;
  }

  void share_between_kernels() {
    std::vector<Readers> readers(graph_.size());
    const auto note = [&](const Value& value, int number, const Reading& reading) {
      if (!is_grid_pointwise(graph_[value])) return;
      const Box box = reading.box.shifted(value.offset);
      Reading& all = readers[value.node].try_emplace(number, Reading{box}).first->second;
      all = {all.box.joined(box), all.is_rare && reading.is_rare};
    };
    for (const auto& [number, phase] : phases_) {
      for (std::size_t root = 0; root < phase.roots.size(); ++root) {
        note(phase.roots[root].value, number, {{{}, phase.root_extras[root]}, false});
      }
    }
    const std::vector<int> costs = recomputation_costs();
    const std::vector<bool> is_early = find_early_values(graph_, rarity_, timing(costs));
    for (NodeId id = graph_.size() - 1; id >= 0; --id) {
      Readers own = std::move(readers[id]);
      load_where_stored(id, own);
      if (costs[id] > kStoreCost && graph_[id].is_storable()) store_for_later(id, own, is_early[id]);
      for (int slot = 0; slot < std::ssize(graph_[id].operands()); ++slot) {
        for (const auto& [number, reading] : own)
          note(graph_[id].inputs[slot], number, {reading.box, reading.is_rare || rarity_.is_rare(id, slot)});
      }
    }
  }

  [[nodiscard]] std::optional<Home> own_array(NodeId id) const {
    const auto found = arrays_.find(id);
    return found == arrays_.end() ? std::nullopt : std::optional(Home{{Storage::Array, found->second}, {}});
  }

  [[nodiscard]] Evaluate make_evaluation(const std::set<NodeId>& uniforms) const {
    BodyBuilder builder(
        graph_, [&](NodeId id) { return own_array(id); }, uniforms);
    for (const NodeId id : uniforms) builder.add({id});
    return {builder.take()};
  }

  [[nodiscard]] Fill make_fill(NodeId bound) const {
    const Node& node = graph_[bound];
    Fill fill{.bound = bound, .array = arrays_.at(bound), .box = demands_[bound].value_or(Box{})};
    const int extra = node.extra[node.axis];
    fill.depth =
        node.op == Op::Wall ? 1 : std::max(extra - fill.box.low[node.axis], fill.box.high[node.axis]);
    fill.timeless = is_timeless(graph_, bound);
    for (int slot = 1; slot < info(node.op).arity; ++slot) {
      if (!operand_box(node, slot, fill.box)) continue;
      BodyBuilder builder(graph_, [&](NodeId id) { return own_array(id); });
      fill.rules[slot - 1] = builder.add(node.inputs[slot]);
      fill.rule_bodies[slot - 1] = builder.take();
      for (const Instruction& read : fill.rule_bodies[slot - 1]) {
        if (graph_[read.node].op == Op::Inner)
          fill.depth = std::max(fill.depth, static_cast<int>(graph_[read.node].payload) + 1);
      }
    }
    return fill;
  }

  void add_kernels(const Phase& phase) {
    const HomeOf array_of = [&](NodeId id) {
      const auto found = phase.stored_earlier.find(id);
      return found == phase.stored_earlier.end() ? own_array(id) : std::optional(found->second);
    };
    Offset extra;
    for (const Offset& each : phase.root_extras) extra = greatest(extra, each);
    add_stage_kernels(graph_, {phase.roots, extra, array_of, &rarity_}, plan_, axes_, draft_);
  }

  static constexpr Offset kOneEach = {{1, 1, 1}};
  static constexpr Offset kFarBelow = {{std::numeric_limits<int>::min(), 0, 0}};

  Components components_;
  const Block& block_;
  const Graph& graph_;
  const Plan& plan_;
  int axes_;
  const LoopScheduler& schedule_loop_;
  const Demands demands_;
  const Rarity rarity_;
  std::vector<int> ready_;  ///< The first phase whose kernel can use each node.
  /// Of fields, bounds and outcomes, and what sources and rule reads see.
  std::map<NodeId, ArrayId> arrays_;
  std::map<StoredKey, Stored> stored_;
  std::map<int, Phase> phases_;
  Draft draft_;
};

}  // namespace

Draft cut_into_tasks(const Routine& routine, const Plan& plan, int axes, const LoopScheduler& schedule_loop) {
  return Cutter(routine, plan, axes, schedule_loop).cut();
}

}  // namespace paraiso::vvm
