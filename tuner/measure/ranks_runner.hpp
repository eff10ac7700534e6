// Puts plans to the test on the ranks that are running this very program. They cannot be forked.
#pragma once

#include "tuner/measure/probes.hpp"

namespace paraiso::tuner {

/// All ranks make the same calls, and get the same answers. Only the leader compiles, or minds a deadline.
class RanksRunner final : public TrialRunner {
 public:
  RanksRunner(const Workload& workload, runner::Communicator& comm, double memory_share);

  [[nodiscard]] Measurement measure(const vvm::Plan& plan, base::Deadline deadline) override;
  void retire(const vvm::Plan& plan) override;
  [[nodiscard]] bool small_grid_is_finite() const override { return small_grids_.is_finite(); }

  /// Of the first plan on the real grid. It may be taken over from an earlier trial runner.
  std::optional<std::uint64_t> first_checksum;

 private:
  struct Contestant {
    vvm::Plan plan;
    std::unique_ptr<Stopwatch> stopwatch;
    bool retired = false;
  };

  Measurement admit(const vvm::Plan& plan, base::Deadline deadline);

  Workload workload_;
  runner::Communicator& comm_;
  std::optional<toolchain::Compiler> compiler_;
  double room_;  ///< In bytes, for all of one rank's solvers.
  std::int64_t checked_steps_;
  SmallGrids small_grids_;
  std::vector<Contestant> contestants_;  ///< The most recently used last.
};

/// Lets the leader alone decide what to measure, while the other ranks `follow`.
class LeadingRunner final : public TrialRunner {
 public:
  LeadingRunner(TrialRunner& shared, runner::Communicator& comm, int axes)
      : shared_(shared), comm_(comm), axes_(axes) {}

  [[nodiscard]] Measurement measure(const vvm::Plan& plan, base::Deadline deadline) override;
  void retire(const vvm::Plan& plan) override;
  [[nodiscard]] bool small_grid_is_finite() const override { return shared_.small_grid_is_finite(); }

  /// Returns once the leader has called `dismiss`.
  void follow();
  void dismiss() { comm_.broadcast(""); }

 private:
  TrialRunner& shared_;
  runner::Communicator& comm_;
  int axes_;
};

}  // namespace paraiso::tuner
