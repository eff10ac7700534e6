// Everything that a run writes in its folder, and when. All ranks make the same calls.
#pragma once

#include "backends/toolchain/process.hpp"
#include "runner/output/writer.hpp"
#include "runner/signals.hpp"

namespace paraiso::runner {

class Recorder {
 public:
  /// `provenance` says what makes the results; it has at least `parameters` and `seed`. The folder is locked.
  Recorder(Solver& solver, const vvm::Recording& recording, const Json& provenance,
           const std::filesystem::path& folder, bool restarts, const Notify& notify);

  /// Puts the solver and the folder back as they were at the newest good checkpoint. False if there is none.
  [[nodiscard]] bool resume();
  /// Or else this, once the solver has been initialised. It moves any earlier run's results aside.
  void begin();

  /// The first step count, and the first time, at which something is due.
  [[nodiscard]] Moment next_pause() const;
  /// Writes what has fallen due since `before`, but for a checkpoint. True if that was a row of the log.
  bool write_due(const Moment& before);
  [[nodiscard]] bool is_checkpoint_due() const;
  /// Returns its path.
  std::filesystem::path write_checkpoint();
  /// Writes the last checkpoint, if the recipe has any, and then whatever lacks the last step.
  void finish();

  /// Adds to run.json.
  void describe_run(const Json& more);
  /// On the leader.
  [[nodiscard]] std::filesystem::path folder() const { return folder_ ? folder_->path() : ""; }

 private:
  struct Duty {
    std::string key;
    vvm::Cadence cadence;
    std::optional<vvm::BlockId> block;  ///< That fills what it shows.
    std::unique_ptr<Writer> writer;
    std::int64_t last_step = -1;
  };

  void clear_folder(bool keeps_checkpoints);
  void add_duties(const Json& marks);
  void write_if(const std::function<bool(const Duty&)>& is_due);

  const vvm::Recording& recording_;
  Json provenance_;
  std::optional<Folder> folder_;
  std::optional<FrameIndex> index_;
  Desk desk_;
  std::optional<StopRequests> stop_requests_;  ///< From when there is a state to checkpoint.
  std::string run_id_;
  std::vector<Duty> duties_;
  std::int64_t checkpoint_step_ = -1;
  std::string checkpoint_name_;
  backends::Clock::time_point checkpoint_time_ = backends::Clock::now();
};

}  // namespace paraiso::runner
