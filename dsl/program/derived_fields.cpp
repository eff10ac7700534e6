#include "dsl/program/derived_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/builtins/builtins.hpp"
#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
bool DerivedFields::Named::is_all_at(Place place) const {
  return std::ranges::all_of(numbers, [&](const Number& number) { return number.place == place; });
}

DerivedFields::Named DerivedFields::of_field(const Field& field, const Span& span) {
  Named named{field.layout, {}, span};
  for_each_number(read_field(observer_, field), "",
                  [&](const Number& number, const std::string&) { named.numbers.push_back(number); });
  return named;
}

void DerivedFields::add_value(const Value& value, const Word& name, std::vector<Named>& found) {
  if (const auto* points = value.as<SetName>()) {
    for (const Field& field : observer_.expansion.fields) {
      if (field.set == points->set) found.push_back(of_field(field, name.span));
    }
    return;
  }
  if (value.is_record()) {
    for (std::size_t k = 0; k < value.items().size(); ++k)
      add_value(value.items()[k], {name.text + "." + value.names()[k], name.span}, found);
    return;
  }
  const Flattened rows = flatten(value, quote(name.text));
  const std::vector<Value>& leaves = rows.leaves;
  const auto is_number = [](const Value& leaf) { return leaf.as<Number>() || leaf.as<Complex>(); };
  if (const auto odd = std::ranges::find_if_not(leaves, is_number); leaves.empty() || odd != leaves.end()) {
    throw Fault({}, fmt::format("{} must be a number or a list of numbers, but holds {}", quote(name.text),
                                describe(leaves.empty() ? value : *odd)));
  }
  observer_.expansion.budget.spend(value.size());
  Named named{{name.text}, {}, name.span};
  named.layout.shape = rows.shape;

  Arithmetic& arithmetic = observer_.arithmetic();
  named.layout.is_complex =
      std::ranges::any_of(leaves, [](const Value& leaf) { return leaf.as<Complex>() != nullptr; });
  if (named.layout.is_complex) named.layout.shape.push_back(2);
  for (const Value& leaf : leaves) {
    for_each_number(named.layout.is_complex ? Value(as_complex(arithmetic, leaf)) : leaf, "",
                    [&](const Number& number, const std::string&) { named.numbers.push_back(number); });
  }
  const Sort sort = std::ranges::max(named.numbers, {}, &Number::sort).sort;
  const Kind kind = std::max(std::ranges::max(named.numbers, {}, &Number::kind).kind, Kind::Uniform);
  vvm::AxisSet dropped = kind == Kind::Grid ? vvm::kAllAxes : 0;
  for (const Number& number : named.numbers)
    dropped &= number.kind == Kind::Grid ? number.lacks.entries : vvm::kAllAxes;
  const vvm::SetId set = set_at(std::ranges::max(named.numbers, {}, &Number::place).place);
  for (Number& number : named.numbers) {
    const Place own = set != vvm::kNoSet ? place_of_set(set) : number.place.value_or(kCells);
    const auto place = kind == Kind::Grid ? std::optional(own) : std::nullopt;
    number = arithmetic.widened(number, sort,
                                {.kind = kind, .place = place, .lacks = Lacking::all_along(dropped)});
    check_reach(observer_.expansion, number, observer_.expansion.grid.extra(place.value_or(kCells)));
  }
  found.push_back(std::move(named));
}

std::vector<DerivedFields::Named> DerivedFields::find(const std::vector<Word>& names) {
  const Expansion& expansion = observer_.expansion;
  std::vector<Named> found;
  for (const Field& field : names.empty() ? std::span(expansion.fields) : std::span<const Field>()) {
    if (field.is_listed()) found.push_back(of_field(field, {}));
  }
  for (const Word& name : names) {
    located(name.span, [&] {
      const Declaration* declaration = expansion.names.find(observer_.file, name);
      if (const std::size_t dot = name.text.find('.'); declaration == nullptr && dot != std::string::npos) {
        const Value whole = look_up(observer_, {name.text.substr(0, dot), name.span});
        return add_value(member_of(observer_, whole, {name.text.substr(dot + 1), name.span}), name, found);
      }
      if (declaration == nullptr || declaration->form != Declaration::Form::Field)
        return add_value(look_up(observer_, name), name, found);
      found.push_back(of_field(field_named(expansion, declaration->label), name.span));
    });
  }
  return found;
}

vvm::Field DerivedFields::store(vvm::Field layout, const std::vector<Number>& numbers,
                                std::string_view suffix) {
  Expansion& expansion = observer_.expansion;
  const auto [first, is_new] =
      first_components_.try_emplace(layout.name + std::string(suffix), program_.components.size());
  if (is_new && std::ssize(program_.components) + std::ssize(numbers) > 2 * kMaxComponents)
    throw Fault({}, fmt::format("with {}, fields and outputs have more than {} components",
                                quote(layout.name), 2 * kMaxComponents));
  layout.components.clear();
  for (const Number& number : numbers) {
    const int component = first->second + static_cast<int>(layout.components.size());
    const Place place = number.place.value_or(kCells);
    const vvm::Offset extra = expansion.grid.extra(place);
    const vvm::AxisSet kept = expansion.grid.all_axes() & ~number.lacks.entries;
    if (is_new) {
      program_.components.push_back(
          {.name = first->first,
           .type = expansion.graph[number.node].type,
           .uniform = number.kind != Kind::Grid,
           .fixed = true,
           .extra = extra,
           .staggered = offset_of(place),
           .derived = true,
           .axes = number.kind != Kind::Grid || kept == expansion.grid.all_axes() ? vvm::kAllAxes : kept,
           .set = set_at(number.place)});
    }
    writes_[component] = {component, expansion.graph.inside(number.node, extra), extra};
    layout.components.push_back(component);
  }
  return layout;
}

DerivedFields::Named DerivedFields::Named::over_grid(const GridShape& grid) const {
  if ((numbers[0].lacks.entries & grid.all_axes()) == 0) return *this;
  Named spread{layout, numbers, span, " over the grid"};
  spread.layout.components.clear();
  for (Number& number : spread.numbers) number.lacks = {};
  return spread;
}

vvm::Field DerivedFields::as_it_is(const Named& value) {
  return value.layout.components.empty() ? store(value.layout, value.numbers, value.suffix) : value.layout;
}

vvm::Field DerivedFields::centred(const Named& value) {
  if (value.is_uniform() || value.is_all_at(kCells)) return as_it_is(value);
  Arithmetic& arithmetic = observer_.arithmetic();
  std::vector<Number> numbers = value.numbers;
  for (Number& number : numbers) {
    number = arithmetic.cast(number, Sort::Real);
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
      if (offset_of(*number.place)[axis] == 0) continue;
      const Number sum = arithmetic.apply(
          vvm::Op::Add, {arithmetic.shift(number, axis, -1), arithmetic.shift(number, axis, 1)});
      number = arithmetic.times(sum, arithmetic.real(0.5));
    }
  }
  return store(value.layout, numbers, value.suffix + " at centres");
}

vvm::Field DerivedFields::coordinates(int axis, bool at_faces) {
  const Number like{.kind = Kind::Grid,
                    .place = at_faces ? Place(1U << axis) : kCells,
                    .lacks = Lacking::all_along(vvm::kAllAxes ^ vvm::axis_set(axis))};
  return store({std::string(vvm::kAxisNames[axis])},
               {observer_.arithmetic().widened(coordinate(observer_, axis), Sort::Real, like)},
               at_faces ? " at faces" : " at centres");
}

vvm::Field DerivedFields::in_space(vvm::SetId set) {
  std::vector<Named> found;
  add_value(points_in_space(observer_, set), {program_.sets[set - 1].name + " in space"}, found);
  return as_it_is(found[0]);
}

vvm::Field DerivedFields::traced(const Named& value, vvm::SetId set) {
  std::vector<Number> numbers;
  for (const Number& number : value.numbers)
    numbers.push_back(located(value.span, [&] { return probe(observer_, number, set); }));
  vvm::Field field = store(value.layout, numbers, " at the probes");
  for (const int component : field.components) program_.components[component].traced = true;
  return field;
}

vvm::Block DerivedFields::finish_block() {
  std::vector<vvm::Write> writes;
  for (const auto& each : std::exchange(writes_, {})) writes.push_back(each.second);
  return dsl::finish_block(observer_.expansion, std::move(writes), {});
}

}  // namespace paraiso::dsl
