// What `tune` and `compare` share: benches, searches, and what is written of a trial.
#pragma once

#include "driver/driver.hpp"
#include "driver/setup.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::driver {

/// Throws InputError if the recipe's step does nothing.
void require_steps(const Setup& setup);

/// `--out`, or NAME.out. It is made now, so that a long search does not end with nowhere to write.
[[nodiscard]] std::filesystem::path writable_folder(const Setup& setup);

/// A workload, ready to have its plans measured.
struct Bench {
  /// For the running ranks, or those that it starts. It tells the setup what they find of their network.
  Bench(Setup& setup, double memory_share);

  std::optional<toolchain::Compiler> compiler;  ///< Of running ranks, only the leader has one.
  std::unique_ptr<tuner::TrialRunner> trial_runner;
};

/// Searches for so many seconds, going on from any remembered trials, and tells of each trial.
[[nodiscard]] tuner::Tuning search(const Setup& setup, tuner::TrialRunner& trial_runner,
                                   const toolchain::Compiler& compiler, double budget,
                                   base::Clock::time_point start = base::Clock::now());

/// As trials.json has it.
[[nodiscard]] Json trial_json(const Setup& setup, tuner::PlanSpace& space, const tuner::Trial& trial);
/// The same for a trial whose speeds are shares of `speed`. Null if it has none.
[[nodiscard]] Json baseline_json(const Setup& setup, tuner::Trial relative, double speed);
/// What a trials.json has besides its trials.
[[nodiscard]] Json heading_json(const Setup& setup, const std::string& compiler);

/// Also refuses what cannot be tuned: the reference, and knobs that cannot apply.
[[nodiscard]] Setup set_up_tuning(const Options& options, const Purpose& purpose);

/// Also writes plan.yaml, if there is a text for it.
[[nodiscard]] Tuned deliver(const std::filesystem::path& folder, const Json& tuning, Listener& listener,
                            const std::string& plan_text = "");

}  // namespace paraiso::driver
