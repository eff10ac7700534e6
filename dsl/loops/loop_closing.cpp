// From one expanded pass of a `while` to a loop of the graph.
#include <numeric>
#include <utility>

#include "dsl/loops/guards.hpp"
#include "dsl/loops/while_loop.hpp"
#include "dsl/program/parts.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

bool is_uniform(const Guard& guard) { return guard.test.kind != Kind::Grid; }

class Closer {
 public:
  Closer(Scope& scope, ExpandedLoop loop)
      : scope_(scope),
        expansion_(scope.expansion),
        graph_(expansion_.graph),
        arithmetic_(expansion_.arithmetic),
        loop_(std::move(loop)),
        site_(expansion_.control.add_site(loop_.span, "", true)) {
    expansion_.control.sites[site_].set = set_at(loop_.variables[0].variable.place);
  }

  std::vector<Number> close() {
    std::erase_if(loop_.obligations, [&](const Obligation& each) {
      const vvm::Levels scope = graph_[each.holds.node].scope | (each.shown ? graph_[*each.shown].scope : 0);
      const bool is_invariant = (scope >> loop_.level & 1) == 0;
      if (is_invariant && !each.if_unused) expansion_.control.obligations.push_back(each);
      return is_invariant || each.if_unused;
    });
    const bool shows =
        std::ranges::any_of(loop_.obligations, [](const Obligation& each) { return each.shown.has_value(); });
    if (shows && loop_.traits.per_cell)
      throw Fault(loop_.span, "a loop with a grid condition cannot hold an 'assert' that shows a value");
    std::optional<std::vector<Number>> results = loop_.traits.shifts || shows ? std::nullopt : in_each_cell();
    if (!results && (loop_.traits.per_cell || scope_.world.rule)) {
      throw Fault(loop_.span,
                  std::string(scope_.world.rule ? "a boundary rule" : "a loop with a grid condition") +
                      " cannot hold a loop that shifts, reduces or looks up what it assigns");
    }
    if (!results) results = on_whole_grid();
    const Number ended = arithmetic_.apply(Op::Not, {results->front()});
    if (!scope_.world.rule && stays_inside(ended))
      expansion_.control.obligations.push_back({ended, site_, true});
    return *results;
  }

 private:
  [[nodiscard]] vvm::Offset extra_of(const Number& number) const {
    return expansion_.grid.extra(number.place.value_or(kCells));
  }

  [[nodiscard]] bool stays_inside(const Number& number) const {
    try {
      check_reach(expansion_, number, extra_of(number));
    } catch (const Fault&) {
      return false;
    }
    return true;
  }

  /// Whether a uniform loop is to start: work for the whole grid is done if its guards hold anywhere.
  Number starts_anywhere() {
    const auto is_reducible = [&](const Guard& guard) {
      const std::vector<OpenLoop>& loops = expansion_.control.loops;
      for (std::size_t level = 0; level < loops.size(); ++level) {
        if (loops[level].per_cell && (graph_[guard.test.node].scope >> level & 1) != 0) return false;
      }
      return is_uniform(guard) || (!scope_.world.rule && stays_inside(guard.test));
    };
    const Number starts = with_guards(expansion_, loop_.variables[0].first, is_reducible);
    if (starts.kind != Kind::Grid) return starts;
    const vvm::Value most =
        graph_.reduce(Op::GridMax, graph_.convert(starts.node, vvm::Type::Int32), extra_of(starts));
    return arithmetic_.number(graph_.apply(Op::NotEqual, {most, graph_.integer(0)}), Kind::Uniform);
  }

  LoopVariable new_flag(std::size_t position, const Number& like) {
    Number flag = arithmetic_.widened(arithmetic_.boolean(true), Sort::Bool, like);
    const Number first = flag;
    flag.node = vvm::variable(graph_, loop_.level, static_cast<int>(position), vvm::Type::Bool,
                              like.kind != Kind::Grid, {}, set_at(like.place));
    return {flag, first, flag};
  }

  /// Gives each assertion a variable that says whether it has held so far. A failure ends the loop if it can.
  std::vector<LoopVariable> with_assertions() {
    std::vector<LoopVariable> variables = loop_.variables;
    for (const Obligation& each : loop_.obligations) {
      LoopVariable held =
          new_flag(variables.size(), loop_.traits.per_cell ? variables[0].variable : each.holds);
      held.next = arithmetic_.apply(Op::And, {held.variable, each.holds});
      if (held.next.kind == variables[0].next.kind)
        variables[0].next = arithmetic_.apply(Op::And, {variables[0].next, held.next});
      variables.push_back(held);
    }
    return variables;
  }

  /// Closes a loop of the chosen variables, and fills in the results of those of this kind.
  void close_cell_loop(const std::vector<LoopVariable>& variables, const std::vector<std::size_t>& chosen,
                       Kind kind, Reach reach, std::vector<Number>& results) {
    std::vector<vvm::Carried> carried;
    for (const std::size_t k : chosen) {
      carried.push_back({variables[k].variable.node, variables[k].first.node, variables[k].next.node});
      reach.join(variables[k].first.reach);
      reach.join(variables[k].next.reach);
    }
    reach.unplaced &= ~(1U << loop_.level);
    const std::vector<vvm::Value> last = vvm::close_cell_loop(graph_, carried, site_);
    for (std::size_t position = 0; position < chosen.size(); ++position) {
      const Number& variable = variables[chosen[position]].variable;
      if (variable.kind == kind && chosen[position] < results.size())
        results[chosen[position]] = {last[position], variable.sort, kind, variable.place,
                                     kind == Kind::Grid ? reach : Reach{}};
    }
  }

  /// Without shifts, variables at different places cannot meet. So each place gets a loop of its own, with
  /// a copy of the uniform variables, and one more loop gives the last values of those.
  void close_by_place(std::vector<LoopVariable> variables, std::vector<Number>& results) {
    std::vector<std::size_t> uniforms;
    std::map<std::optional<Place>, std::vector<std::size_t>> by_place;
    for (std::size_t k = 0; k < variables.size(); ++k)
      (variables[k].variable.kind == Kind::Grid ? by_place[variables[k].variable.place] : uniforms)
          .push_back(k);
    variables[0].first = starts_anywhere();
    close_cell_loop(variables, uniforms, Kind::Uniform, {}, results);

    variables[0].first = with_guards(expansion_, loop_.variables[0].first, is_uniform);
    for (auto& [place, chosen] : by_place) {
      chosen.insert(chosen.begin(), uniforms.begin(), uniforms.end());
      const Number like{.kind = Kind::Grid, .place = place};
      const Number starts = arithmetic_.widened(variables[0].first, Sort::Bool, like);
      const Number guarded = with_guards(expansion_, starts, [&](const Guard& guard) {
        return !is_uniform(guard) && (like.place || !guard.test.place);
      });
      if (guarded.node != starts.node) {
        chosen.insert(chosen.begin(), variables.size());
        variables.push_back({new_flag(variables.size(), like).variable, guarded, variables[0].next});
      }
      close_cell_loop(variables, chosen, Kind::Grid, {.carried = true}, results);
    }
  }

  /// Nothing if a pass needs whole-grid work.
  std::optional<std::vector<Number>> in_each_cell() {
    std::vector<LoopVariable> variables = with_assertions();
    std::vector<vvm::Value> next_values;
    for (const LoopVariable& each : variables) next_values.push_back(each.next.node);
    const auto unbounded = vvm::without_bounds(graph_, next_values, loop_.level, loop_.traits.per_cell);
    if (!unbounded) return std::nullopt;
    for (std::size_t k = 0; k < variables.size(); ++k) variables[k].next.node = unbounded->values[k];

    std::vector<Number> results(variables.size());
    if (loop_.traits.per_cell) {
      variables[0].first = with_guards(expansion_, variables[0].first, [&](const Guard& guard) {
        return variables[0].first.place || !guard.test.place;
      });
      std::vector<std::size_t> all(variables.size());
      std::iota(all.begin(), all.end(), 0);
      Reach reach = loop_.traits.reach;
      reach.carried = reach.carried || unbounded->lost_ghosts;
      close_cell_loop(variables, all, Kind::Grid, reach, results);
    } else {
      close_by_place(variables, results);
    }
    for (std::size_t k = 0; k < loop_.obligations.size(); ++k) {
      const Number& held = results[loop_.variables.size() + k];
      check_reach(expansion_, held, extra_of(held));
      expansion_.control.obligations.push_back({held, loop_.obligations[k].site});
    }
    return results;
  }

  std::vector<Number> on_whole_grid() {
    loop_.variables[0].first = starts_anywhere();
    std::vector<vvm::Carried> carried;
    for (const LoopVariable& each : loop_.variables) {
      check_reach(expansion_, each.first, extra_of(each.variable));
      check_reach(expansion_, each.next, extra_of(each.variable));
      if (each.first.reach.partial || each.next.reach.partial) ++expansion_.control.effects.partial_spreads;
      // What has met no place is at cells from here on, and an outer loop must hear of that.
      carried.push_back({each.variable.node,
                         arithmetic_.placed(each.first, each.variable.place.value_or(kCells)).node,
                         each.next.node});
    }
    std::vector<vvm::Value> checks;
    for (const Obligation& each : loop_.obligations) checks.push_back(check_of(expansion_, each));
    const std::vector<vvm::Component> fields(expansion_.components.begin(), expansion_.components.end());
    const std::vector<vvm::Value> last =
        vvm::close_grid_loop(graph_, fields, carried, checks, site_, expansion_.control.bodies);
    expansion_.budget.spend(graph_.size() / kNodesPerStep);

    std::vector<Number> results;
    for (const LoopVariable& each : loop_.variables) {
      Number& result =
          results.emplace_back(Number{last[results.size()], each.variable.sort, each.variable.kind});
      if (result.kind != Kind::Grid) continue;
      result.place = each.variable.place.value_or(kCells);
      result.reach.carried = true;
    }
    return results;
  }

  /// Moving a body into its block takes a look at every node.
  static constexpr int kNodesPerStep = 8;

  Scope& scope_;
  Expansion& expansion_;
  vvm::Graph& graph_;
  Arithmetic& arithmetic_;
  ExpandedLoop loop_;
  int site_;
};

}  // namespace

std::vector<Number> close_loop(Scope& scope, ExpandedLoop loop) {
  return Closer(scope, std::move(loop)).close();
}

}  // namespace paraiso::dsl
