// What math::resampled gives, a row at a time.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/math/resampling.hpp"
#include "runtime/plan/intervals.hpp"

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
    find_pattern();
  }

  /// `row(j, k)` points to entry 0 of a source. Its entries and those of `results` lie `stride` apart.
  template <class Row>
  void run(const math::Taps& y, const math::Taps& z, const Row& row, Index stride, T* results) {
    Rows rows;  // NOLINT(cppcoreguidelines-pro-type-member-init): zeroing it takes as long as a short row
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
    if (stride != 1 || pattern_.begin == pattern_.end)
      return add_columns({0, std::ssize(entries_)}, stride, results);
    add_columns({0, pattern_.begin}, 1, results);
    with_count<1, 2>(count_,
                     [&]<int kCount>() { doubles_ ? double_up<kCount>(results) : halve<kCount>(results); });
    add_columns({pattern_.end, std::ssize(entries_)}, 1, results);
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

  void add_columns(const Interval& range, Index stride, T* results) const {
    const T* const columns = columns_.data();
    with_count<0, 1, 2, 3>(count_, [&]<int kCount>() {
      for (Index i = range.begin; i < range.end; ++i) {
        T sum = 0;
#pragma GCC unroll 3
        for (int tap = 0; tap < kCount; ++tap)
          sum += entries_[i].weights[tap] * columns[entries_[i].columns[tap]];
        results[i * stride] = sum;
      }
    });
  }

  /// Where one grid has twice the cells of the other, the taps repeat but for the ends, and so need no table.
  void find_pattern() {
    const Interval inner = {1, 1 + round_down(std::ssize(entries_) - 2, 2)};
    if (inner.size() < 4 || count_ > 2) return;
    doubles_ = entries_[3].columns[0] == entries_[1].columns[0] + 1;
    for (Index i = inner.begin; i < inner.end; ++i) {
      const Entry& model = entries_[doubles_ ? 2 - i % 2 : 1];
      const Index first = model.columns[0] + (doubles_ ? (i - 1) / 2 : 2 * (i - 1));
      if (entries_[i].weights != model.weights || entries_[i].columns[0] != first ||
          entries_[i].columns[count_ - 1] != first + count_ - 1)
        return;
    }
    pattern_ = inner;
  }

  template <int kCount>
  [[nodiscard]] static T weighted(const std::array<T, 3>& weights, const T* columns) {
    const T first = T{0} + weights[0] * columns[0];
    return kCount == 1 ? first : first + weights[1] * columns[kCount - 1];
  }

  template <int kCount>
  void halve(T* results) const {
    const std::array<T, 3> weights = entries_[1].weights;
    const T* const columns = columns_.data() + entries_[1].columns[0];
    const Index length = pattern_.size();
#pragma omp simd
    for (Index i = 0; i < length; ++i) results[1 + i] = weighted<kCount>(weights, columns + 2 * i);
  }

  template <int kCount>
  void double_up(T* results) const {
    const Entry odd = entries_[1];
    const Entry even = entries_[2];
    const T* const columns = columns_.data();
    const Index pairs = pattern_.size() / 2;
#pragma omp simd
    for (Index i = 0; i < pairs; ++i) {
      results[1 + 2 * i] = weighted<kCount>(odd.weights, columns + odd.columns[0] + i);
      results[2 + 2 * i] = weighted<kCount>(even.weights, columns + even.columns[0] + i);
    }
  }

  int count_;
  int first_;
  Interval pattern_;
  bool doubles_ = false;
  std::vector<Entry> entries_;
  std::vector<T> columns_;
};

}  // namespace paraiso::runtime
