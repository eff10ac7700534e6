// Counters: uniform totals that any block can add to, even `equations`. They are no part of the state.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// The total as the block found it, so that adding to it changes nothing that has been worked out.
[[nodiscard]] Value read_counter(Expansion& expansion, const Field& counter);

[[nodiscard]] bool is_counter(const Expansion& expansion, const Value& value);

void add_to_counter(Scope& scope, const Statement& statement, const Field& counter);

/// Carries what a stage has counted back to the world that asked for its rate.
void keep_counts(const Expansion& expansion, const World& stage, World& caller);

/// The total after both branches of an `if` with a grid condition, which are computed in all cells.
[[nodiscard]] Number both_counts(Scope& scope, int component, const World& yes, const World& no);

[[nodiscard]] Fault counter_misused(const Field& counter);

}  // namespace paraiso::dsl
