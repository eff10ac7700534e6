// Puts plans to the test on ranks that it starts itself, and the other end of that.
#pragma once

#include "tuner/measure/ranks_runner.hpp"

namespace paraiso::tuner {

/// If a plan crashes or hangs the ranks, it starts others for the next.
class LaunchedRunner final : public TrialRunner {
 public:
  /// `command` starts ranks that call `serve_trials`.
  LaunchedRunner(const vvm::Program& program, const toolchain::Compiler& compiler,
                 std::vector<std::string> command);
  ~LaunchedRunner() override;

  [[nodiscard]] Measurement measure(const vvm::Plan& plan, base::Deadline deadline) override;
  void retire(const vvm::Plan& plan) override { retired_.push_back(plan); }
  [[nodiscard]] bool small_grid_is_finite() const override { return is_finite_; }

  /// As the ranks found it.
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }

 private:
  void launch();

  const vvm::Program& program_;
  const toolchain::Compiler& compiler_;
  std::vector<std::string> command_;
  std::unique_ptr<base::Process> ranks_;
  Cluster cluster_;
  bool is_finite_ = true;
  std::vector<vvm::Plan> compiled_;
  std::vector<vvm::Plan> retired_;  ///< Since the last order.
  std::optional<std::uint64_t> first_checksum_;
  double first_seconds_ = 0;
};

/// Takes orders from the leader's standard input, until an empty line.
void serve_trials(const Workload& workload, runner::Communicator& comm, double memory_share);

}  // namespace paraiso::tuner
