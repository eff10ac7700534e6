// Launches a solver's work in order, on one stream. A launch costs microseconds, so small jobs wait here
// until they can go together.
#pragma once

#include <map>

#include "runtime/gpu/state.hpp"

namespace paraiso::device {

class Queue {
 public:
  Queue(const Decomposition& grid, const Storage& storage, State& state, cudaStream_t stream);

  void add_scalar_task(const ScalarTask& scalar_task);
  /// A fill or a copy.
  void add_border_work(const Task& task, const Boxes& boxes, const char* uniforms);
  /// `origins` are those of the march's reads and then of its writes.
  void add_march(const MarchInfo& march, const std::vector<char*>& origins, const Boxes& boxes,
                 const char* uniforms);
  void flush();

  /// At once.
  void launch_transfers(const std::vector<Transfer>& jobs) const;
  /// Afterwards, the solver's `found_non_finite` tells.
  void look_for_non_finite(const Transfer& box) const;

  /// How many of its blocks the GPU holds at once. Throws a Refusal if it cannot hold one.
  Index resident_blocks(const MarchInfo& march);

  void push();
  void pull();

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

 private:
  /// Border work that can run at once.
  struct Wave {
    std::vector<Transfer> transfers;
    std::vector<std::pair<RuleJob, std::vector<View>>> rules;
    std::vector<const char*> read;
    std::vector<const char*> written;
  };

  Wave& wave_for(const List<int>& read, int written);
  void add_fill(const FillInfo& fill, Region box, const char* uniforms, Wave& wave) const;
  void add_wrap(const FillInfo& fill, const Region& box, Wave& wave) const;
  void launch_rules(const Wave& wave) const;
  void flush_scalar_tasks();
  void tell_of_moved_arrays();
  [[nodiscard]] unsigned blocks_for(Index entries) const;

  const paraiso_settings& settings_;
  const Storage& storage_;
  State& state_;
  cudaStream_t stream_;
  int multiprocessors_;
  Launch launch_{};
  ScalarTasks scalar_tasks_{};  ///< They come before the waves.
  std::vector<Wave> waves_;
  std::vector<char*> told_;  ///< The origins that lookups will find.
  std::map<const MarchInfo*, Index> resident_;
};

}  // namespace paraiso::device
