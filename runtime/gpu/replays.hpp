// Steps launch the same kernels with the same arguments again and again. So a run of launches that comes a
// second time becomes a CUDA graph, which the GPU takes as one.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/gpu/gpu.hpp"

namespace paraiso::device {

class Replays {
 public:
  explicit Replays(cudaStream_t stream) : stream_(stream) {}

  /// While it is on, launches wait for `submit`, or for enough to follow them. Nothing else may use the
  /// stream until then.
  void set_recording(bool is_on);
  void submit();
  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, const auto&... arguments) {
    note(kernel, blocks, threads, arguments...);
    add([=, this] { return launch_kernel(kernel, blocks, threads, 0, stream_, arguments...); });
  }

  void launch(const MarchInfo& march, const Launch& launch, const std::vector<char*>& origins,
              unsigned blocks);

 private:
  using Graph = std::unique_ptr<std::remove_pointer_t<cudaGraphExec_t>, Releaser<cudaGraphExecDestroy>>;
  using Launches = std::vector<std::function<cudaError_t()>>;

  template <class... Values>
  void note(const Values&... values) {
    static_assert((std::has_unique_object_representations_v<Values> && ...), "padding would hide a repeat");
    // NOLINTNEXTLINE(bugprone-sizeof-expression): of a pointer, its own bytes count
    if (is_recording_) (key_.append(reinterpret_cast<const char*>(&values), sizeof(Values)), ...);
  }

  void add(std::function<cudaError_t()> launch);
  [[nodiscard]] Graph captured(const Launches& launches) const;

  cudaStream_t stream_;
  bool is_recording_ = false;
  Launches launches_;
  std::string key_;  ///< All that they are given.
  std::set<std::size_t> seen_;
  std::map<std::string, Graph> graphs_;
};

}  // namespace paraiso::device
