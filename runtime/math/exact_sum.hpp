// A sum of doubles that does not depend on their order.
#pragma once

#include <cstdint>

#include "runtime/math/lanes.hpp"

namespace paraiso::math {

/// Holds the sum exactly, as a fixed-point number in units of 2^-1074, and rounds only when it is read.
/// It uses integers alone, so flushing subnormals does not affect it, and it can be sent as plain bytes.
class ExactSum {
 public:
  void add(double addend) {
    const Addend parts = parts_of(addend);
    overflows_ |= parts.overflows;
    digits_[parts.digit] += parts.sign * parts.low;
    digits_[parts.digit + 1] += parts.sign * parts.high;
    if (++pending_ == kMaxPending) carry();
  }

  /// For many threads, given an atomic `or`, and an atomic addition that wraps and gives the old value.
  template <class Add, class Or>
  PARAISO_ANYWHERE void add_atomically(double addend, const Add& add_to, const Or& or_into) {
    const Addend parts = parts_of(addend);
    if (parts.overflows != 0) return or_into(overflows_, parts.overflows);
    // The one thread that makes a digit wrap owes 2^64 of it, which is 1 in the next digit but one.
    const auto add_digit = [&](std::uint64_t digit, std::int64_t part) {
      for (; part != 0 && digit < kDigits; digit += 2) {
        const std::int64_t old = add_to(digits_[digit], part);
        part = part > 0 ? (old > INT64_MAX - part ? 1 : 0) : (old < INT64_MIN - part ? -1 : 0);
      }
    };
    add_digit(parts.digit, parts.sign * parts.low);
    add_digit(parts.digit + 1, parts.sign * (parts.high & kDigitMask));
    add_digit(parts.digit + 2, parts.sign * (parts.high >> kDigitBits));
  }

  void merge(ExactSum other) {
    carry();
    other.carry();
    for (int i = 0; i < kDigits; ++i) digits_[i] += other.digits_[i];
    overflows_ |= other.overflows_;
    carry();
  }

  /// The sum, rounded to nearest even. A NaN or opposite infinities give NaN, and a zero is +0.
  [[nodiscard]] PARAISO_ANYWHERE double value() const {
    using namespace detail;
    if (overflows_ != 0) return overflows_ == kUp ? kInfinity : overflows_ == kDown ? -kInfinity : kNaN;
    ExactSum sum = *this;
    sum.carry();
    if (sum.digits_[kDigits - 1] >= 0) return from_bits<double>(sum.rounded_bits());
    for (std::int64_t& digit : sum.digits_) digit = -digit;
    sum.carry();
    return from_bits<double>(sum.rounded_bits() | kSignBit);
  }

 private:
  static constexpr int kDigitBits = 32;
  static constexpr std::int64_t kDigitMask = (std::int64_t{1} << kDigitBits) - 1;
  /// A double spans 2098 bits; the other 78 are room for the count of addends.
  static constexpr int kDigits = 68;
  /// An addend changes a digit by less than 2^52, so a sum this far behind stays within 63 bits.
  static constexpr int kMaxPending = 512;
  static constexpr int kSpecialExponent = 0x7ff;
  static constexpr unsigned kUp = 1;
  static constexpr unsigned kDown = 2;

  struct Addend {
    unsigned overflows;
    std::uint64_t digit;
    std::int64_t sign;
    std::int64_t low;
    std::int64_t high;  ///< For the next digit, and up to 52 bits long.
  };

  PARAISO_ANYWHERE static Addend parts_of(double addend) {
    using namespace detail;
    const std::uint64_t bits = to_bits(addend);
    const std::uint64_t exponent = (bits & ~kSignBit) >> kFractionBits;
    if (exponent == kSpecialExponent)
      return {(bits & kFractionMask) != 0 ? kUp | kDown : bits >= kSignBit ? kDown : kUp};
    const std::uint64_t normal = exponent != 0 ? 1 : 0;
    const std::uint64_t position = exponent - normal;
    const std::uint64_t mantissa = (bits & kFractionMask) | normal << kFractionBits;
    const std::uint64_t shift = position % kDigitBits;
    return {0, position / kDigitBits, static_cast<std::int64_t>(bits) >> 63 | 1,
            static_cast<std::int64_t>(mantissa << shift & kDigitMask),
            static_cast<std::int64_t>(mantissa >> (kDigitBits - shift))};
  }

  /// Brings every digit into [0, 2^32), but for the last, which keeps the sign.
  PARAISO_ANYWHERE void carry() {
    std::int64_t carried = 0;
    for (int i = 0; i + 1 < kDigits; ++i) {
      const std::int64_t low = (digits_[i] & kDigitMask) + carried;
      carried = (digits_[i] >> kDigitBits) + (low >> kDigitBits);
      digits_[i] = low & kDigitMask;
    }
    digits_[kDigits - 1] += carried;
    pending_ = 0;
  }

  /// The bits of the nearest double, for a sum that is carried and not negative.
  [[nodiscard]] PARAISO_ANYWHERE std::uint64_t rounded_bits() const {
    using namespace detail;
    int top = kDigits - 1;
    while (top > 2 && digits_[top] == 0) --top;
    // Three digits hold the mantissa and the rounding bit. Lower ones only break ties.
    __uint128_t head = 0;
    for (int i = top; i > top - 3; --i) head = head << kDigitBits | static_cast<std::uint64_t>(digits_[i]);
    bool tail = false;
    for (int i = 0; i <= top - 3; ++i) tail = tail || digits_[i] != 0;

    int dropped = 0;
    bool half = false;
    for (; head >> (kFractionBits + 1) != 0; head >>= 1, ++dropped) {
      tail = tail || half;
      half = (head & 1) != 0;
    }
    const auto mantissa = static_cast<std::uint64_t>(head);
    const bool round_up = half && (tail || (mantissa & 1) != 0);
    // The mantissa's leading bit, and any carry from rounding, add themselves to the exponent.
    const std::uint64_t position = (top - 2) * kDigitBits + dropped;
    const std::uint64_t bits = (position << kFractionBits) + mantissa + (round_up ? 1 : 0);
    return bits < to_bits(kInfinity) ? bits : to_bits(kInfinity);
  }

  std::int64_t digits_[kDigits] = {};  ///< Least significant first.
  int pending_ = 0;                    ///< Addends since the last carry.
  unsigned overflows_ = 0;             ///< The directions of infinite addends. A NaN counts as both.
};

}  // namespace paraiso::math
