// Accumulators whose value does not depend on the order of what they are given, so tiles and threads
// cannot change it. Each `add` takes the first `count` lanes; `count` may be out of range either way.
#pragma once

#include "runtime/cpu/kernels/arrays.hpp"
#include "runtime/math/exact_sum.hpp"

namespace paraiso::runtime {

/// The least or greatest entry, or NaN if any is NaN.
template <class T, bool kGreatest>
class Extreme {
 public:
  PARAISO_INLINE void add(LanesOf<T> lanes, Index count) {
    if (count < kLanes) [[unlikely]] {
      lanes = math::select(math::less(counting(0), splat(static_cast<Int>(count))), lanes, best_);
    }
    // NOLINTNEXTLINE(misc-redundant-expression): true for NaN, which then stays
    best_ = lanes != lanes ? lanes : kGreatest ? math::max(lanes, best_) : math::min(lanes, best_);
  }
  void merge(const Extreme& other) { add(other.best_, kLanes); }

  [[nodiscard]] auto value() const {
    T best = best_[0];
    for (int lane = 1; lane < kLanes; ++lane) {
      best = kGreatest ? math::sticky_max(best, T{best_[lane]}) : math::sticky_min(best, T{best_[lane]});
    }
    if constexpr (math::Real<T>) {
      return static_cast<double>(best) + 0.0;  // -0 becomes +0
    } else {
      return Index{best};
    }
  }

 private:
  static constexpr T worst() {
    if constexpr (math::Real<T>) {
      return static_cast<T>(kGreatest ? -__builtin_inf() : __builtin_inf());
    } else {
      return kGreatest ? INT32_MIN : INT32_MAX;
    }
  }

  LanesOf<T> best_ = splat(worst());
};

template <class T>
using Least = Extreme<T, false>;
template <class T>
using Greatest = Extreme<T, true>;

template <class T>
class Sum;

/// Exact. Each lane keeps a sum, the rounding errors of that sum, and the errors of those. What even the
/// third cannot hold, which is rare, goes to the fixed-point accumulator.
template <>
class Sum<Real> {
 public:
  PARAISO_INLINE void add(Reals lanes, Index count) {
    if (!any(RealBits(lanes))) return;  // as in a count of what seldom happens
    if (count < kLanes) [[unlikely]] {
      lanes = math::select(math::less(counting(0), splat(static_cast<Int>(count))), lanes, Reals{});
    }
#ifdef PARAISO_SINGLE
    add_doubles(__builtin_convertvector(__builtin_bit_cast(Halves, lanes).low, Doubles));
    add_doubles(__builtin_convertvector(__builtin_bit_cast(Halves, lanes).high, Doubles));
#else
    add_doubles(lanes);
#endif
  }
  [[gnu::noinline]] void merge(const Sum& other) { exact_.merge(other.settled()); }
  [[nodiscard, gnu::noinline]] double value() const { return settled().value(); }

 private:
  PARAISO_INLINE void add_doubles(Doubles rest) {
    // Within these bounds no partial sum overflows, and no error is subnormal and so flushed.
    const Doubles size = math::detail::magnitude(rest);
    if (any(~(size < 0x1p900) | ((size < 0x1p-900) & (math::detail::to_bits(size) != 0)))) [[unlikely]] {
      spill(exact_, rest);
      return;
    }
    rest = add_to(levels_[1], add_to(levels_[0], rest));
    if (!any(rest != 0)) return;
    rest = add_to(levels_[2], rest);
    if (any(rest != 0)) [[unlikely]] {
      spill(exact_, rest);
    }
  }
  /// Knuth's error-free sum. It gives what the level could not hold.
  PARAISO_INLINE static Doubles add_to(Doubles& level, Doubles term) {
    const Doubles before = level;
    level = before + term;
    const Doubles taken = level - before;
    return (before - (level - taken)) + (term - taken);
  }
  [[gnu::noinline]] static void spill(math::ExactSum& exact, Doubles lanes) {
    for (int lane = 0; lane < math::detail::kLanes<Doubles>; ++lane) exact.add(lanes[lane]);
  }
  [[nodiscard]] math::ExactSum settled() const {
    math::ExactSum all = exact_;
    for (const Doubles& level : levels_) spill(all, level);
    return all;
  }

  Doubles levels_[3] = {};
  math::ExactSum exact_{};
};

template <>
class Sum<Int> {
 public:
  PARAISO_INLINE void add(Ints lanes, Index count) {
    if (count < kLanes) [[unlikely]] {
      lanes = counting(0) < static_cast<Int>(count) ? lanes : Ints{};
    }
    sums_ += __builtin_convertvector(lanes, Wide);
  }
  void merge(const Sum& other) { sums_ += other.sums_; }

  [[nodiscard]] Index value() const {
    std::uint64_t sum = 0;
    for (int lane = 0; lane < kLanes; ++lane) sum += sums_[lane];
    return static_cast<Index>(sum);
  }

 private:
  using Wide [[gnu::vector_size(kLanes * sizeof(Index))]] = std::uint64_t;

  Wide sums_{};
};

}  // namespace paraiso::runtime
