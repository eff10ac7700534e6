// Fields with `equals`. One is worked out from the state wherever it is read, but keeps its value between
// steps. So a solve can start from its last result, and the first stage of a step needs none.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// A world in which the field's components hold its present value, and are read as they are.
[[nodiscard]] World with_present_value(Expansion& expansion, World& world, const Field& field);

/// Gives a stage's values to the world that asked for its rate, as the next to start from.
void keep_last_values(const World& stage, World& caller);

/// Finds those whose value from the end of one step holds at the start of the next.
void find_lasting_fields(Expansion& expansion);

/// Assigns each its value at `time`, for the end of a block. A private one that nothing reads is left alone.
void work_out_dependent_fields(Expansion& expansion, World& world, vvm::Value time);

}  // namespace paraiso::dsl
