// What is settled before any block is expanded: the grid, the parameters and the stopping rule.
#pragma once

#include <cstdint>
#include <string_view>

#include "dsl/evaluate/scope.hpp"
#include "dsl/recipe.hpp"

namespace paraiso::dsl {

/// Each fills its part of the recipe. The grid comes first, because constants may use `dimension`.
void set_up_grid(Expansion& expansion, const Overrides& overrides, vvm::Problem& problem);
void set_up_parameters(Expansion& expansion, Recipe& recipe);
void set_up_run(Expansion& expansion, const Overrides& overrides, vvm::Problem& problem);

/// See vvm::BlockId::Defaults.
[[nodiscard]] vvm::Block defaults_block(Scope& observer, const Overrides& overrides,
                                        const vvm::Problem& problem);

// The present value of an entry of the recipe that is made of constants and parameters.
[[nodiscard]] std::int64_t read_count(Expansion& expansion, const Expr& expr, std::string_view role);
[[nodiscard]] double read_real(Expansion& expansion, const Expr& expr);
/// A number, or a list of them.
[[nodiscard]] std::vector<double> read_reals(Expansion& expansion, const Expr& expr);
/// A list of those.
[[nodiscard]] std::vector<std::vector<double>> read_rows(Scope& scope, const Expr& expr);

/// The value of a number made of constants and parameters. Throws unless it is whole.
[[nodiscard]] std::int64_t present_integer(const Expansion& expansion, const Number& number,
                                           std::string_view role);

}  // namespace paraiso::dsl
