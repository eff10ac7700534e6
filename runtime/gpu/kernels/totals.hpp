// Reductions whose value does not depend on the order of threads. Each thread accumulates alone, a block
// merges its threads, and its first adds the result to a Total in device memory, which starts as
// zeros.
#pragma once

#include "runtime/gpu/kernels/marching.hpp"
#include "runtime/math/exact_sum.hpp"
#include "runtime/math/wide.hpp"

namespace paraiso::device {

constexpr unsigned kWholeWarp = 0xffffffff;
constexpr int kWarp = 32;

__device__ inline int lane() { return static_cast<int>(threadIdx.x) % kWarp; }

/// What `merge_block` needs of shared memory.
constexpr int with_room_to_merge(int shared_bytes) {
  constexpr int kBytes = kWarp * 3 * sizeof(double);
  return shared_bytes > kBytes ? shared_bytes : kBytes;
}

/// Merges the `part` of each of a block's threads, in its warp and then between warps, and is true for the
/// one that ends with all. `merge_warp` does the first. Shared memory must hold nothing else by now.
template <class Part, class MergeWarp>
__device__ bool merge_block(Part& part, const MergeWarp& merge_warp) {
  merge_warp();
  if (blockDim.x == kWarp) return lane() == 0;
  auto* parts = reinterpret_cast<Part*>(block_memory);
  __syncthreads();
  if (lane() == 0) parts[threadIdx.x / kWarp] = part;
  __syncthreads();
  if (threadIdx.x >= kWarp) return false;
  part = threadIdx.x < blockDim.x / kWarp ? parts[threadIdx.x] : Part{};
  merge_warp();
  return lane() == 0;
}

/// The least or greatest entry, or NaN if any is NaN.
template <class T, bool kGreatest>
class Extreme {
  using Key = std::conditional_t<sizeof(T) == sizeof(Word), Word, unsigned>;
  static constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);

 public:
  /// CUDA has no atomic minimum of reals, so it holds an integer that is greater for a better entry.
  struct Total {
    Key key;

    void merge(const Total& other) { key = math::max(key, other.key); }

    [[nodiscard]] __device__ auto value() const {
      const Key ordered = kGreatest ? key : ~key;
      if constexpr (math::Real<T>) {
        if (key == ~Key{0}) return math::detail::kNaN;
        const T best = __builtin_bit_cast(T, (ordered & kSign) != 0 ? ordered ^ kSign : ~ordered);
        return static_cast<double>(best) + 0.0;  // -0 becomes +0
      } else {
        return Index{static_cast<Int>(ordered ^ kSign)};
      }
    }
  };

  __device__ explicit Extreme(Total& total) : total_(total) {}

  __device__ void add(T entry) {
    const auto bits = __builtin_bit_cast(Key, entry);
    const Key ordered = math::Real<T> && (bits & kSign) != 0 ? ~bits : bits ^ kSign;
    // NOLINTNEXTLINE(misc-redundant-expression): true for NaN
    key_ = math::max(key_, entry != entry ? ~Key{0} : kGreatest ? ordered : ~ordered);
  }

  __device__ void finish() {
    const auto merge_warp = [this] {
      for (int distance = kWarp / 2; distance > 0; distance /= 2)
        key_ = math::max(key_, __shfl_down_sync(kWholeWarp, key_, distance));
    };
    if (merge_block(key_, merge_warp)) atomicMax(&total_.key, key_);
  }

 private:
  Total& total_;
  Key key_ = 0;
};

template <class T>
using Least = Extreme<T, false>;
template <class T>
using Greatest = Extreme<T, true>;

PARAISO_APART __device__ inline void spill(math::ExactSum& total, double addend) {
  total.add_atomically(
      addend,
      [](std::int64_t& digit, std::int64_t part) {
        return static_cast<std::int64_t>(atomicAdd(reinterpret_cast<Word*>(&digit), static_cast<Word>(part)));
      },
      [](unsigned& flags, unsigned more) { atomicOr(&flags, more); });
}

template <class T>
class Sum;

/// Exact. A thread keeps a sum, the rounding errors of that sum, and the errors of those. What even the third
/// cannot hold, which is rare, goes to the total at once.
template <>
class Sum<Real> {
 public:
  using Total = math::ExactSum;

  __device__ explicit Sum(Total& total) : total_(total) {}

  __device__ void add(double rest) {
    // Within these bounds no partial sum overflows, and no error is subnormal.
    const double size = math::abs(rest);
    if (size < 0x1p900 && size >= 0x1p-900)
      rest = add_to(sums_.third, add_to(sums_.second, add_to(sums_.first, rest)));
    if (math::detail::to_bits(rest) << 1 != 0) spill(total_, rest);
  }

  __device__ void finish() {
    if (!merge_block(sums_, [this] { merge_warp(); })) return;
    if (sums_.first != 0) spill(total_, sums_.first);
    if (sums_.second != 0) spill(total_, sums_.second);
    if (sums_.third != 0) spill(total_, sums_.third);
  }

 private:
  struct Sums {
    double first, second, third;
  };

  __device__ void merge_warp() {
    PARAISO_UNROLL(1)
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      const double first = __shfl_down_sync(kWholeWarp, sums_.first, distance);
      const double second = __shfl_down_sync(kWholeWarp, sums_.second, distance);
      const double third = __shfl_down_sync(kWholeWarp, sums_.third, distance);
      if (lane() >= distance) continue;
      add(first);
      add(second);
      add(third);
    }
  }

  __device__ static double add_to(double& level, double term) {
    const math::detail::Wide<double> sum = math::detail::wide_sum(level, term);
    level = sum.high;
    return sum.low;
  }

  Total& total_;
  Sums sums_{};
};

template <>
class Sum<Int> {
 public:
  struct Total {
    Word sum;

    void merge(const Total& other) { sum += other.sum; }
    [[nodiscard]] __device__ Index value() const { return static_cast<Index>(sum); }
  };

  __device__ explicit Sum(Total& total) : total_(total) {}

  __device__ void add(Int entry) { sum_ += static_cast<Word>(Index{entry}); }

  __device__ void finish() {
    const auto merge_warp = [this] {
      for (int distance = kWarp / 2; distance > 0; distance /= 2)
        sum_ += __shfl_down_sync(kWholeWarp, sum_, distance);
    };
    if (merge_block(sum_, merge_warp) && sum_ != 0) atomicAdd(&total_.sum, sum_);
  }

 private:
  Total& total_;
  Word sum_ = 0;
};

/// Its value, leaving it empty for the next reduction.
template <class Total>
PARAISO_APART __device__ auto take(Total& total) {
  const auto value = total.value();
  total = {};
  return value;
}

template <class Totals>
constexpr runtime::TotalsInfo kDeviceTotalsOf = {
    sizeof(Totals), nullptr,
    [](void* into, const void* from) {
      static_cast<Totals*>(into)->merge(*static_cast<const Totals*>(from));
    },
    nullptr};

}  // namespace paraiso::device
