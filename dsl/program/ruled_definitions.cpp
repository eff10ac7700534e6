// A value from `define` that a boundary map names. It goes through the chain of bounds as a fixed field does.
#include <utility>

#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"

namespace paraiso::dsl {
namespace {

/// Lends the expansion a field for a definition, for as long as it lives.
class LentField {
 public:
  LentField(Scope& scope, const Declaration& definition, const Flattened& rows)
      : expansion_(scope.expansion), world_(scope.world.variant()), first_(expansion_.components.size()) {
    declaration_.name = definition.name;
    field_.layout = {definition.name.text, rows.shape};
    world_.components.resize(first_);
    for (const Value& leaf : rows.leaves) add(leaf.number());
  }
  LentField(const LentField&) = delete;
  ~LentField() {
    expansion_.components.resize(first_);
    expansion_.imposing = imposing_;
    std::erase_if(expansion_.misfits,
                  [&](const auto& each) { return std::cmp_greater_equal(each.first.first, first_); });
  }

  [[nodiscard]] Value bounded() {
    const std::map<int, Number> chain = bounded_field(expansion_, world_, field_);
    return gather(expansion_, field_, [&](int k) {
      check_reach_of_ghosts(chain.at(k));
      return computed_where_unruled(chain.at(k), computed_[k - first_]);
    });
  }

 private:
  /// The last one or two subscripts are directions, if they are as long as those are.
  [[nodiscard]] Place odd_axes(int position) const {
    const int dimension = expansion_.grid.dimension;
    const std::vector<int>& shape = field_.layout.shape;
    Place odd = 0;
    for (std::size_t k = 0; k < std::min<std::size_t>(shape.size(), 2) && shape.rbegin()[k] == dimension;
         ++k) {
      odd ^= 1U << position % dimension;
      position /= dimension;
    }
    return odd;
  }

  void add(const Number& given) {
    refuse_points(given, "given boundary rules");
    const Place place = given.place.value_or(kCells);
    const Number number =
        expansion_.arithmetic.widened(given, given.sort, {.kind = Kind::Grid, .place = place});
    const vvm::Offset extra = expansion_.grid.extra(place);
    check_reach(expansion_, number, extra);
    if (number.reach.partial) ++expansion_.control.effects.partial_spreads;
    field_.layout.components.push_back(static_cast<int>(expansion_.components.size()));
    expansion_.components.push_back(
        {{.name = field_.name(), .type = expansion_.graph[number.node].type, .extra = extra},
         number.sort,
         place,
         odd_axes(static_cast<int>(computed_.size()))});
    world_.components.push_back(number.node);
    computed_.push_back(number);
  }

  /// Only a rule whose type is too wide leaves a side without ghosts.
  void check_reach_of_ghosts(const Number& chained) const {
    for (int axis = 0; axis < expansion_.grid.axes; ++axis) {
      for (const int halves : {-4, 4})
        check_reach(expansion_, expansion_.arithmetic.shift(chained, axis, halves), {});
    }
  }

  [[nodiscard]] Number computed_where_unruled(Number chained, const Number& computed) const {
    Arithmetic& arithmetic = expansion_.arithmetic;
    for (int axis = 0; axis < expansion_.grid.axes; ++axis) {
      for (const Wall& wall : walls_of(axis)) {
        if (expansion_.grid.periodic[axis] || has_rule(expansion_, field_, wall)) continue;
        const Number position = half_cells(expansion_, axis);
        const Number end =
            arithmetic.times(arithmetic.integer(wall.is_high() ? 2 : 0), cell_count(expansion_, axis));
        const Number is_beyond = arithmetic.apply(
            vvm::Op::Less, {wall.is_high() ? end : position, wall.is_high() ? position : end});
        chained = arithmetic.select(is_beyond, computed, chained);
      }
    }
    return chained;
  }

  Expansion& expansion_;
  World world_;
  std::size_t first_;
  const std::array<bool, kWallCount> imposing_ = expansion_.imposing;
  Declaration declaration_{.form = Declaration::Form::Field, .fixed = true};
  Field field_{&declaration_};
  std::vector<Number> computed_;
};

}  // namespace

Value bounded_definition(Scope& scope, const Declaration& definition, const Value& value) {
  return located(definition.name.span, [&] {
    const Flattened rows = flatten(value, "a value with a boundary rule");
    return rows.leaves.empty() ? value : LentField(scope, definition, rows).bounded();
  });
}

}  // namespace paraiso::dsl
