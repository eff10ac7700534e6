#include "dsl/evaluate/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <utility>

#include "dsl/evaluate/dependent_fields.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

Value gather_part(std::span<const int> shape, std::span<const int> components, const ComponentReader& read) {
  if (shape.empty() && components.size() == 2)
    return Value(Complex{read(components[0]), read(components[1])});
  if (shape.empty()) return read(components[0]);
  const std::size_t stride = components.size() / shape[0];
  std::vector<Value> items;
  for (int k = 0; k < shape[0]; ++k)
    items.push_back(gather_part(shape.subspan(1), components.subspan(k * stride, stride), read));
  return Value::list(std::move(items));
}

void store_entry(const Field& field, const std::vector<int>& subscripts, const Number& value,
                 Stores& stores) {
  std::size_t entry = 0;
  for (std::size_t k = 0; k < subscripts.size(); ++k) entry = entry * field.layout.shape[k] + subscripts[k];
  const bool transposed = field.symmetric && subscripts[subscripts.size() - 2] > subscripts.back();
  const auto [slot, is_new] = stores.try_emplace(field.layout.components[entry]);
  if (is_new || !transposed || slot->second.transposed) slot->second = {value, transposed};
}

void store_leaf(Expansion& expansion, const Field& field, std::vector<int> subscripts, const Value& leaf,
                Stores& stores) {
  if (!field.layout.is_complex && leaf.as<Complex>()) {
    throw Fault({}, "the field " + quote(field.name()) + " is given a value of the wider type complex",
                "declare it complex, or take re(...), im(...) or abs(...)");
  }
  if (!field.layout.is_complex) return store_entry(field, subscripts, leaf.number(), stores);
  const Complex parts = as_complex(expansion.arithmetic, leaf);
  subscripts.push_back(0);
  store_entry(field, subscripts, parts.re, stores);
  ++subscripts.back();
  store_entry(field, subscripts, parts.im, stores);
}

}  // namespace

std::vector<std::string> field_names(const Expansion& expansion) {
  std::vector<std::string> names;
  for (const Field& field : expansion.fields) names.push_back(field.name());
  return names;
}

std::string hint_among_fields(const Expansion& expansion, const std::string& name) {
  return did_you_mean(name, field_names(expansion), expansion.names.how_to_set_fields());
}

const Field& field_named(const Expansion& expansion, const std::string& name) {
  const auto found = expansion.field_numbers.find(name);
  if (found != expansion.field_numbers.end()) return expansion.fields[found->second];
  throw Fault({}, "there is no field " + quote(name), hint_among_fields(expansion, name));
}

Number component_number(const Expansion& expansion, int component, vvm::Value node) {
  const Component& declared = expansion.components[component];
  if (declared.uniform) return {node, declared.sort, Kind::Uniform};
  return {
      node, declared.sort, Kind::Grid, declared.place, {}, Lacking::all_along(vvm::kAllAxes ^ declared.axes)};
}

Value gather(Expansion& expansion, const Field& field, const ComponentReader& read) {
  expansion.budget.spend(std::ssize(field.layout.components));
  return gather_part(field.shape(), field.layout.components, read);
}

Value record_of_fields(const Expansion& expansion, const FieldFilter& filter,
                       const std::function<Value(const Field&)>& value) {
  std::vector<std::string> names;
  std::vector<Value> values;
  for (const Field& field : expansion.fields) {
    if (!filter(field)) continue;
    names.push_back(field.name());
    values.push_back(value(field));
  }
  return Value::record(std::move(names), std::move(values));
}

Value read_field(Scope& scope, const Field& field) {
  Expansion& expansion = scope.expansion;
  if (field.declaration->counter) return read_counter(expansion, field);
  if (field.declaration->equals && !scope.world.reads_last_values &&
      !scope.world.being_worked_out.contains(&field) && (field.uniform || !scope.world.rule)) {
    World world = with_present_value(expansion, scope.world, field);
    Scope present{expansion, world, scope.file};
    return read_field(present, field);
  }
  if (field.uniform) {
    return gather(expansion, field,
                  [&](int k) { return component_number(expansion, k, scope.world.components[k]); });
  }
  if (scope.world.rule) {
    throw Fault({}, "a boundary rule cannot read the grid field " + quote(field.name()) + " by name",
                "in a rule for all fields, write mirror." + field.name());
  }
  return gather(expansion, field, [&](int k) { return bounded_component(expansion, scope.world, k); });
}

void scatter(Expansion& expansion, const Field& field, std::vector<int> subscripts, const Value& value,
             Stores& stores) {
  if (field.declaration->counter) throw counter_misused(field);
  expansion.budget.spend(1);
  const std::span<const int> shape = field.shape();
  const int length = subscripts.size() < shape.size() ? shape[subscripts.size()] : 0;
  if (!value.as<Number>() && !value.as<Complex>() &&
      !(value.is_list() && length > 0 && std::ssize(value.items()) == length)) {
    const std::string part = subscripts.empty() ? "" : fmt::format("[{}]", fmt::join(subscripts, ", "));
    throw Fault({},
                fmt::format("{} is {}, but is given {}", quote(field.name() + part),
                            length > 0 ? fmt::format("a list of {}", length) : "a scalar", describe(value)),
                value.as<Function>() || value.as<const Builtin*>()
                    ? "give it its arguments, as in dirichlet(0)"
                : !value.is_list() ? ""
                : length > 0 ? "a vector has a component for each axis, unless 'grid.dimension' asks for more"
                             : "take one item, as in dx[x] or v[0]");
  }
  if (length == 0) return store_leaf(expansion, field, subscripts, value, stores);
  subscripts.push_back(0);
  for (int& k = subscripts.back(); k < length; ++k) {
    scatter(expansion, field, subscripts, value.is_list() ? value.items()[k] : value, stores);
  }
}

void scatter_record(Expansion& expansion, const Value& record, Stores& stores) {
  if (!record.is_record()) throw Fault({}, "expected a record of fields, but found " + describe(record));
  for (std::size_t k = 0; k < record.items().size(); ++k) {
    scatter(expansion, field_named(expansion, record.names()[k]), {}, record.items()[k], stores);
  }
}

Number fitted(Expansion& expansion, int component, const Number& value) {
  const Component& declared = expansion.components[component];
  if (value.kind != Kind::Grid) return value;
  if (declared.uniform) {
    throw Fault({}, "the field " + quote(declared.name) + " is uniform, but is given a grid value",
                "reduce it, as with grid_sum or grid_max");
  }
  if (declared.set != vvm::kNoSet || set_at(value.place) != vvm::kNoSet)
    return expansion.arithmetic.placed(value, declared.place);
  if (const vvm::AxisSet surplus = expansion.arithmetic.axes_of(value) & ~declared.axes; surplus != 0) {
    const std::string axis(vvm::kAxisNames[std::countr_zero(surplus)]);
    throw Fault({},
                fmt::format("the field {} lacks the axis {}, but is given a value that varies along it",
                            quote(declared.name), axis),
                fmt::format("reduce it, as with grid_mean(..., {}), or add {} to the field's 'axes'",
                            "XYZ"[std::countr_zero(surplus)], axis));
  }
  if (((value.place.value_or(kCells) ^ declared.place) & ~value.free_axes() & declared.axes) != 0) {
    throw Fault({},
                fmt::format("the field {} is {}, but is given a value from another place, {}",
                            quote(declared.name), describe(declared.place), describe(*value.place)),
                "shift the value by a half, or change the field's 'at'");
  }
  check_reach(expansion, value, declared.extra);
  Number fitting = value;
  fitting.lacks.place |= vvm::kAllAxes ^ declared.axes;
  if (fitting.place) *fitting.place &= declared.axes;
  return expansion.arithmetic.placed(fitting, declared.place, vvm::kAllAxes ^ declared.axes);
}

void refuse_wider(const Component& component, const Number& value) {
  if (value.sort <= component.sort) return;
  throw Fault({},
              fmt::format("the field {} is {}, but is given a value of the wider type {}",
                          quote(component.name), sort_name(component.sort), sort_name(value.sort)),
              component.sort == Sort::Int ? "convert it with int(...), or divide with '//'"
                                          : "compare it, as in 'n != 0'");
}

void refuse_fixed(const Expansion& expansion, const Stores& stores) {
  for (const auto& store : stores) {
    const Component& component = expansion.components[store.first];
    if (component.fixed)
      throw Fault({}, "the field " + quote(component.name) + " is fixed, so only 'initial' can set it");
  }
}

void write_fields(Expansion& expansion, World& world, const Stores& stores) {
  for (const auto& [number, store] : stores) {
    const Component& component = expansion.components[number];
    refuse_wider(component, store.value);
    if (!expansion.control.loops.empty()) expansion.control.loops.back().reach.join(store.value.reach);
    world.components[number] =
        expansion.graph.convert(fitted(expansion, number, store.value).node, component.type);
    if (!component.uniform) expansion.graph.set_label(world.components[number], component.name);
  }
  if (!stores.empty()) world.forget();
}

}  // namespace paraiso::dsl
