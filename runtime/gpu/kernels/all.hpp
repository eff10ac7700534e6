// All that generated CUDA code uses.
#pragma once

#include "runtime/gpu/kernels/borders.hpp"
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
using runtime::ComponentInfo;
using runtime::Layout;
using runtime::RepeatInfo;
using runtime::Replacement;
using runtime::TableInfo;
using runtime::WindowShape;
// NOLINTEND(misc-unused-using-decls)

/// `Dispatch` calls generated functions by number.
template <class Dispatch>
constexpr Module module_of(const Module& counts) {
  return {
      counts.sites,          counts.slices,      counts.looks_up_arrays, run_scalar_tasks_and_wraps<Dispatch>,
      apply_rules<Dispatch>, transfer<Dispatch>, copy_slices<Dispatch>,  look_for_non_finite<Dispatch>};
}

}  // namespace paraiso::device
