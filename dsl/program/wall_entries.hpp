// What a rule means for the entries that lie on the wall itself.
#pragma once

#include <functional>
#include <map>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// By component.
using WallValues = std::map<int, Number>;
/// What the rules give on a wall, if the entries there are those given, or else as they are.
using WallRules = std::function<WallValues(const WallValues& held)>;

/// What the rules give, where they would not change that again, and elsewhere the entries as they are in
/// `chain`. So it does not matter how often this is applied.
[[nodiscard]] WallValues lasting_values(Expansion& expansion, const Wall& wall, const WallValues& chain,
                                        const WallRules& rules);

/// Has Settle keep the fields as it finds them, for Unsettle, if a rule on a wall reads a field. A step might
/// otherwise tell that they were written out, if it read them at another time or with another `dt`.
void let_settling_be_undone(vvm::Program& program);

/// The ghosts of a component whose entry on the wall no rule may change. Each ghost cell's mean of two
/// entries is what it would be if `rule` held on the wall too, so a gas there has the pressure that the rule
/// means.
[[nodiscard]] vvm::Value about_own_entry(Expansion& expansion, int component, const Wall& wall,
                                         vvm::Value inside, vvm::Value rule);

}  // namespace paraiso::dsl
