// The meaning of a move from one grid to another over the same domain.
#pragma once

#include "runtime/math/anywhere.hpp"

namespace paraiso::math {

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call the members of std::array

/// The entries along one axis that go into an entry of the other grid. All of an axis have the same count.
struct Taps {
  int count;
  int entries[3];
  double weights[3];
};

// NOLINTEND(modernize-avoid-c-arrays)

/// Rows are combined before the entries along them, so that a processor can take whole rows as vectors.
template <class T, class Read>
PARAISO_ANYWHERE T resampled(const Taps& x, const Taps& y, const Taps& z, const Read& read) {
  T sum = 0;
  for (int a = 0; a < x.count; ++a) {
    T column = 0;
    for (int c = 0; c < z.count; ++c) {
      for (int b = 0; b < y.count; ++b)
        column +=
            static_cast<T>(z.weights[c] * y.weights[b]) * read(x.entries[a], y.entries[b], z.entries[c]);
    }
    sum += static_cast<T>(x.weights[a]) * column;
  }
  return sum;
}

}  // namespace paraiso::math
