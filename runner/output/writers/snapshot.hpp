// A copy of some of a solver's entries, from which a file can be written while the solver goes on.
#pragma once

#include <map>

#include "runner/solver.hpp"

namespace paraiso::runner {

/// It is whole on the leader, and a communicator of its own. It can only be read.
class Snapshot final : public Solver {
 public:
  /// All ranks make one. `regions` are by component.
  Snapshot(const Solver& solver, std::map<int, Region> regions)
      : Solver(solver.program(), solver.problem()), moment_(solver.now()), regions_(std::move(regions)) {
    for (const auto& [component, region] : regions_) values_[component] = solver.collect(component, region);
  }

  [[nodiscard]] Moment now() const override { return moment_; }
  [[nodiscard]] Region own(int component) const override { return regions_.at(component); }
  [[nodiscard]] std::vector<vvm::Scalar> get(int component, const Region& region) const override {
    const Region& held = regions_.at(component);
    const std::vector<vvm::Scalar>& all = values_.at(component);
    std::vector<vvm::Scalar> values;
    values.reserve(region.size());
    region.for_each([&](const vvm::Extents& entry) { values.push_back(all[held.position(entry)]); });
    return values;
  }

  std::vector<vvm::Scalar> run_block(vvm::BlockId /*block*/) override { refuse(); }
  void step(std::int64_t /*steps*/, double /*until*/, double /*pause*/) override { refuse(); }
  void set_clock(const Moment& /*moment*/) override { refuse(); }
  void set(int /*component*/, const Region& /*region*/, std::span<const vvm::Scalar> /*values*/) override {
    refuse();
  }

 private:
  [[noreturn]] static void refuse() { throw InternalError("a snapshot can only be read"); }

  Moment moment_;
  std::map<int, Region> regions_;
  std::map<int, std::vector<vvm::Scalar>> values_;
};

}  // namespace paraiso::runner
