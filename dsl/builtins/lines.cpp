// Work along whole lines of the grid: `scan`, `running_sum` and `slide`.
#include <fmt/format.h>

#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/loops/while_loop.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

std::vector<Number> numbers_in(const Value& value) {
  std::vector<Number> numbers;
  for_each_number(value, "", [&](const Number& number, const std::string&) { numbers.push_back(number); });
  return numbers;
}

/// A result like `like`, which an array holds inside the grid alone. If it is a profile it becomes a table.
Number line_result(Expansion& expansion, vvm::Value value, Sort sort, const Number& like,
                   bool repeats_at_walls) {
  vvm::Graph& graph = expansion.graph;
  const GridShape& grid = expansion.grid;
  const vvm::Offset extra = grid.extra(*like.place);
  if (const vvm::AxisSet lacked = like.lacks.variation & like.lacks.place & grid.all_axes(); lacked != 0) {
    const vvm::Value number =
        graph.convert(value, expansion.arithmetic.type(std::max(sort, Sort::Int), Kind::Grid));
    Number profile =
        read_profile(expansion, graph.collect(Op::MaxAlong, number, extra, lacked, grid.periodic_axes()),
                     sort, *like.place, lacked);
    profile.lacks.entries &= like.lacks.entries;
    return profile;
  }
  Number result{value, sort, Kind::Grid, like.place};
  for (int axis = 0; axis < grid.axes; ++axis) {
    if (grid.periodic[axis]) {
      result.node = graph.wrap(result.node, {axis, extra});
    } else if (repeats_at_walls) {
      result.node = repeated_beyond_walls(graph, result.node, {axis, extra});
    } else {
      for (const Wall& wall : walls_of(axis))
        result.reach.unruled[wall.number()] = {wall.is_high() ? -extra[axis] : 0, kSlid};
    }
  }
  return result;
}

/// Where these meet, as a grid value that varies along the axis and has a place on it.
Number line_meeting(const std::vector<Number>& numbers, int axis) {
  Number met = Arithmetic::meeting(numbers);
  refuse_points(met, "scanned or slid");
  if (!met.place)
    met.lacks = {met.kind == Kind::Grid ? met.lacks.variation : vvm::kAllAxes, vvm::kAllAxes, 0};
  const auto others = static_cast<vvm::AxisSet>(vvm::kAllAxes ^ vvm::axis_set(axis));
  const vvm::AxisSet lacked = met.lacks.variation & met.lacks.place & others;
  return {.kind = Kind::Grid,
          .place = met.place.value_or(kCells),
          .lacks = {lacked, lacked, static_cast<vvm::AxisSet>(met.lacks.entries & lacked)}};
}

void prepare_for_line(Scope& scope, const Number& operand, const Number& like, std::string_view verb) {
  if (scope.world.rule) throw Fault({}, fmt::format("a boundary rule cannot {}", verb));
  check_reach(scope.expansion, operand, scope.expansion.grid.extra(*like.place));
  note_spread(scope.expansion, operand, verb);
}

/// Expands the function again and again, until what it carries has its widest shape, sorts and place.
class ScanExpander {
 public:
  using Step = std::function<Value(const Value& before)>;

  ScanExpander(Scope& scope, const Value& first, const Value& entry, int axis)
      : scope_(scope), first_(first), axis_(axis), met_(numbers_in(entry)) {
    if (level_ == vvm::kMaxLevels)
      throw Fault({}, fmt::format("loops and scans nest more than {} deep here", vvm::kMaxLevels));
    for (const Number& number : numbers_in(first)) {
      if (vvm::has_axis(arithmetic_.axes_of(number), axis))
        throw Fault({}, fmt::format("the first value of a scan along {0} cannot vary along {0}",
                                    vvm::kAxisNames[axis]));
      met_.push_back(number);
    }
  }
  ScanExpander(const ScanExpander&) = delete;
  ~ScanExpander() { control_.loops.resize(level_); }

  Value expand(const Step& step, vvm::Side start) {
    while (!expand_pass(step)) expansion_.budget.spend(first_.size());
    const std::optional<Fault> doubt = control_.loops.back().doubt;
    control_.loops.pop_back();
    if (doubt) raise_or_doubt(control_, *doubt);

    const std::vector<Number> firsts = numbers_in(first_);
    std::vector<vvm::Carried> carried;
    for (std::size_t k = 0; k < firsts.size(); ++k)
      carried.push_back(carry(variables_[k], firsts[k], next_[k]));
    // Each assertion becomes a value of its own, which is checked afterwards.
    std::vector<int> sites;
    for (const Obligation& each :
         std::vector(control_.obligations.begin() + owed_, control_.obligations.end())) {
      if (each.if_unused) continue;
      carried.push_back(carry(variable(carried.size(), Sort::Bool), arithmetic_.boolean(true), each.holds));
      sites.push_back(each.site);
    }
    control_.obligations.resize(owed_);
    if (carried.empty()) return first_;
    const std::vector<vvm::Value> outcomes =
        close_scan(expansion_.graph, carried, {axis_, expansion_.grid.extra(*like_.place)}, start);
    for (std::size_t k = 0; k < sites.size(); ++k)
      control_.obligations.push_back(
          {{outcomes[firsts.size() + k], Sort::Bool, Kind::Grid, like_.place}, sites[k]});
    auto outcome = outcomes.begin();
    return with_numbers(first_, "", [&](const Number& first, const std::string&) {
      return line_result(expansion_, *outcome++, first.sort, like_, true);
    });
  }

 private:
  Number variable(std::size_t position, Sort sort) {
    Number number = like_;
    number.sort = sort;
    number.node = vvm::variable(expansion_.graph, level_, static_cast<int>(position),
                                arithmetic_.type(sort, Kind::Grid), false);
    return number;
  }

  vvm::Carried carry(const Number& variable, const Number& first, const Number& next) {
    for (const Number& each : {first, next}) prepare_for_line(scope_, each, like_, "scan");
    return {variable.node, arithmetic_.widened(first, variable.sort, like_).node,
            arithmetic_.widened(next, variable.sort, like_).node};
  }

  /// True if it showed nothing new.
  bool expand_pass(const Step& step) {
    like_ = line_meeting(met_, axis_);
    control_.obligations.resize(owed_);
    control_.loops.resize(level_);
    control_.loops.push_back({.pass = arithmetic_.integer(0), .per_cell = true, .is_scan = true});
    variables_.clear();
    const Control::Context context(control_);
    const Value result = step(with_numbers(first_, "", [&](const Number& first, const std::string&) {
      // Until it has settled, it must not keep the function from meeting values at any place.
      Number carried = variables_.emplace_back(variable(variables_.size(), first.sort));
      if (std::ranges::none_of(met_, [](const Number& each) { return each.place.has_value(); }))
        carried.lacks.place = vvm::kAllAxes;
      return carried;
    }));

    const Value shaped = in_common_shape(arithmetic_, first_, result, 0);
    next_ = numbers_in(in_common_shape(arithmetic_, first_, result, 1));
    auto next = next_.begin();
    const Value widest = with_numbers(shaped, "", [&](const Number& first, const std::string&) {
      return arithmetic_.cast(first, std::max(first.sort, next++->sort));
    });
    met_.insert(met_.end(), next_.begin(), next_.end());
    for (const Obligation& each : std::span(control_.obligations).subspan(owed_)) met_.push_back(each.holds);
    return std::exchange(first_, widest) == widest && line_meeting(met_, axis_) == like_;
  }

  Scope& scope_;
  Expansion& expansion_ = scope_.expansion;
  Control& control_ = expansion_.control;
  Arithmetic& arithmetic_ = expansion_.arithmetic;
  const int level_ = static_cast<int>(control_.loops.size());
  const std::size_t owed_ = control_.obligations.size();
  Value first_;
  int axis_;
  std::vector<Number> met_;
  Number like_;
  std::vector<Number> variables_;
  std::vector<Number> next_;
};

/// `rest` is the axis, and perhaps the direction.
Value scan_with(Scope& scope, const ScanExpander::Step& step, const Value& first, const Value& entry,
                Values rest) {
  const int axis = given_axis(scope, rest[0]);
  const std::int64_t direction = rest.size() > 1 ? known_integer(scope, rest[1], "a direction") : 1;
  if (direction != 1 && direction != -1)
    throw Fault({}, fmt::format("a direction is 1 or -1, but this is {}", direction));
  if (axis >= scope.expansion.grid.axes) return step(first);
  const Budget::Level level(scope.expansion.budget, 8);
  return ScanExpander(scope, first, entry, axis)
      .expand(step, direction == 1 ? vvm::Side::Low : vvm::Side::High);
}

Value scan(Scope& scope, Values arguments) {
  const auto step = [&](const Value& before) {
    return call(scope, arguments[0], {before, arguments[2]}, {});
  };
  return scan_with(scope, step, arguments[1], arguments[2], arguments.subspan(3));
}

Value running_sum(Scope& scope, Values arguments) {
  return each_part(scope, arguments[0], [&](const Number& leaf) {
    const auto step = [&](const Value& before) { return binary(scope, "+", before, leaf); };
    return scan_with(scope, step, scope.arithmetic().integer(0), leaf, arguments.subspan(1)).number();
  });
}

Number slid(Scope& scope, const Number& value, int axis, const Number& by) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  vvm::Graph& graph = expansion.graph;
  if (!vvm::has_axis(arithmetic.axes_of(value), axis)) return value;
  const Number like = line_meeting({value, by}, axis);
  const Number cells =
      by.kind == Kind::Grid ? by : arithmetic.apply(Op::Mod, {by, cell_count(expansion, axis)});
  const vvm::Value amount = arithmetic.widened(cells, Sort::Int, like).node;
  const vvm::Value node = arithmetic.widened(value, value.sort, like).node;
  // Every rank has all of a table, and its lookups wrap.
  if (const vvm::Node read = graph[node]; read.op == Op::Lookup && collects(graph[read.inputs[0]].op) &&
                                          graph[read.inputs[1 + axis]].op == Op::Index &&
                                          by.kind != Kind::Grid) {
    std::array<vvm::Value, vvm::kMaxAxes> indices;
    for (int each = 0; each < vvm::kMaxAxes; ++each)
      indices[each] = graph.shifted(read.inputs[1 + each], node.offset);
    indices[axis] = graph.apply(Op::Add, {indices[axis], amount});
    Number result = value;
    result.node = graph.lookup(read.inputs[0], indices);
    return result;
  }
  for (const Number& each : {value, by}) prepare_for_line(scope, each, like, "slide");
  return line_result(expansion, graph.slide(node, amount, {axis, expansion.grid.extra(*like.place)}),
                     value.sort, like, false);
}

Value slide(Scope& scope, Values arguments) {
  const int axis = given_axis(scope, arguments[1]);
  const Number& by = arguments[2].number();
  const std::string_view name = vvm::kAxisNames[axis];
  if (by.sort != Sort::Int)
    throw Fault({}, "'slide' goes by an int, but this is " + describe(by), "convert it with int(floor(...))");
  if (axis >= scope.expansion.grid.axes) return arguments[0];
  if (!scope.expansion.grid.periodic[axis])
    throw Fault({}, fmt::format("'slide' needs a periodic axis, but {} has walls", name),
                fmt::format("write '{}: periodic' under 'boundary'", name));
  if (vvm::has_axis(scope.arithmetic().axes_of(by), axis))
    throw Fault(
        {}, fmt::format("a line slides as a whole, so the distance along {0} cannot vary along {0}", name));
  return each_part(scope, arguments[0], [&](const Number& leaf) { return slid(scope, leaf, axis, by); });
}

}  // namespace

std::vector<Builtin> line_builtins() {
  return {{"scan", scan, Arity{4, 5}, Builtin::Needs::Run},
          {"running_sum", running_sum, Arity{2, 3}, Builtin::Needs::Run},
          {"slide", slide, Arity{3, 3}, Builtin::Needs::Run}};
}

}  // namespace paraiso::dsl
