// What math::resampled gives, a row at a time.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/math/resampling.hpp"
#include "runtime/plan/description.hpp"

namespace paraiso::runtime {

/// Each thread needs its own.
template <class T>
class RowResampler {
 public:
  explicit RowResampler(const std::vector<math::Taps>& taps) : count_(taps[0].count) {
    int last = first_ = taps[0].entries[0];
    for (const math::Taps& each : taps) {
      for (int tap = 0; tap < count_; ++tap) {
        first_ = std::min(first_, each.entries[tap]);
        last = std::max(last, each.entries[tap]);
      }
    }
    columns_.resize(last + 1 - first_);
    for (const math::Taps& each : taps) {
      Entry& entry = entries_.emplace_back();
      for (int tap = 0; tap < count_; ++tap) {
        entry.columns[tap] = each.entries[tap] - first_;
        entry.weights[tap] = static_cast<T>(each.weights[tap]);
      }
    }
  }

  /// `row(j, k)` points to entry 0 of a source. Its entries and those of `results` lie `stride` apart.
  template <class Row>
  void run(const math::Taps& y, const math::Taps& z, const Row& row, Index stride, T* results) {
    Rows rows{};
    int count = 0;
    for (int c = 0; c < z.count; ++c) {
      for (int b = 0; b < y.count; ++b, ++count) {
        rows.starts[count] = row(y.entries[b], z.entries[c]) + first_ * stride;
        rows.weights[count] = static_cast<T>(z.weights[c] * y.weights[b]);
      }
    }
    with_count<1, 2, 3, 4, 6, 9>(count, [&]<int kCount>() {
      stride == 1 ? add_rows<kCount>(rows, std::integral_constant<Index, 1>{})
                  : add_rows<kCount>(rows, stride);
    });
    with_count<0, 1, 2, 3>(count_, [&]<int kCount>() { add_columns<kCount>(stride, results); });
  }

 private:
  struct Entry {
    std::array<int, 3> columns;
    std::array<T, 3> weights;
  };

  struct Rows {
    std::array<const T*, 9> starts;
    std::array<T, 9> weights;
  };

  template <int... kCounts, class Work>
  static void with_count(int count, const Work& work) {
    ((count == kCounts ? work.template operator()<kCounts>() : void()), ...);
  }

  template <int kCount, class Stride>
  void add_rows(const Rows rows, Stride stride) {
    T* const columns = columns_.data();
    const Index length = std::ssize(columns_);
#pragma omp simd
    for (Index i = 0; i < length; ++i) {
      T sum = 0;
#pragma GCC unroll 9
      for (int row = 0; row < kCount; ++row) sum += rows.weights[row] * rows.starts[row][i * stride];
      columns[i] = sum;
    }
  }

  template <int kCount>
  void add_columns(Index stride, T* results) const {
    const T* const columns = columns_.data();
    for (const Entry& entry : entries_) {
      T sum = 0;
#pragma GCC unroll 3
      for (int tap = 0; tap < kCount; ++tap) sum += entry.weights[tap] * columns[entry.columns[tap]];
      *results = sum;
      results += stride;
    }
  }

  int count_;
  int first_;
  std::vector<Entry> entries_;
  std::vector<T> columns_;
};

}  // namespace paraiso::runtime
