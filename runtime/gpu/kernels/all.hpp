// All that generated CUDA code uses.
#pragma once

#include "runtime/exec/point_entries.hpp"
#include "runtime/exec/profile_entries.hpp"
#include "runtime/gpu/kernels/borders.hpp"
#include "runtime/gpu/kernels/collect.hpp"
#include "runtime/gpu/kernels/marching.hpp"
#include "runtime/gpu/kernels/scalar_tasks.hpp"
#include "runtime/gpu/kernels/sources.hpp"
#include "runtime/gpu/kernels/totals.hpp"
#include "runtime/math/random.hpp"

namespace paraiso::device {

// NOLINTBEGIN(misc-unused-using-decls): generated tables name these
using runtime::ArrayInfo;
using runtime::ArrayRead;
using runtime::Bound;
using runtime::BoxWork;
using runtime::CollectInfo;
using runtime::ComponentInfo;
using runtime::deposit_at;
using runtime::DescentInfo;
using runtime::gather_deposit;
using runtime::Layout;
using runtime::LevelInfo;
using runtime::LinesInfo;
using runtime::point_array;
using runtime::PointArrayInfo;
using runtime::PointSetInfo;
using runtime::PointWorkInfo;
using runtime::profile_entry;
using runtime::ProfileInfo;
using runtime::RepeatInfo;
using runtime::Replacement;
using runtime::TableInfo;
using runtime::TabulateInfo;
using runtime::WindowShape;
// NOLINTEND(misc-unused-using-decls)

/// `Dispatch` calls generated functions by number.
template <class Dispatch, bool kCollects, bool kResamples>
constexpr Module module_of(Module module) {
  module.run_scalar_tasks_and_wraps = run_scalar_tasks_and_wraps<Dispatch>;
  module.apply_rules = apply_rules<Dispatch>;
  module.transfer = transfer<Dispatch>;
  module.copy_slices = copy_slices<Dispatch>;
  module.look_for_non_finite = look_for_non_finite<Dispatch>;
  if constexpr (kCollects) {
    module.add_to_totals = add_to_totals<Dispatch>;
    module.store_totals = store_totals<Dispatch>;
  }
  if constexpr (kResamples) module.resample = resample<Dispatch>;
  return module;
}

}  // namespace paraiso::device
