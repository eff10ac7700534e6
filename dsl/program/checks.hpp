// The blocks that tell what has gone wrong with a run, and cost nothing in a step.
#pragma once

#include <string_view>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Fills in BlockId::Check, Notes and TimeSteps. It may add components, so it comes after the outputs.
void expand_checks(Expansion& expansion, vvm::Program& program);

/// Throws unless the code in hand is part of `check`, and in no loop or rule.
void require_checking(const Scope& scope, std::string_view subject);

/// Gives a site the values that its text shows, from the cell at which `fails` is true.
void show_at_failure(Scope& scope, const std::vector<Expr>& shown, const Number& fails, int site);

void expand_note(Scope& scope, const Statement& statement);

}  // namespace paraiso::dsl
