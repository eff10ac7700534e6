// Digests of what values compute. They ignore names, the order of statements, and assertions.
#pragma once

#include <functional>
#include <map>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

using Digest = std::uint64_t;

/// Mixes a number's bits well. Checkpoints hold its results, so it cannot change.
[[nodiscard]] constexpr Digest scrambled(Digest bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 29;
}

/// Their order matters.
[[nodiscard]] constexpr Digest mixed(std::initializer_list<Digest> parts) {
  Digest sum = 0;
  for (const Digest part : parts) sum = scrambled(sum + part + 1);
  return sum;
}

[[nodiscard]] constexpr Digest digest_of(std::string_view text) {
  Digest sum = 0;
  for (const unsigned char byte : text) sum = scrambled(sum + byte + 1);
  return sum;
}

class Digests {
 public:
  /// What a Field, Parameter, Seed, Table or TableExtent stands for.
  using Leaf = std::function<Digest(const Node&)>;

  Digests(const Program& program, const Graph& graph, Leaf leaf);

  [[nodiscard]] Digest operator[](const Value& value) const;

 private:
  using Variables = std::vector<Digest>;

  Digest compute(NodeId id);
  Variables of_cell_loop(NodeId loop);
  [[nodiscard]] Variables of_grid_loop(const Node& repeat) const;
  [[nodiscard]] Digest of_level(const Node& descend) const;

  const Program& program_;
  const Graph& graph_;
  Leaf leaf_;
  std::vector<Digest> nodes_;
  std::map<NodeId, Variables> loops_;
};

}  // namespace paraiso::vvm
