// From the declarations of fields to their components and places.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

struct BaseType {
  std::string_view name;
  Sort sort = Sort::Real;
  int rank = 0;  ///< How many subscripts are directions in space.
  bool symmetric = false;
  bool is_complex = false;
};

constexpr BaseType kBaseTypes[] = {{"real"},
                                   {"int", Sort::Int},
                                   {"bool", Sort::Bool},
                                   {.name = "complex", .is_complex = true},
                                   {"vector", Sort::Real, 1},
                                   {"tensor", Sort::Real, 2},
                                   {"symmetric", Sort::Real, 2, true}};

struct FieldType {
  BaseType base;
  std::vector<int> shape;  ///< The lengths in brackets, then the directions.
};

struct Staggering {
  Place start = kCells;
  bool toggled = false;  ///< By each subscript.
};

BaseType base_type(const Expr& type) {
  std::vector<std::string> names;
  for (const BaseType& base : kBaseTypes) {
    if (type.is_name(base.name)) return base;
    names.emplace_back(base.name);
  }
  const std::string_view written = type.form == Expr::Form::List ? "[...]" : type.span.text();
  throw Fault(
      type.span, "unknown type " + quote(written),
      did_you_mean(written, names, "the types are " + quote_all(names) + ", and lists such as real[9]"));
}

FieldType written_type(Scope& scope, const Expr& type) {
  if (type.form != Expr::Form::Subscript) return {base_type(type)};
  FieldType result = written_type(scope, type.operands[0]);
  for (const Expr& written : std::span(type.operands).subspan(1)) {
    const std::int64_t length =
        located(written.span, [&] { return known_integer(scope, evaluate(scope, written), "a length"); });
    if (length < 1 || length > kMaxComponents) {
      throw Fault(written.span,
                  fmt::format("a length is from 1 to {}, but this is {}", kMaxComponents, length));
    }
    result.shape.push_back(static_cast<int>(length));
  }
  return result;
}

Place listed_axes(Scope& scope, const Expr& list) {
  Place place = kCells;
  for (const Expr& item : list.operands) {
    const std::int64_t axis = evaluate_subscript(scope, item);
    if (axis < 0 || axis >= vvm::kMaxAxes) throw Fault(item.span, "an axis is x, y or z");
    if ((place >> axis & 1) != 0) throw Fault(item.span, "this axis is listed twice");
    place |= 1U << axis;
  }
  return place;
}

Staggering staggering(Scope& scope, const std::optional<Expr>& at, const FieldType& type) {
  constexpr Place kNodes = 0b111;
  if (!at || at->is_name("cell")) return {};
  if (at->is_name("node")) return {kNodes};
  if (at->form == Expr::Form::List) return {listed_axes(scope, *at)};
  if (!at->is_name("face") && !at->is_name("edge")) {
    throw Fault(at->span, "unknown place " + quote(at->span.text()),
                did_you_mean(at->span.text(), {"cell", "node", "face", "edge"},
                             "write cell, node, face, edge or a list of axes such as [x]"));
  }
  if (type.shape.empty()) {
    throw Fault(at->span, "a scalar has no subscript to say which " + at->name() + " it is on",
                "list the axes along which it is off centre, as in [x]");
  }
  return {at->is_name("face") ? kCells : kNodes, true};
}

/// The axes that occur an odd number of times.
Place toggles(std::span<const int> subscripts) {
  Place axes = 0;
  for (const int subscript : subscripts) axes ^= subscript < vvm::kMaxAxes ? 1U << subscript : 0;
  return axes;
}

/// Those of the grid's axes that the field has.
vvm::AxisSet axes_of_field(Scope& scope, const Declaration& field) {
  if (field.axes && (field.axes->form != Expr::Form::List || field.axes->operands.empty()))
    throw Fault(field.axes->span, "'axes' is a list of one axis or more, such as [z]",
                "a field with none is 'uniform: true'");
  const Place listed = field.uniform ? 0 : field.axes ? listed_axes(scope, *field.axes) : vvm::kAllAxes;
  return listed & scope.expansion.grid.all_axes();
}

Component make_component(const Expansion& expansion, const Declaration& field, const BaseType& base,
                         const Staggering& staggered, vvm::AxisSet axes, std::span<const int> subscripts) {
  const std::span<const int> directions = subscripts.last(base.rank);
  const Place toggled = staggered.toggled ? toggles(base.rank > 0 ? directions : subscripts) : 0;
  const Place place = (staggered.start ^ toggled) & axes;
  return {{.name = field.label + (subscripts.empty() ? "" : fmt::format("[{}]", fmt::join(subscripts, "]["))),
           .type = expansion.arithmetic.type(base.sort, axes == 0 ? Kind::Uniform : Kind::Grid),
           .uniform = axes == 0,
           .fixed = field.fixed,
           .extra = expansion.grid.extra(place),
           .staggered = offset_of(place),
           .counter = field.counter,
           .axes = axes == 0 || axes == expansion.grid.all_axes() ? vvm::kAllAxes : axes},
          base.sort,
          place,
          toggles(directions)};
}

/// Steps to the next entry, last subscript fastest. Returns false after the last one.
bool advance(std::vector<int>& subscripts, const std::vector<int>& shape) {
  for (std::size_t k = subscripts.size(); k-- > 0;) {
    if (++subscripts[k] < shape[k]) return true;
    subscripts[k] = 0;
  }
  return false;
}

Field lay_out(Expansion& expansion, const Declaration& declaration) {
  constexpr std::size_t kMaxRank = 8;
  World world;
  Scope scope{expansion, world, *declaration.file};
  FieldType type = written_type(scope, declaration.value);
  type.shape.insert(type.shape.end(), type.base.rank, expansion.grid.dimension);
  if (type.shape.size() > kMaxRank)
    throw Fault(declaration.value.span, fmt::format("a field has at most {} subscripts", kMaxRank));
  const Staggering staggered = staggering(scope, declaration.at, type);

  const vvm::AxisSet axes = axes_of_field(scope, declaration);
  Field field{&declaration, {declaration.label, type.shape}, type.base.symmetric, axes == 0};
  std::vector<int>& entries = field.layout.components;
  std::vector<int> subscripts(type.shape.size());
  const auto parts =
      type.base.is_complex ? std::vector<std::string>{".re", ".im"} : std::vector<std::string>{""};
  do {
    const int below_diagonal = field.symmetric ? subscripts[subscripts.size() - 2] - subscripts.back() : 0;
    if (below_diagonal > 0) {
      entries.push_back(entries[entries.size() - below_diagonal * (expansion.grid.dimension - 1)]);
      continue;
    }
    if (std::ssize(expansion.components) >= kMaxComponents) {
      throw Fault(declaration.name.span,
                  fmt::format("the fields have more than {} components", kMaxComponents));
    }
    for (const std::string& part : parts) {
      entries.push_back(static_cast<int>(expansion.components.size()));
      expansion.components.push_back(
          make_component(expansion, declaration, type.base, staggered, axes, subscripts));
      expansion.components.back().name += part;
    }
  } while (advance(subscripts, type.shape));
  field.layout.is_complex = type.base.is_complex;
  if (type.base.is_complex) field.layout.shape.push_back(2);
  return field;
}

}  // namespace

void lay_out_fields(Expansion& expansion) {
  for (const Declaration* declaration : expansion.names.all(Declaration::Form::Field)) {
    const int number = static_cast<int>(expansion.fields.size());
    Field& field = expansion.fields.emplace_back(lay_out(expansion, *declaration));
    if (!declaration->set.empty())
      field.set = set_named(expansion, field.name().substr(0, field.name().rfind('.')));
    expansion.field_numbers[field.name()] = number;
    expansion.has_divergence_free = expansion.has_divergence_free || declaration->divergence_free;
    for (const int k : field.layout.components) {
      expansion.components[k].field = number;
      expansion.components[k].set = field.set;
      expansion.components[k].place |= place_of_set(field.set);
      expansion.components[k].is_dependent = declaration->equals.has_value();
      expansion.components[k].divergence_free = declaration->divergence_free;
    }
  }
}

}  // namespace paraiso::dsl
