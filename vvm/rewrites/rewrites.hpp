// The rewrites that run once, before any plan is chosen. Each is a pure function of one block.
#pragma once

#include <functional>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

/// Takes out each wrap and ghost that is read only inside the grid, and each rule for a side that is not
/// read. Walls stay. This is what lets one kernel hold several assignments to a field.
///   before:  b = wrap(a);  c = mul(b, b)
///   after:   c = mul(a, a)
[[nodiscard]] Block drop_unread_bounds(const Block& block);

/// Compares a complex magnitude with a constant without taking its root. The constant's square is adjusted
/// to the last bit, so the answer is always the same.
///   before:  less(hypot(a, b), 2)
///   after:   less(add(mul(a, a), mul(b, b)), 4)
[[nodiscard]] Block compare_squares(const Block& block);

/// Where a field that the block replaces is looked up at a uniform index along some axis, copies that row or
/// plane out first. The field can then be updated in place.
///   before:  lookup(source(d), k, j)
///   after:   lookup(slice(source(d), k), 0, j)
[[nodiscard]] Block slice_lookups(const Block& block, int axes);

/// Where a choice is between two quotients or two roots that nothing else reads, takes only one.
///   before:  select(c, div(a, b), div(d, e))
///   after:   div(select(c, a, d), select(c, b, e))
[[nodiscard]] Block choose_before_dividing(const Block& block);

/// A profile field's new value may need arrays, as one that has been through a bound does. Its entries are
/// equal along the axes that the field lacks, so this takes their greatest.
///   before:  f <- mul(wrap(f)@(0,1), 2)
///   after:   f <- lookup(max_along(mul(wrap(f)@(0,1), 2), x), 0, j)
[[nodiscard]] Block collect_profile_writes(const Program& program, Block block);

// The rewrites below change rounding, so they do not run under strict arithmetic. They leave uniform
// values alone: those cost nothing.

/// Removes `a + 0`, `a * 1`, `a * 0`, `a - a` and the like, and moves negations into sums.
[[nodiscard]] Block drop_identities(const Block& block);

/// Turns a division into a multiplication where the divisor is uniform or a profile, or serves several
/// divisions. Its square and its multiples count as the divisor too.
///   before:  c = div(a, rho);  d = div(b, rho)
///   after:   r = div(1, rho);  c = mul(a, r);  d = mul(b, r)
[[nodiscard]] Block share_reciprocals(const Block& block);

/// Multiplies uniform factors with each other, and takes one out of a sum whose terms both have it.
///   before:  mul(sub(mul(a, r), mul(b, r)), s)
///   after:   mul(sub(a, b), mul(r, s))
[[nodiscard]] Block gather_uniform_factors(const Block& block);

/// Takes the time step into the uniform factors that a rate's terms have, since in single precision a rate
/// may underflow where its change in a step does not. A rate with several readers is computed once, times
/// what their factors have in common. Other uniform factors go in only where that costs nothing. Leaves
/// double precision alone.
///   before:  mul(add(mul(a, r), mul(b, s)), dt)
///   after:   add(mul(a, mul(r, dt)), mul(b, mul(s, dt)))
[[nodiscard]] Block push_factors_into_terms(const Block& block);

/// Fuses a product into the sum that is its only reader. A flux that two cells read is thus never
/// fused, and both see the same number.
///   before:  sub(c, mul(a, b))
///   after:   fma(neg(a), b, c)
[[nodiscard]] Block fuse_multiply_add(const Block& block);

struct Rewrite {
  std::string_view name;
  std::function<Block(const Block&)> run;
  bool changes_rounding = true;
};

/// Those that the program's arithmetic allows, in order.
[[nodiscard]] std::vector<Rewrite> rewrites_for(const Program& program);

/// Runs one on each block, and verifies what it gives.
[[nodiscard]] Program rewritten(Program program, const Rewrite& rewrite);

/// Runs them all.
[[nodiscard]] Program simplify(Program program);

}  // namespace paraiso::vvm
