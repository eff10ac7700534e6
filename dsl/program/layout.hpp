// From the declarations of fields to their components and places.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Fills `expansion.fields` and `expansion.components`. The grid's shape must be known.
void lay_out_fields(Expansion& expansion);

}  // namespace paraiso::dsl
