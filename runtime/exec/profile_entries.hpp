// Where generated code finds the entries of a profile, on every back end.
#pragma once

#include "runtime/exec/state.hpp"

namespace paraiso::runtime {

/// For eight bytes that no kernel changes. A GPU need not then read them again after each store.
template <class T>
PARAISO_ANYWHERE T unchanging(const T& member) {
#ifdef __CUDA_ARCH__
  return __builtin_bit_cast(T, __ldg(reinterpret_cast<const unsigned long long*>(&member)));
#else
  return member;
#endif
}

/// kAxes has a bit for each axis of the profile.
template <class T, int kAxes, bool kHasSlots>
[[gnu::always_inline]] PARAISO_ANYWHERE T* profile_entry(const SolverState& s, int number, Index step,
                                                         Index i, Index j, Index k) {
  const Profile& profile = unchanging(s.profiles)[number];
  char* origin = unchanging(profile.origin);
  if constexpr (kHasSlots) origin += (step & unchanging(s.slot_mask)) * unchanging(profile.slot_bytes);
  Index offset = (kAxes & 1) != 0 ? i : 0;
  if constexpr ((kAxes & 2) != 0) offset += (kAxes & 1) != 0 ? j * unchanging(profile.strides[1]) : j;
  if constexpr ((kAxes & 4) != 0) offset += (kAxes & 3) != 0 ? k * unchanging(profile.strides[2]) : k;
  return reinterpret_cast<T*>(origin) + offset;
}

}  // namespace paraiso::runtime
