// The arrays of a task, in the order in which the runtime hands over their views.
#pragma once

#include <vector>

#include "runtime/plan/reach.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::backends {

struct ArrayRead {
  vvm::ArrayId array = 0;
  vvm::Box footprint;  ///< Beyond the box that the kernel computes.
  vvm::Box offsets;    ///< From the row that the sweep has reached.
};

[[nodiscard]] inline runtime::Margins margins_of(const vvm::Box& box) {
  return {{box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}};
}

struct KernelPorts {
  explicit KernelPorts(const vvm::Kernel& kernel);

  [[nodiscard]] int reading(vvm::ArrayId array) const;
  [[nodiscard]] int writing(vvm::ArrayId array) const;

  std::vector<ArrayRead> reads;
  std::vector<vvm::ArrayId> writes;
};

/// For each array that the kernel reads, the offsets on which its results depend.
[[nodiscard]] std::vector<runtime::Reach> reaches_of(const vvm::Kernel& kernel);

/// Its own array, and then any others that its rules read.
[[nodiscard]] std::vector<vvm::ArrayId> arrays_of(const vvm::Fill& fill);

}  // namespace paraiso::backends
