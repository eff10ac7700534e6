// Random expressions that stay finite, as text.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>

#include "support/dice.hpp"

namespace paraiso::testing {

using Choices = std::vector<std::string>;
using Place = unsigned;  // a bit for each axis along which a value is half a cell off

constexpr std::string_view kAxes = "xyz";

struct Name {
  std::string text;
  Place place = 0;
  char type = 'r';  // real, int or bool
};

/// What the expressions use besides fields. The loop in `countdown` never ends on the zeros of unused memory.
constexpr std::string_view kRandomDefinitions = R"(tables:
  curve: {values: [[0.5, -0.25, 0.125], [-1, 0.3, 0.9]]}
  codes: {type: int, values: [3, -1, 4, 1, -5, 9, 2, 6, 5, 3, -5, 8, 9, 7, 9, 3, 2, 3, 8]}
define: |
  def halved(a):
      while abs(a) > 0.125:
          a = -a/2
      return a
  def countdown(m):
      assert m > 0
      total = 0
      while m != 1:
          m -= 1
          total += at(codes, m)
      return total
  def below(a):
      r = 1
      while r > 0.3 + min(abs(a), 1):
          r = random()
      return r
  def stretch(s):
      return (s + s^2) / 2
  def relaxed(before, entry):
      return before/2 + entry/2
  start_of_leapfrog = {mean: 0, peak: level}
  def leapfrog(before, entry):
      return {mean: (before.peak + entry) / 2, peak: max(before.mean, -entry)}
  def series(a, n):
      total = 0
      k = 0
      while k < n:
          total = total/2 + halved(a * at(curve, k, 1))
          k += 1
      return total)";

class ExpressionAuthor {
 protected:
  ExpressionAuthor(Dice& dice, bool looks_up_grid)
      : dice_(dice),
        looks_up_grid_(looks_up_grid),
        axes_(dice.between(1, 3)),
        is_ensemble_(dice.one_in(7)),
        staggered_(!is_ensemble_ && dice.one_in(2)),
        reduces_(!is_ensemble_ && dice.one_in(3)),
        extended_(!dice.one_in(3)),
        has_profiles_(dice.one_in(reduces_ ? 2 : 4)) {
    for (int axis = 0; axis < axes_; ++axis) is_periodic_.push_back(dice.one_in(3));
  }

  Place any_place() { return staggered_ && !dice_.one_in(3) ? dice_.between(0, (1 << axes_) - 1) : 0; }
  std::string axis() { return std::string(1, kAxes[dice_.between(0, axes_ - 1)]); }
  std::string number() { return fmt::format("{}", dice_.between(1, 19) / 20.0); }

  /// Fills the pattern's holes from left to right: R real, I int, B bool, S a bool that is hinted to be rare,
  /// N number, A axis, and P a positive int.
  std::string fill(const std::string& pattern, Place place, int depth) {
    std::string text;
    for (const char c : pattern) {
      switch (c) {
        case 'R': text += real(place, depth - 1); break;
        case 'I': text += integer(place, depth - 1); break;
        case 'B': text += condition(place, depth - 1); break;
        case 'S': text += seldom(place, depth - 1); break;
        case 'N': text += number(); break;
        case 'A': text += axis(); break;
        case 'P': text += moved("positive", 0, place); break;
        default: text += c;
      }
    }
    return "(" + text + ")";
  }

  std::string moved(const std::string& value, Place from, Place to) {
    Choices items;
    const bool still = is_ensemble_ || dice_.one_in(3);
    for (int axis = 0; axis < axes_; ++axis) {
      const int cells = still || dice_.one_in(2) ? 0
                        : dice_.one_in(5)        ? dice_.between(-3, 3)
                                                 : dice_.between(-1, 1);
      const int halves = 2 * cells + (((from ^ to) >> axis & 1) == 0 ? 0 : dice_.one_in(2) ? 1 : -1);
      if (halves != 0) items.push_back(fmt::format("{}{:+}/2", kAxes[axis], halves));
    }
    return items.empty() ? value : fmt::format("{}@({})", value, fmt::join(items, ", "));
  }

  std::optional<std::string> named(char type, Place place) {
    std::vector<Name> fitting;
    std::copy_if(names_.begin(), names_.end(), std::back_inserter(fitting),
                 [&](const Name& name) { return name.type == type; });
    if (fitting.empty()) return std::nullopt;
    const Name name = dice_.one_in(2) ? fitting.back() : dice_.pick(fitting);  // the newest makes chains
    return moved(name.text, name.place, place);
  }

  std::string real(Place place, int depth) {
    if (depth <= 0)
      return dice_.one_in(6) ? fill(dice_.pick<std::string>({"A", "t", "gain", "N", "level"}), place, 0)
                             : named('r', place).value();
    if (dice_.one_in(6)) {
      const Place other = any_place();
      const std::string value = placed(depth - 1, other);
      return moved(value, other, place);
    }
    if (has_profiles_ && dice_.one_in(5)) return profile(place, depth);
    if (extended_ && dice_.one_in(5))
      return dice_.one_in(4) ? lookup(place, depth) : extended_real(place, depth);
    if (dice_.one_in(12)) {
      return fill(
          dice_.pick<std::string>({"sin(R) if S else R", "R if not S else R / (1 + R^2)",
                                   "cos(R) if B else tanh(R)", "R / (1 + R^2) if B else R / (2 + abs(R))"}),
          place, depth);
    }
    if (dice_.one_in(14)) {
      return fill(
          dice_.pick<std::string>({"sin(R)", "tanh(R)", "exp(-abs(R))", "atan2(R, R)/4", "(1 + abs(R))^-N",
                                   "R % N", "floor(4*R)/4", "ceil(R) * N", "R // 0.75", "copysign(R, R)",
                                   "sign(R)", "(I % 5)/5", "B*N", "cos(R)", "erf(R)"}),
          place, depth);
    }
    return fill(dice_.pick<std::string>({"(R + R)/2", "N*R - N*R", "R * R", "R / (1 + R^2)", "sqrt(abs(R))",
                                         "min(R, R)", "max(R, R)", "-R", "R if B else R", "R*gain + A*N",
                                         "(R - R) / (2 + gain)"}),
                place, depth);
  }

  std::string extended_real(Place place, int depth) {
    return "(1.0*" +
           fill(dice_.pick<std::string>({"halved(R)", "halved(R) if B else R", "halved(R) if S else R",
                                         "countdown(P)/16", "below(R)", "random()", "random_normal()/4",
                                         "at(curve, I, I % 3)", "at(codes, index[A] - 1)/8",
                                         "abs(complex(R, R))/2", "abs(complex(R, R)) < N",
                                         "re(complex(R, R)^2 / complex(2, R))/4", "im(exp(complex(-1, R)))"}),
                place, depth) +
           ")";
  }

  /// Without `reduces_`, only a function of position, a draw or a field.
  std::string profile(Place place, int depth) {
    if (!reduces_ || dice_.one_in(3)) {
      return fill(dice_.pick<std::string>({"sin(3*A) * gain", "cos(A + t) * exp(-A^2)", "dx[A]",
                                           "shared_random()", "shared_random_normal()/4",
                                           moved("strip", 0, place) + " + 0.0*R", "1 / (2 + sin(A))"}),
                  place, depth);
    }
    const Place other = any_place();
    const std::string form = dice_.pick<std::string>(
        {"tanh(grid_sum({0}, {1}))", "grid_min({0}, {1})", "grid_max({0}, {1}, {2})", "grid_mean({0}, {1})",
         "1.0*grid_any({0} > 0.5, {1})", "tanh(grid_sum({0} > 0, {1}, {2}))", "tanh(grid_integral({0}))",
         "tanh(running_sum({0}, {1}))", "scan(relaxed, gain, {0}, {1}, -1)",
         "scan(leapfrog, start_of_leapfrog, {0}, {1}).mean", "scan(relaxed, 0, grid_max({0}, {2}), {1})",
         "tanh(histogram({0}, -1, 1, 3)[1] / 9)", "tanh(histogram({0}, -gain, 1, 2, {0})[0])"});
    const int along = dice_.between(0, axes_ - 1);
    const std::string value =
        fmt::format(fmt::runtime(form), placed(depth - 1, other), along, (along + 1) % 3);
    return moved("(" + value + ")", other, place);
  }

  /// Without `reduces_`, only in the fixed field that every recipe has.
  std::string lookup(Place place, int depth) {
    if (!looks_up_grid_) return real(place, depth);
    std::string text = "at(" + (!reduces_         ? "terrain"
                                : dice_.one_in(2) ? placed(depth - 1)
                                                  : named('r', any_place()).value());
    for (int axis = 0; axis < axes_; ++axis) {
      const std::string own = fmt::format("index[{}]", kAxes[axis]);
      text +=
          ", " +
          fill(dice_.pick<std::string>({own, own, own + " - 2", "step_count - 1", "index[A]", "I % 40 - 9"}),
               place, depth);
    }
    return text + ")";
  }

  /// A real that surely has a place, as one made of coordinates alone does not.
  std::string placed(int depth, std::optional<Place> given = std::nullopt) {
    const Place place = given ? *given : any_place();
    const std::string anchor = named('r', place).value();
    return fmt::format("({}/2 + {}/2)", anchor, real(place, depth));
  }

  std::string integer(Place place, int depth) {
    if (depth <= 0) return named('i', place).value_or(fill("index[A]", place, 0));
    return fill(dice_.pick<std::string>({"I * 40503 + I", "I - I", "I // (I % 7)", "min(abs(I), I)",
                                         "int(1e10 * R)", "int(R * 9)", "I if B else -I", "sign(I) + B",
                                         "max(I, index[A]) + step_count"}),
                place, depth);
  }

  std::string condition(Place place, int depth) {
    if (depth <= 0) return named('b', place).value_or(fill("R < R", place, 0));
    return fill(dice_.pick<std::string>({"R < R", "R >= N", "B and B", "B or not B", "I % 3 == 0", "I <= I",
                                         "B != B", "isfinite(R) and B", "S and B", "B or not S"}),
                place, depth);
  }

  /// Most are false in whole vectors, but a hint may also be wrong.
  std::string seldom(Place place, int depth) {
    return fill(dice_.pick<std::string>({"rarely(R > 0.9)", "rarely(I % 23 == 0)", "rarely(B)",
                                         "rarely(R > 0.9) or rarely(R < -0.9)", "rarely(step_count == 2)"}),
                place, depth);
  }

  std::string value_for(const Name& name, int depth) {
    if (name.type == 'i') return integer(name.place, depth);
    if (name.type == 'b') return condition(name.place, depth);
    return fmt::format("min(max({}, -2), 2)", placed(depth, name.place));
  }

  Dice& dice_;
  bool looks_up_grid_;
  int axes_;
  bool is_ensemble_;  ///< It shifts nothing.
  bool staggered_;
  bool reduces_;       ///< It may need the whole grid in its step, which keeps steps from being blocked.
  bool extended_;      ///< It has loops, assertions, lookups, random numbers and complex values.
  bool has_profiles_;  ///< It has values along fewer axes, and perhaps stretched ones.
  std::vector<bool> is_periodic_;
  std::vector<Name> names_;
};

}  // namespace paraiso::testing
