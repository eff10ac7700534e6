// Reading and writing fields, which are lists of components to the recipe.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

using ComponentReader = std::function<Number(int component)>;
using FieldFilter = std::function<bool(const Field&)>;

[[nodiscard]] std::vector<std::string> field_names(const Expansion& expansion);
/// Throws if there is none.
[[nodiscard]] std::string hint_among_fields(const Expansion& expansion, const std::string& name);
[[nodiscard]] const Field& field_named(const Expansion& expansion, const std::string& name);

/// `node` with the sort, kind and place of a component.
[[nodiscard]] Number component_number(const Expansion& expansion, int component, vvm::Value node);

/// A value of the field's shape.
[[nodiscard]] Value gather(Expansion& expansion, const Field& field, const ComponentReader& read);
[[nodiscard]] Value record_of_fields(const Expansion& expansion, const FieldFilter& filter,
                                     const std::function<Value(const Field&)>& value);
/// The field's present value, with its boundary rules.
[[nodiscard]] Value read_field(Scope& scope, const Field& field);

struct Store {
  Number value;
  bool transposed = false;  ///< It was given below the diagonal of a symmetric field.
};
/// What one statement gives to each component.
using Stores = std::map<int, Store>;

/// Spreads `value` over the part of the field that `subscripts` choose.
void scatter(Expansion& expansion, const Field& field, std::vector<int> subscripts, const Value& value,
             Stores& stores);
/// Spreads each member of a record over the field of that name.
void scatter_record(Expansion& expansion, const Value& record, Stores& stores);

/// `value` at the component's place. Throws if it is of another place or kind, or reads where no rule is.
[[nodiscard]] Number fitted(Expansion& expansion, int component, const Number& value);
void refuse_wider(const Component& component, const Number& value);
void refuse_fixed(const Expansion& expansion, const Stores& stores);

void write_fields(Expansion& expansion, World& world, const Stores& stores);

}  // namespace paraiso::dsl
