// Trials in child processes of this one.
#pragma once

#include <functional>
#include <memory>

#include "tuner/measure/probes.hpp"

namespace paraiso::tuner {

/// For one rank. It keeps each plan's solver in a child process, which is stopped between timings. So plans
/// can take turns within milliseconds, and one that crashes or hangs costs only its own trial. The calling
/// process must have no threads.
class ForkingRunner final : public TrialRunner {
 public:
  using Emitter = std::function<backends::Units(const vvm::Program&, const vvm::Plan&)>;

  /// It keeps as many solvers alive as fit in `memory_share` of the machine's memory, and at least one.
  ForkingRunner(const Workload& workload, const toolchain::Compiler& compiler, Emitter emit,
                double memory_share = 0.5);

  [[nodiscard]] Measurement measure(const vvm::Plan& plan, base::Deadline deadline) override;
  void retire(const vvm::Plan& plan) override;
  [[nodiscard]] bool small_grid_is_finite() const override { return small_grids_.is_finite(); }

 private:
  struct Worker {
    vvm::Plan plan;
    std::unique_ptr<base::Process> process;
    bool retired = false;
    double bytes = 0;
  };

  /// The life of a child process.
  [[nodiscard]] int serve(const std::filesystem::path& library, const vvm::Plan& plan,
                          const SmallGridCheck* small) const;
  [[nodiscard]] Measurement admit(const vvm::Plan& plan, base::Deadline deadline);
  /// The newest worker's next report. If there is none to be had, it is dismissed and `failure` says why.
  [[nodiscard]] std::optional<nlohmann::json> hear(base::Deadline deadline, Measurement& failure);

  Workload workload_;
  const toolchain::Compiler& compiler_;
  Emitter emit_;
  double room_;  ///< In bytes, for all workers.
  std::int64_t checked_steps_;
  SmallGrids small_grids_;
  std::optional<std::uint64_t> first_checksum_;
  double first_seconds_ = 0;
  std::vector<Worker> workers_;  ///< The most recently used last.
};

}  // namespace paraiso::tuner
