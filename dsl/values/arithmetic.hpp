// Operations on scalars: widening, places and shifts, lowered to the graph's strict types.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dsl/values/number.hpp"
#include "vvm/graph/points.hpp"

namespace paraiso::dsl {

class Arithmetic {
 public:
  Arithmetic(vvm::Graph& graph, const GridShape& grid) : graph_(graph), grid_(grid) {}

  Number boolean(bool value) { return {graph_.boolean(value), Sort::Bool}; }
  Number integer(std::int64_t value) { return {graph_.integer(value), Sort::Int}; }
  Number real(double value) { return {graph_.real(value), Sort::Real}; }
  [[nodiscard]] Number number(vvm::Value node, Kind kind) const;
  [[nodiscard]] vvm::Type type(Sort sort, Kind kind) const;

  /// The value of a compile-time int or bool.
  [[nodiscard]] std::optional<std::int64_t> known_integer(const Number& number) const;
  /// The value of any compile-time number.
  [[nodiscard]] std::optional<double> known_real(const Number& number) const;

  /// Any pointwise operation but Convert and Select.
  Number apply(vvm::Op op, std::span<const Number> operands);
  Number apply(vvm::Op op, std::initializer_list<Number> operands) {
    return apply(op, std::span(operands.begin(), operands.size()));
  }
  Number select(const Number& condition, const Number& yes, const Number& no);
  /// A chain of `*` and `/`, where `divides[k]` tells which of them precedes `factors[k]`.
  Number product(std::span<const Number> factors, const std::vector<bool>& divides);
  /// Whether the chain is the compile-time int 0, whatever its other factors are.
  [[nodiscard]] bool vanishes(std::span<const Number> factors, const std::vector<bool>& divides) const;
  Number times(const Number& a, const Number& b) { return product(std::array{a, b}, {false, false}); }
  Number power(const Number& base, const Number& exponent);
  Number cast(const Number& number, Sort sort);

  Number shift(Number number, int axis, int halves);
  /// The value where it meets something at `place`. Throws if it sits elsewhere. Along the
  /// `free` axes it stays as it is.
  Number placed(Number number, Place place, vvm::AxisSet free = 0);
  /// The axes of the grid along which it may vary.
  [[nodiscard]] vvm::AxisSet axes_of(const Number& number) const;

  /// The kind, place and reach of a value made from these.
  [[nodiscard]] static Number meeting(std::span<const Number> operands);
  /// The same value, as one of this sort with the kind and place of `like`, which are no narrower.
  Number widened(const Number& number, Sort sort, const Number& like);

  /// Where the placeless variables of the open loop at this level sit: at the first place that one has met.
  std::optional<Place>& adopted_place(int level) { return adopted_[level]; }

  /// For each axis, how far points lie from the centres of their cells, and from the lower faces.
  using Offsets = std::array<std::array<vvm::Value, 2>, vvm::kMaxAxes>;
  void note_offsets(vvm::Value located, const Offsets& offsets) { offsets_[located.node] = offsets; }
  /// For a Locate whose offsets have been noted last.
  vvm::Value spot(vvm::Value located, const vvm::Stencil& stencil);

 private:
  /// Each point gets draws of its own. Throws if the value depends on the position in any other way.
  vvm::Value on_points(vvm::Value placeless, vvm::SetId set);
  vvm::Value operand(const Number& number, Sort sort, const Number& result);
  [[nodiscard]] bool overflows(vvm::Op op, std::span<const Number> operands) const;
  Number whole_power(const Number& base, std::uint64_t exponent);
  vvm::Value half_lower_leaf(vvm::NodeId id, int axis);
  vvm::Value half_lower(vvm::Value placeless, int axis);

  vvm::Graph& graph_;
  const GridShape& grid_;
  std::array<std::map<vvm::NodeId, vvm::Value>, vvm::kMaxAxes> lowered_;
  std::map<vvm::NodeId, Offsets> offsets_;
  std::array<std::optional<Place>, vvm::kMaxLevels> adopted_;
};

/// `at cell centres`, `half a cell off along x`
[[nodiscard]] std::string describe(Place place);

/// Throws if it is a point value, which cannot be `treated` so.
void refuse_points(const Number& number, std::string_view treated);
/// Throws unless `number` is a bool.
void require_bool(const Number& number);

}  // namespace paraiso::dsl
