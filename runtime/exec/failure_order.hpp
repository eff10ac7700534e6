// Which of several failures is reported.
#pragma once

#include <tuple>

#include "runtime/exec/state.hpp"

namespace paraiso::runtime {

struct alignas(kCacheLine) RankedFailure {
  Index rank = kNoFailure;
  paraiso_failure failure{};

  /// Of two with one rank, the one at the first cell comes first.
  [[nodiscard]] bool precedes(const RankedFailure& other) const {
    return std::tie(rank, failure.cell[2], failure.cell[1], failure.cell[0]) <
           std::tie(other.rank, other.failure.cell[2], other.failure.cell[1], other.failure.cell[0]);
  }

  /// Becomes the first of all ranks'. Loops give up on a failure, so the ranks must agree about it.
  void agree(const paraiso_network& network) {
    network.combine(network.context, this, sizeof *this, [](void* into, const void* from) {
      const auto& other = *static_cast<const RankedFailure*>(from);
      if (other.precedes(*static_cast<RankedFailure*>(into))) *static_cast<RankedFailure*>(into) = other;
    });
  }
};

}  // namespace paraiso::runtime
