// All that is uniform in a solver, on the GPU, with the host's copy of it.
#pragma once

#include "runtime/exec/failure_order.hpp"
#include "runtime/gpu/storage.hpp"

namespace paraiso::device {

class State {
 public:
  State(const Decomposition& grid, const Storage& storage, cudaStream_t stream);

  /// It may change only between `pull` and `push`.
  [[nodiscard]] Solver& host() const { return *reinterpret_cast<Solver*>(host_.get()); }
  [[nodiscard]] Solver* device() const { return reinterpret_cast<Solver*>(device_.get()); }
  /// The host's copy of what one of the solver's pointers points to.
  template <class T>
  [[nodiscard]] std::remove_const_t<T>* on_host(T* pointer) const {
    return reinterpret_cast<std::remove_const_t<T>*>(
        host_.get() + (reinterpret_cast<const char*>(pointer) - device_.get()));
  }
  [[nodiscard]] char* uniforms(int slot) const { return uniforms_.get() + slot * grid_.uniform_stride(); }

  void push();
  /// Waits for all that is queued.
  void pull();

  void set_table(int number, Table table, const double* values);

  /// Gives each rank the totals of all. It waits for all that is queued.
  void combine_totals(const runtime::TotalsInfo& totals, const paraiso_network& network);

  /// As of the last `pull`.
  [[nodiscard]] const runtime::RankedFailure& failure() const { return failure_; }
  /// Between `pull` and `push`.
  void set_failure(const runtime::RankedFailure& failure);

  /// At least so many bytes of pinned memory and of device memory, for one copy at a time.
  [[nodiscard]] std::pair<char*, char*> staging(Index bytes);
  /// These two wait, and the host's memory must be pinned.
  void download(void* to, const void* from, Index bytes) const;
  void upload(void* to, const void* from, Index bytes) const;

 private:
  void lay_out(const Storage& storage);
  void tabulate_coordinates();
  void reserve_slices();
  void read_failure();
  /// Of `count` entries, each `value(position)`.
  template <class T, class Value>
  [[nodiscard]] DeviceMemory tabulated(Index count, const Value& value);

  const Decomposition& grid_;
  const Description& description_;
  cudaStream_t stream_;
  Index bytes_ = 0;
  PinnedMemory host_;
  DeviceMemory device_;
  DeviceMemory uniforms_;
  DeviceMemory totals_;
  DeviceMemory failed_cells_;
  std::vector<DeviceMemory> constants_;  ///< Coordinates and slices.
  std::vector<std::array<DeviceMemory, 2>> tables_;
  Index staged_bytes_ = 0;
  PinnedMemory staged_on_host_;
  DeviceMemory staged_on_device_;
  runtime::RankedFailure failure_;
};

}  // namespace paraiso::device
