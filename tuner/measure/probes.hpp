// How a plan's solver is checked and timed, on one rank or several.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "runner/fields.hpp"
#include "tuner/measure/trial_runner.hpp"
#include "tuner/workload.hpp"

namespace paraiso::tuner {

/// A few steps on a small odd grid, by the interpreter and then by each plan.
class SmallGridCheck {
 public:
  SmallGridCheck(const Workload& workload, std::int64_t steps, const vvm::Extents& cells,
                 runner::Communicator& comm);
  SmallGridCheck(const SmallGridCheck&) = delete;

  /// The plan's checksum, with its tiles shrunk to suit.
  [[nodiscard]] std::uint64_t run(const std::filesystem::path& library, const vvm::Plan& plan,
                                  runner::Communicator& comm) const;
  /// Runs the interpreter. It must come first.
  void expect(runner::Communicator& comm);

  [[nodiscard]] std::uint64_t expected() const { return expected_.checksum; }
  /// False if the recipe fails on this grid, so that comparing there proves little.
  [[nodiscard]] bool is_finite() const { return expected_.finite; }

 private:
  struct Outcome {
    std::uint64_t checksum = 0;
    bool finite = false;
  };

  [[nodiscard]] Outcome run(runner::Solver& solver) const;

  Workload workload_;
  vvm::Problem small_;
  std::int64_t steps_;
  std::vector<runner::StartingValues> starting_values_;
  bool perturbed_ = true;
  Outcome expected_;
};

/// The checks that plans need, each made once. All ranks of the communicator make the same calls.
class SmallGrids {
 public:
  SmallGrids(const Workload& workload, runner::Communicator& comm);

  /// One with room for the plan's halos and fused marches. Null if it is too large to interpret.
  [[nodiscard]] const SmallGridCheck* fitting(const vvm::Plan& plan);
  [[nodiscard]] bool is_finite() const { return is_finite_; }

 private:
  const SmallGridCheck& of(vvm::Extents least, std::int64_t steps);

  Workload workload_;
  runner::Communicator& comm_;
  std::int64_t steps_;
  std::map<std::pair<vvm::Extents, std::int64_t>, SmallGridCheck> checks_;
  bool is_finite_;
};

/// How many steps show a plan's faults: one more if they can be blocked.
[[nodiscard]] std::int64_t checked_steps(const vvm::Program& program);

/// Times batches of steps. It goes on past the recipe's own end, and starts afresh if that breaks the run. A
/// step with a loop may have nothing left to do by then, so that starts afresh at the end.
class Stopwatch {
 public:
  using Factory = std::function<std::unique_ptr<runner::Solver>()>;

  /// `fresh` makes a solver that has yet to be initialised.
  explicit Stopwatch(Factory fresh);

  /// Takes the first few steps, and gives their checksum. If `must_be_finite`, it throws RunError otherwise.
  std::uint64_t warm_up(std::int64_t steps, bool must_be_finite);
  /// Of the slowest rank, in cell updates per second.
  double speed();
  /// Over some of those batches.
  [[nodiscard]] const Profile& profile() const { return profile_; }

 private:
  void restart();
  void note_loops(const std::vector<double>& shares);

  Factory fresh_;
  std::unique_ptr<runner::Solver> solver_;
  std::int64_t blocks_ = 1;
  std::int64_t batches_ = 0;
  Profile profile_;
  std::vector<std::vector<double>> loop_samples_;  ///< For each loop.
  std::int64_t last_step_ = INT64_MAX;
};

}  // namespace paraiso::tuner
