// A scalar of the language: a value of the graph, and what only the front end knows about it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vvm/graph/graph.hpp"

namespace paraiso::dsl {

/// Both are in order of widening.
enum class Sort : std::uint8_t { Bool, Int, Real };
enum class Kind : std::uint8_t { CompileTime, Uniform, Grid };

constexpr std::string_view sort_name(Sort sort) {
  return sort == Sort::Bool ? "bool" : sort == Sort::Int ? "int" : "real";
}

/// Bit a is set if a value sits half a cell off along axis a. Higher bits hold the set of a point value.
using Place = unsigned;
constexpr Place kCells = 0;

constexpr Place place_of_set(vvm::SetId set) { return Place{set} << vvm::kMaxAxes; }
constexpr vvm::SetId set_at(std::optional<Place> place) {
  return static_cast<vvm::SetId>(place.value_or(kCells) >> vvm::kMaxAxes);
}

constexpr vvm::Offset offset_of(Place place) {
  return {{static_cast<int>(place & 1), static_cast<int>(place >> 1 & 1), static_cast<int>(place >> 2 & 1)}};
}

struct Wall {
  int axis = 0;
  vvm::Side side = vvm::Side::Low;

  [[nodiscard]] bool is_high() const { return side == vvm::Side::High; }
  [[nodiscard]] int outward() const { return is_high() ? 1 : -1; }
  [[nodiscard]] int number() const { return 2 * axis + (is_high() ? 1 : 0); }
  [[nodiscard]] std::string name() const {
    return std::string(vvm::kAxisNames[axis]) + (is_high() ? "_high" : "_low");
  }
};
constexpr int kWallCount = 2 * vvm::kMaxAxes;
constexpr std::array<Wall, 2> walls_of(int axis) {
  return {{{axis, vvm::Side::Low}, {axis, vvm::Side::High}}};
}

constexpr int kSlid = -1;

/// How far a value reads from the entry that it computes.
struct Reach {
  /// A read of a component that has no rule at some wall.
  struct Overhang {
    int entries = 0;    ///< How far outside it falls when it is made for the cell next to that wall.
    int component = 0;  ///< Or kSlid.
    auto operator<=>(const Overhang&) const = default;
  };

  std::array<std::optional<Overhang>, kWallCount> unruled;  ///< The farthest one at each wall.
  int radius = 0;                                           ///< At least as far as any read goes.

  // What loops have to do with it.
  vvm::Levels unplaced = 0;  ///< The loops on whose placeless variables it depends.
  bool carried = false;      ///< It comes from a uniform loop, and so has no entries beyond the grid.
  bool partial = false;      ///< It comes from a loop that ran only where an open `a if c else b` chose it.

  void join(const Reach& other) {
    unplaced |= other.unplaced;
    carried = carried || other.carried;
    partial = partial || other.partial;
    for (int wall = 0; wall < kWallCount; ++wall)
      unruled[wall] = std::max(unruled[wall], other.unruled[wall]);
    radius = std::max(radius, other.radius);
  }
  auto operator<=>(const Reach&) const = default;
};

/// What makes a grid value a profile. Each has a bit for each axis.
struct Lacking {
  vvm::AxisSet variation = 0;
  /// Along these it meets any place, and is held as evaluated at cells. It may vary, as a function of
  /// position.
  vvm::AxisSet place = 0;
  vvm::AxisSet entries = 0;  ///< These are left out when it is written.

  [[nodiscard]] static Lacking all_along(vvm::AxisSet axes) { return {axes, axes, axes}; }
  auto operator<=>(const Lacking&) const = default;
};

struct Number {
  vvm::Value node;
  Sort sort = Sort::Int;
  Kind kind = Kind::CompileTime;
  /// A grid value without one is a function of position, and `node` holds it as evaluated at cells.
  std::optional<Place> place;
  Reach reach;
  Lacking lacks;

  /// The axes along which it has no place.
  [[nodiscard]] vvm::AxisSet free_axes() const { return place ? lacks.place : vvm::kAllAxes; }
  auto operator<=>(const Number&) const = default;
};

/// Both parts are real, and of one kind and place.
struct Complex {
  Number re;
  Number im;

  auto operator<=>(const Complex&) const = default;
};

/// What is known of the grid at compile time.
struct GridShape {
  int axes = 0;  ///< This and `dimension` are 0 until the recipe's `grid` has been evaluated.
  int dimension = 0;
  std::array<bool, vvm::kMaxAxes> periodic{};
  vvm::Type real = vvm::Type::Float64;

  [[nodiscard]] vvm::AxisSet all_axes() const { return vvm::first_axes(axes); }
  [[nodiscard]] vvm::AxisSet periodic_axes() const {
    return static_cast<vvm::AxisSet>((periodic[0] ? 1 : 0) | (periodic[1] ? 2 : 0) | (periodic[2] ? 4 : 0));
  }
  /// 1 along each axis on which a value at `place` has n + 1 entries.
  [[nodiscard]] vvm::Offset extra(Place place) const {
    vvm::Offset extra;
    for (int axis = 0; axis < axes; ++axis) extra[axis] = (place >> axis & 1) != 0 && !periodic[axis] ? 1 : 0;
    return extra;
  }
};

}  // namespace paraiso::dsl
