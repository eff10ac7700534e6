// Everything that a run writes in its folder, and when. All ranks make the same calls.
//
// What a leg has published is kept unchanged, or moved aside whole. Only old checkpoints are deleted.
#pragma once

#include "runner/output/legs.hpp"
#include "runner/run.hpp"

namespace paraiso::runner {

class Recorder {
 public:
  struct Options {
    std::filesystem::path folder;
    std::vector<std::filesystem::path> inputs;  ///< They stay where they are.
    bool restarts = false;
    Licence licence = Licence::Parameters;
    std::int64_t memory = 0;  ///< For copies that wait to be written, in bytes on each rank.
    Notify notify;
  };

  /// The folder is locked.
  Recorder(Solver& solver, const Origin& origin, const Options& options);

  /// Takes the state of the newest good checkpoint, and begins a leg there. False if there is none.
  [[nodiscard]] bool resume();
  /// Or else this, once the solver has been initialised. It moves any earlier run's results aside.
  /// `source` describes the checkpoint that it has started from, or is null.
  void begin(const Json& source);
  /// The folder's record, if that is of this very run, and else null. It has `diagnostics` only if the run
  /// finished.
  [[nodiscard]] Json same_run(const Json& source) const;
  /// The first frames and rows, unless it has resumed.
  void write_start();

  /// The first step count, and the first time, at which probes are due.
  [[nodiscard]] Moment next_reading() const;
  /// If they have fallen due since `before`. The ranks need not meet for it.
  void read_probes(const Moment& before);
  /// The same two for all else but a checkpoint. True if that was a row of the log. Throws if an earlier
  /// write has failed.
  [[nodiscard]] Moment next_pause() const;
  bool write_due(const Moment& before);
  /// The next time at which a step must end.
  [[nodiscard]] double next_landing() const;
  /// These two are by this rank's clock.
  [[nodiscard]] bool is_collection_due() const;
  [[nodiscard]] bool is_checkpoint_due() const;
  /// Writes what the probes have read.
  void collect();
  void write_checkpoint();

  // One of these ends the leg, once all is written.
  /// Writes whatever lacks the last step, and a checkpoint if the run has any or is one to restart.
  void finish();
  /// Gives a message that says how to go on.
  [[nodiscard]] std::string stop();
  /// With a checkpoint, from which a leg with other parameters goes on.
  void hand_over();
  void fail() { end_leg("failed"); }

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

    [[nodiscard]] bool probes() const { return block == vvm::BlockId::Probes; }
  };

  [[nodiscard]] bool is_result(const std::string& name) const;
  void clear_folder(bool keeps_checkpoints);
  void announce(const Checkpoint& checkpoint, const Changes& changes);
  void add_duties(const Json& marks);
  void write_if(const std::function<bool(const Duty&)>& is_due);
  bool commit();
  void end_leg(std::string_view state);

  const Origin& origin_;
  const vvm::Recording& recording_ = origin_.expansion.recording;
  const vvm::Cadence landings_ = {.times = recording_.landings()};
  Options options_;
  Json fingerprint_;
  Json record_;
  std::optional<Folder> folder_;
  std::optional<FrameIndex> index_;
  std::optional<StopRequests> stop_requests_;  ///< From when there is a state to checkpoint.
  std::vector<Duty> duties_;
  bool has_leg_ = false;                   ///< A finished run begins none.
  std::vector<std::int64_t> replaceable_;  ///< The steps of the checkpoints that later ones replace.
  std::int64_t checkpoint_step_ = -1;
  base::Clock::time_point checkpoint_time_ = base::Clock::now();
  base::Clock::time_point collection_time_ = checkpoint_time_;
  Spool spool_;  ///< Its jobs use all of the above, so it ends first.
  WriterContext context_;
};

}  // namespace paraiso::runner
