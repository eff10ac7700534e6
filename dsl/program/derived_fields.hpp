// Gives the values that a run writes out a place in memory, as components that a block fills when asked.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

class DerivedFields {
 public:
  /// A field, or a value in the shape of one.
  struct Named {
    vvm::Field layout;  ///< Without components, unless it is one of the recipe's fields.
    std::vector<Number> numbers;
    Span span;
    std::string suffix;  ///< Of its components' names.

    [[nodiscard]] bool is_uniform() const { return numbers[0].kind != Kind::Grid; }
    [[nodiscard]] vvm::SetId set() const { return set_at(numbers[0].place); }
    [[nodiscard]] bool is_all_at(Place place) const;
    /// A profile is repeated along the axes that it lacks.
    [[nodiscard]] Named over_grid(const GridShape& grid) const;
  };

  DerivedFields(Scope& observer, vvm::Program& program) : observer_(observer), program_(program) {}

  /// No names mean all fields. A record gives one for each member.
  [[nodiscard]] std::vector<Named> find(const std::vector<Word>& names);
  [[nodiscard]] vvm::Field as_it_is(const Named& value);
  /// The average at the cell centres.
  [[nodiscard]] vvm::Field centred(const Named& value);

  /// Those of an axis's cells or faces, as a profile.
  [[nodiscard]] vvm::Field coordinates(int axis, bool at_faces);
  /// Where a set's points are, as three components.
  [[nodiscard]] vvm::Field in_space(vvm::SetId set);
  /// What probes at those points read of it.
  [[nodiscard]] vvm::Field traced(const Named& value, vvm::SetId set);

  /// It fills all that have been asked for since the last.
  [[nodiscard]] vvm::Block finish_block();

 private:
  void add_value(const Value& value, const Word& name, std::vector<Named>& found);
  [[nodiscard]] Named of_field(const Field& field, const Span& span);
  vvm::Field store(vvm::Field layout, const std::vector<Number>& numbers, std::string_view suffix);

  Scope& observer_;
  vvm::Program& program_;
  std::map<std::string, int> first_components_;
  std::map<int, vvm::Write> writes_;
};

}  // namespace paraiso::dsl
