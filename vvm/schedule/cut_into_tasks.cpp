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

/// Works in phases. Each has its tasks that stand alone, its uniforms and profiles, its fills, its work on
/// points and then one kernel, and everything is done in the first phase that has its operands.
class Cutter {
 public:
  Cutter(const Routine& routine, const Plan& plan, int axes, RoutineProfiles profiles, RoutinePoints points,
         const InnerSchedulers& inner)
      : components_(routine.components),
        block_(routine.block),
        graph_(block_.graph),
        plan_(plan),
        axes_(axes),
        profiles_(std::move(profiles)),
        points_(std::move(points)),
        inner_(inner),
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
      if (!components_[write.component].has_array()) continue;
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
    const HomeOf homes = [&](NodeId id) { return own_home(id); };
    for (auto& [number, phase] : phases_) {
      std::ranges::move(phase.alone, std::back_inserter(draft_.tasks));
      if (!phase.uniforms.empty()) draft_.tasks.emplace_back(make_evaluation(phase.uniforms));
      std::ranges::move(profiles_.tasks_for(phase.profiles), std::back_inserter(draft_.tasks));
      for (const NodeId bound : phase.bounds) draft_.tasks.emplace_back(make_fill(bound));
      std::ranges::move(points_.tasks_for(phase.points, homes), std::back_inserter(draft_.tasks));
      if (!phase.roots.empty()) add_kernels(phase);
    }
    std::ranges::move(points_.writes(homes), std::back_inserter(draft_.tasks));
    draft_.profile_writes = profiles_.writes();
    return std::move(draft_);
  }

 private:
  struct Phase {
    std::vector<Task> alone;
    std::set<NodeId> uniforms;
    std::vector<NodeId> profiles;
    std::vector<NodeId> bounds;
    std::vector<NodeId> points;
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

  [[nodiscard]] bool is_computed(NodeId id) const {
    return !graph_[id].uniform && graph_[id].kind() == OpKind::Pointwise && !profiles_.is_tabulated(id);
  }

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
    const bool is_field = node.is_grid_field();
    if ((is_field || node.kind() == OpKind::Bound || (node.kind() == OpKind::Whole && !node.uniform)) &&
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
    Repeat repeat{.node = id, .body = {inner_.loop(graph_[id], types)}};
    for (std::size_t array = 0; array < types.size(); ++array) {
      const Component* component = array < arguments.size() ? &repeat.body[0].components[array] : nullptr;
      const bool is_unused = component != nullptr && !component->has_array();
      repeat.arrays.push_back(is_unused ? kNoArray : draft_.add_array(types[array]));
      if (component != nullptr && !is_unused)
        add_root(graph_[arguments[array]].uniform ? number : ready_[arguments[array].node], arguments[array],
                 component->extra, {Storage::Array, repeat.arrays.back()});
    }
    outcomes_[id] = repeat.arrays;
    points_.add_loop(repeat);
    phases_[number].points.push_back(id);
    phases_[number + 1].alone.emplace_back(std::move(repeat));
  }

  /// An array for an operand of a node whose task opens a phase. It puts the node off until that is ready.
  ArrayId whole_operand(NodeId id, const Value& operand) {
    const Stored source = array_for(operand, graph_[id].extra);
    const bool is_filled_then =
        graph_[operand].kind() == OpKind::Bound && source.ready == ready_[operand.node];
    ready_[id] = std::max(ready_[id], source.ready + (is_filled_then ? 1 : 0));
    return source.array;
  }

  void place_collect(NodeId id) {
    Collect collect{.node = id, .profile = profiles_.home_of(id)->location.index};
    for (const Value& operand : graph_[id].operands()) collect.arrays.push_back(whole_operand(id, operand));
    phases_[ready_[id]].alone.emplace_back(std::move(collect));
  }

  void place_lines(NodeId id) {
    const Node& node = graph_[id];
    const int number = ready_[id]++;
    Lines lines{.node = id};
    BodyBuilder builder(graph_, [&](NodeId each) { return own_home(each); });
    const auto load = [&](const Value& value) {
      if (!graph_[value].uniform) builder.load(value, whole_operand(id, value));
    };
    if (node.op == Op::Slide) {
      load(node.inputs[1]);
      lines.values = {builder.add(node.inputs[1])};
      lines.slid = whole_operand(id, node.inputs[0]);
      lines.results = {arrays_[id] = draft_.add_array(node.type)};
    } else {
      const std::vector<Carried> variables = variables_of(graph_, {id});
      for (const Carried& each : variables) {
        lines.results.push_back(draft_.add_array(graph_[each.variable].type));
        add_root(number, each.first, node.extra, {Storage::Array, lines.results.back()});
        builder.load(each.variable, lines.results.back());
      }
      std::ranges::for_each(scanned_values(graph_, variables), load);
      for (const Carried& each : variables) lines.values.push_back(builder.add(each.next));
      outcomes_[id] = lines.results;
    }
    lines.body = builder.take();
    phases_[ready_[id]].alone.emplace_back(std::move(lines));
  }

  void place_descent(NodeId id) {
    ++ready_[id];  // after the uniform work that gives its arguments
    Descent descent = inner_.descent(id);
    const std::vector<Value> arguments = arguments_of(graph_, graph_[id]);
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (descent.arguments[k] != kNoArray) descent.arguments[k] = whole_operand(id, arguments[k]);
    }
    for (ArrayId& result : descent.results) result = draft_.add_array(graph_[id].type);
    outcomes_[id] = descent.results;
    phases_[ready_[id]].alone.emplace_back(std::move(descent));
  }

  void place_whole(NodeId id) {
    const Node& node = graph_[id];
    const Value operand = node.inputs[0];
    if (node.is_point_value() || (node.op == Op::Check && graph_[operand].is_point_value())) return;
    if (node.set != kNoSet) {
      phases_[ready_[id]++].points.push_back(id);
    } else if (node.op == Op::Source) {
      arrays_[id] = whole_operand(id, operand);
    } else if (collects(node.op)) {
      place_collect(id);
    } else if (node.op == Op::Scan || node.op == Op::Slide) {
      place_lines(id);
    } else if (node.op == Op::Descend) {
      place_descent(id);
    } else if (node.op == Op::Repeat) {
      place_repeat(id);
    } else if (node.op == Op::Check && !graph_[operand].uniform) {
      add_root(ready_[id], operand, node.extra, {Storage::Check, id});
    } else if (node.op == Op::Outcome && !node.uniform) {
      arrays_[id] = outcomes_.at(operand.node)[node.payload];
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
    } else if (node.op == Op::Sample || node.op == Op::Deposit) {
      phases_[ready].points.push_back(id);
    } else if (node.uniform) {
      if (node.scope == 0 && node.op != Op::Table && node.op != Op::Constant)
        phases_[ready].uniforms.insert(id);
    } else if (profiles_.is_tabulated(id)) {
      phases_[ready].profiles.push_back(id);
    } else if (node.is_grid_field()) {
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
    for (const auto& [key, stored] : stored_) of_results[key.first.node] = is_computed(key.first.node);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (arrays_.contains(id)) costs[id] = kLoadCost;
      if (!is_computed(id) || of_results[id]) continue;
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
      if (!is_computed(value.node)) return;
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

  [[nodiscard]] std::optional<Home> own_home(NodeId id) const {
    if (const auto home = points_.home_of(id)) return home;
    const auto found = arrays_.find(id);
    return found == arrays_.end() ? profiles_.home_of(id)
                                  : std::optional(Home{{Storage::Array, found->second}, {}});
  }

  [[nodiscard]] Evaluate make_evaluation(const std::set<NodeId>& uniforms) const {
    BodyBuilder builder(
        graph_, [&](NodeId id) { return own_home(id); }, uniforms);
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
      BodyBuilder builder(graph_, [&](NodeId id) {
        return arrays_.contains(id) ? own_home(id) : profiles_.home_in_rules(id);
      });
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
      return found == phase.stored_earlier.end() ? own_home(id) : std::optional(found->second);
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
  const RoutineProfiles profiles_;
  RoutinePoints points_;
  const InnerSchedulers& inner_;
  const Demands demands_;
  const Rarity rarity_;
  std::vector<int> ready_;  ///< The first phase whose kernel can use each node.
  /// Of fields, bounds and outcomes, and what sources and rule reads see.
  std::map<NodeId, ArrayId> arrays_;
  std::map<NodeId, std::vector<ArrayId>> outcomes_;  ///< Of each Repeat, Scan and Descend, by variable.
  std::map<StoredKey, Stored> stored_;
  std::map<int, Phase> phases_;
  Draft draft_;
};

}  // namespace

Draft cut_into_tasks(const Routine& routine, const Plan& plan, int axes, RoutineProfiles profiles,
                     RoutinePoints points, const InnerSchedulers& inner) {
  return Cutter(routine, plan, axes, std::move(profiles), std::move(points), inner).cut();
}

}  // namespace paraiso::vvm
