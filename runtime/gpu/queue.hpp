// Launches a solver's work in order, on one stream. A launch costs microseconds, so small jobs wait here
// until they can go together.
#pragma once

#include <map>

#include "runtime/gpu/replays.hpp"
#include "runtime/gpu/state.hpp"
#include "runtime/gpu/wraps.hpp"

namespace paraiso::device {

class Queue {
 public:
  Queue(const Decomposition& grid, const Storage& storage, State& state, Replays& replays);

  void add_scalar_task(const ScalarTask& scalar_task);
  /// A fill or a copy.
  void add_border_work(const Task& task, const Boxes& boxes, const char* uniforms);
  /// Along all axes of a periodic box.
  void add_wraps(int array, const Margins& ghosts);
  /// `arrays` are the march's reads and then its writes.
  void add_march(const MarchInfo& march, const std::vector<int>& arrays, const Boxes& boxes,
                 const char* uniforms);
  /// It finds the entries of arrays that adjoin `near`.
  void add_box_work(const runtime::BoxWork& work, const Region& box, const Region& near,
                    const char* uniforms);
  /// These two go at once, after all that waits.
  void add_to_totals(const CollectJob& job);
  void store_totals(const CollectJob& job);
  /// So does this.
  void resample(const ResampleJob& job);
  void flush();
  /// The same, and what has been recorded goes to the stream.
  void submit();

  /// At once.
  void launch_transfers(const std::vector<Transfer>& jobs);
  /// Afterwards, the solver's `found_non_finite` tells.
  void look_for_non_finite(const Transfer& box);

  /// How many of its blocks the GPU holds at once. Throws a Refusal if it cannot hold one.
  Index resident_blocks(const MarchInfo& march);

  /// While steps are queued on one rank, they may be replayed.
  void set_stepping(bool is_stepping) { replays_.set_recording(is_stepping && settings_.network == nullptr); }
  void push();
  void pull();

  [[nodiscard]] cudaStream_t stream() const { return replays_.stream(); }

 private:
  /// Border work that can run at once.
  struct Wave {
    WrapSet wraps;
    std::vector<Transfer> transfers;
    std::vector<std::pair<RuleJob, std::vector<View>>> rules;
    std::vector<const char*> read;  ///< These two leave out the wraps.
    std::vector<const char*> written;
  };

  /// The first that may come after all work on these arrays, or without `minds_wraps` all but the wraps.
  [[nodiscard]] std::size_t first_free_wave(const List<int>& read, int written, bool minds_wraps) const;
  Wave& wave_at(std::size_t place);
  Wave& wave_for(const List<int>& read, int written);
  void add_fill(const FillInfo& fill, const Boxes& boxes, const char* uniforms);
  void add_wrap(int array, int axis, const Region& box);
  void add_ghosts(int array, const WrapSet::Copy& copy);
  void launch_wraps(const WrapSet& wraps);
  void launch_rules(const Wave& wave);
  void launch_march(const MarchInfo& march, const std::vector<int>& arrays, std::span<const Region> boxes);
  void tell_of_moved_arrays();
  [[nodiscard]] unsigned blocks_for(Index entries) const;

  const paraiso_settings& settings_;
  const Storage& storage_;
  State& state_;
  Replays& replays_;  ///< Which the queues of all grids share.
  int multiprocessors_;
  Launch launch_{};
  ScalarTasks scalar_tasks_{};  ///< They come before the waves, or with the first one's wraps.
  std::vector<Wave> waves_;
  std::vector<char*> told_;  ///< The origins that lookups will find.
  std::map<const MarchInfo*, Index> resident_;
};

}  // namespace paraiso::device
