// The clock, the equations and the order of a time step.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

/// `t`, `dt`, `state`, `rate` and their kin.
[[nodiscard]] std::vector<Builtin> time_builtins();

/// The last file that has equations, or null.
[[nodiscard]] const Document* file_with_equations(const Names& names);

/// Expands the equations once, to learn which fields are `evolving`.
void find_evolving_fields(Expansion& expansion);

/// Each file's `time_step` entry in `world`, as a uniform real.
[[nodiscard]] std::vector<Number> time_step_entries(Expansion& expansion, const World& world);
/// The least `time_step` entry in `world`, as a uniform real.
[[nodiscard]] Number least_time_step(Expansion& expansion, const World& world);

/// Throws if there are equations, and no file has a `time_step`.
void require_time_step(const Names& names);

/// Integrates the equations, and then runs each file's `step`.
void take_step(Expansion& expansion, World& world);

}  // namespace paraiso::dsl
