// An `assert` or a `while` acts only where the conditions around it hold.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

using GuardFilter = std::function<bool(const Guard&)>;

/// `test`, and each chosen guard. A guard at another place says nothing about it, and is left out.
[[nodiscard]] Number with_guards(Expansion& expansion, Number test, const GuardFilter& filter = {});

/// Evaluates a side of `a if c else b`, `and` or `or`, which matters only where `test` is `wanted`.
[[nodiscard]] Value evaluate_where(Scope& scope, const Value& test, bool wanted, const Expr& expr);

/// To be called before a grid value is read in other cells than its own. `verb` says how.
void note_spread(Expansion& expansion, const Number& number, std::string_view verb);

/// A bool, from an expression that must give one.
[[nodiscard]] Number evaluate_condition(Scope& scope, const Expr& expr);

void expand_assert(Scope& scope, const Statement& statement);

/// Throws, unless a loop is still finding out which values are its variables.
void raise_or_doubt(Control& control, const Fault& fault);

[[nodiscard]] vvm::Value check_of(Expansion& expansion, const Obligation& obligation);

/// Ends a block: adds the checks of what its code has asserted, and extracts it.
[[nodiscard]] vvm::Block finish_block(Expansion& expansion, std::vector<vvm::Write> writes,
                                      std::vector<vvm::Value> results);

}  // namespace paraiso::dsl
