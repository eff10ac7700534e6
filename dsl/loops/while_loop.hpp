// Expands `while`, and closes one expanded pass into a loop of the graph.
#pragma once

#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Expands the body again and again, until it has found each value that one pass hands to the next, and the
/// widest type, kind and place that it reaches.
void expand_while(Scope& scope, const Statement& statement);

/// One of the two, with the lists, records and complex leaves that either has.
[[nodiscard]] Value in_common_shape(Arithmetic& arithmetic, const Value& first, const Value& second,
                                    std::size_t which);

/// All three have one sort, kind and place.
struct LoopVariable {
  Number variable;
  Number first;
  Number next;
};

struct ExpandedLoop {
  Span span;
  int level = 0;
  OpenLoop traits;
  std::vector<LoopVariable> variables;  ///< The condition first, as yet without its guards.
  std::vector<Obligation> obligations;  ///< Of one pass.
};

/// The last value of each variable. The loop is no longer among the open ones.
[[nodiscard]] std::vector<Number> close_loop(Scope& scope, ExpandedLoop loop);

}  // namespace paraiso::dsl
