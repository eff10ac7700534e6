#include "dsl/evaluate/scope.hpp"

#include <algorithm>

namespace paraiso::dsl {
const Index* Scope::find_index(const std::string& name) const {
  const auto found = std::ranges::find(indices.rbegin(), indices.rend(), name, &Index::name);
  return found == indices.rend() ? nullptr : &*found;
}

World starting_world(Expansion& expansion, Phase phase) {
  World world{.phase = phase, .time = expansion.graph.clock(vvm::Op::Time)};
  for (const Component& component : expansion.components) {
    const int number = static_cast<int>(world.components.size());
    world.components.push_back(
        expansion.graph.field(number, component.type, component.uniform, component.axes, component.set));
  }
  return world;
}

}  // namespace paraiso::dsl
