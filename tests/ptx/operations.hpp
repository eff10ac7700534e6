// What translated PTX is made of. The meanings are those of NVIDIA's "Parallel Thread Execution ISA".
#pragma once

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

#include "runtime/emulator/machine.hpp"

#define PTX_INLINE [[gnu::always_inline]] inline

extern char block_memory[];  // NOLINT(modernize-avoid-c-arrays): the emulator's

namespace paraiso::ptx {

using Word = std::uint64_t;
using Wide = unsigned __int128;

struct Kernel {
  std::string name;
  void (*run)(void* const* arguments);
  std::vector<std::size_t> sizes;  ///< Of its arguments.
  unsigned most_threads;
};

/// Defined by the translation.
std::vector<Kernel> kernels();
void note_division(int site, bool is_slow);

template <class T>
PTX_INLINE T as(Word bits) {
  if constexpr (std::is_same_v<T, double>) return __builtin_bit_cast(double, bits);
  if constexpr (std::is_same_v<T, float>) return __builtin_bit_cast(float, static_cast<std::uint32_t>(bits));
  return static_cast<T>(bits);
}

template <class T>
PTX_INLINE Word word(T value) {
  if constexpr (std::is_same_v<T, double>) return __builtin_bit_cast(Word, value);
  if constexpr (std::is_same_v<T, float>) return __builtin_bit_cast(std::uint32_t, value);
  return static_cast<Word>(value);
}

// NOLINTBEGIN(performance-no-int-to-ptr): registers hold addresses
template <class T>
PTX_INLINE T load(Word address, int position) {
  return reinterpret_cast<const T*>(address)[position];
}

template <class T>
PTX_INLINE void store(Word address, int position, T value) {
  reinterpret_cast<T*>(address)[position] = value;
}
// NOLINTEND(performance-no-int-to-ptr)

[[gnu::noinline]] inline Word aligned(Word address, Word bytes) {
  if ((address & (bytes - 1)) != 0) emulator::fault("a misaligned access");
  return address;
}

constexpr Word kSharedStart = 1024;

[[gnu::noinline]] inline Word in_shared(Word address) {
  const Word offset = static_cast<std::uint32_t>(address) - kSharedStart;
  if (offset >= emulator::running.shared_bytes) emulator::fault("an access outside shared memory");
  return reinterpret_cast<Word>(block_memory) + offset;
}

/// In single precision, every NaN that an operation gives is the same.
PTX_INLINE float canonical(float value) { return std::isnan(value) ? as<float>(0x7fffffff) : value; }
PTX_INLINE double canonical(double value) { return value; }

inline float fused_toward_zero(float a, float b, float c) {
  const volatile float factor = a;  // keeps the sum between the changes of mode
  std::fesetround(FE_TOWARDZERO);
  const volatile float result = std::fma(factor, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// ptxas goes the slow way for a tiny numerator, and for a quotient that is tiny or NaN.
template <class T>
T quotient(int site, T a, T b) {
  const T result = a / b;
  note_division(site, std::fabs(a) < 0x1p-969 || !(std::fabs(result) >= 0x1p-1022) || !std::isfinite(b));
  return result;
}

template <class T>
T reciprocal(int site, T value) {
  return quotient(site, T{1}, value);
}

template <class T>
T whole_quotient(T a, T b) {
  return b == 0 ? T(-1) : static_cast<T>(static_cast<__int128>(a) / b);
}

template <class T>
T whole_remainder(T a, T b) {
  return b == 0 ? T(-1) : static_cast<T>(static_cast<__int128>(a) % b);
}

/// It passes over NaN, and takes -0 for less than 0.
template <bool kGreatest, class T>
T extreme(T a, T b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == kGreatest ? b : a;
}

template <class To, class From>
To saturated(From value) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value))
    return sizeof(From) == 8 || sizeof(To) == 8 ? To(Word{1} << (8 * sizeof(To) - 1)) : 0;
  if (value >= static_cast<From>(Limits::max())) return Limits::max();
  return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
}

template <class T>
T bit_field(T value, int first, int count) {
  constexpr int kBits = 8 * sizeof(T);
  count = std::min(count, kBits - first);
  return count == 0 ? 0
                    : static_cast<T>(static_cast<Word>(value) << (kBits - first - count)) >> (kBits - count);
}

template <class T>
T with_bit_field(T field, T value, int first, int count) {
  const auto mask = static_cast<T>(((Wide{1} << count) - 1) << first);
  return (value & ~mask) | (static_cast<T>(Wide{field} << first) & mask);
}

inline Word permuted(Word low, Word high, Word choices) {
  Word result = 0;
  for (int place = 0; place < 4; ++place, choices >>= 4) {
    const Word byte = (high << 32 | low) >> 8 * (choices & 7) & 255;
    result |= ((choices & 8) == 0 ? byte : (byte >> 7) * 255) << 8 * place;
  }
  return result;
}

}  // namespace paraiso::ptx
