// Scalar types, offsets and boxes: the vocabulary of the graph.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <string_view>

namespace paraiso::vvm {

constexpr int kMaxAxes = 3;
constexpr std::array<std::string_view, kMaxAxes> kAxisNames = {"x", "y", "z"};

/// A bit for each axis.
using AxisSet = std::uint8_t;
constexpr AxisSet kAllAxes = 7;
constexpr AxisSet axis_set(int axis) { return static_cast<AxisSet>(1 << axis); }
constexpr AxisSet first_axes(int count) { return static_cast<AxisSet>((1 << count) - 1); }
constexpr bool has_axis(unsigned axes, int axis) { return (axes >> axis & 1) != 0; }

/// Sets of points count from 1.
using SetId = std::uint8_t;
constexpr SetId kNoSet = 0;

template <class Sets>
[[nodiscard]] constexpr SetId last_set(const Sets& sets) {
  return static_cast<SetId>(sets.size());
}

enum class Type : std::uint8_t { Bool, Int32, Int64, Float32, Float64 };

constexpr bool is_real(Type type) { return type == Type::Float32 || type == Type::Float64; }
constexpr bool is_integer(Type type) { return type == Type::Int32 || type == Type::Int64; }

constexpr std::string_view type_name(Type type) {
  constexpr std::array<std::string_view, 5> kNames = {"bool", "i32", "i64", "f32", "f64"};
  return kNames[static_cast<int>(type)];
}

/// One number, whose type is known from elsewhere. Reals of both widths are held as doubles, and
/// bools and ints as 64-bit ints.
struct Scalar {
  std::int64_t bits = 0;

  static constexpr Scalar of_real(double value) { return {std::bit_cast<std::int64_t>(value)}; }
  static constexpr Scalar of_integer(std::int64_t value) { return {value}; }
  [[nodiscard]] constexpr double real() const { return std::bit_cast<double>(bits); }
  [[nodiscard]] constexpr std::int64_t integer() const { return bits; }
  [[nodiscard]] constexpr double as_double(Type type) const {
    return is_real(type) ? real() : static_cast<double>(bits);
  }
  bool operator==(const Scalar&) const = default;
};

/// A displacement in whole entries.
struct Offset {
  std::array<int, kMaxAxes> along{};

  static constexpr Offset unit(int axis, int distance = 1) {
    Offset offset;
    offset[axis] = distance;
    return offset;
  }
  constexpr int& operator[](int axis) { return along[axis]; }
  constexpr int operator[](int axis) const { return along[axis]; }
  constexpr Offset operator+(const Offset& other) const {
    return {{along[0] + other[0], along[1] + other[1], along[2] + other[2]}};
  }
  constexpr Offset operator-() const { return {{-along[0], -along[1], -along[2]}}; }
  constexpr Offset operator-(const Offset& other) const { return *this + -other; }
  auto operator<=>(const Offset&) const = default;
};

constexpr Offset least(const Offset& a, const Offset& b) {
  return {{std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])}};
}
constexpr Offset greatest(const Offset& a, const Offset& b) { return -least(-a, -b); }

/// The entries from `low` to `n - 1 + high` along each axis of n cells (of the grid, or of a tile).
struct Box {
  Offset low;
  Offset high;

  [[nodiscard]] constexpr Box shifted(const Offset& by) const { return {low + by, high + by}; }
  [[nodiscard]] constexpr Box joined(const Box& other) const {
    return {least(low, other.low), greatest(high, other.high)};
  }
  /// The plain grid along the other axes.
  [[nodiscard]] constexpr Box along(AxisSet axes) const {
    Box box;
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      box.low[axis] = has_axis(axes, axis) ? low[axis] : 0;
      box.high[axis] = has_axis(axes, axis) ? high[axis] : 0;
    }
    return box;
  }
  [[nodiscard]] constexpr bool contains(const Box& other) const { return joined(other) == *this; }
  auto operator<=>(const Box&) const = default;
};

enum class Side : std::uint8_t { Low, High };

}  // namespace paraiso::vvm
