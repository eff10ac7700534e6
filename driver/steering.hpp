// Changing a parameter while a run goes on. The new value takes effect as in a restart, so it starts a leg.
#pragma once

#include "driver/setup.hpp"

namespace paraiso::driver {

/// Those that a step reads, with their values. A list is whole, as `--set` takes it.
[[nodiscard]] Json steerable_parameters(const Setup& setup);

/// Throws InputError unless a restart from the run with this `origin` would take the change. All ranks call
/// it.
[[nodiscard]] std::unique_ptr<Setup> steered(const Setup& setup, const runner::Origin& origin,
                                             const std::string& name, const std::string& value);

}  // namespace paraiso::driver
