#include "runtime/gpu/replays.hpp"

#include <utility>

namespace paraiso::device {
namespace {

/// The GPU works on one run while the host prepares the next. Fewer than the least gain nothing as a graph.
constexpr std::size_t kLongestRun = 32;
constexpr std::size_t kShortestRun = 8;
constexpr std::size_t kMostGraphs = 128;
constexpr std::size_t kMostSeen = 4096;

}  // namespace

void Replays::set_recording(bool is_on) {
  submit();
  is_recording_ = is_on;
}

void Replays::launch(const MarchInfo& march, const Launch& launch, const std::vector<char*>& origins,
                     unsigned blocks) {
  note(&march, launch, blocks);
  for (char* origin : origins) note(origin);
  add([=, this, &march] {
    return march.launch(launch, origins.data(), blocks, march.shared_bytes, stream_);
  });
}

void Replays::add(std::function<cudaError_t()> launch) {
  launches_.push_back(std::move(launch));
  if (!is_recording_ || launches_.size() == kLongestRun) submit();
}

Replays::Graph Replays::captured(const Launches& launches) const {
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
  cudaError_t error = cudaSuccess;
  for (const auto& launch : launches) error = error == cudaSuccess ? launch() : error;
  cudaGraph_t graph = nullptr;
  const cudaError_t ending = cudaStreamEndCapture(stream_, &graph);
  const std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, Releaser<cudaGraphDestroy>> owner(graph);
  check(error);
  check(ending);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  return Graph(ready);
}

void Replays::submit() {
  const Launches launches = std::exchange(launches_, {});
  const std::string key = std::exchange(key_, {});
  auto known = graphs_.find(key);
  if (known == graphs_.end() && launches.size() >= kShortestRun && graphs_.size() < kMostGraphs) {
    if (seen_.size() == kMostSeen) seen_.clear();
    if (!seen_.insert(std::hash<std::string>()(key)).second)
      known = graphs_.emplace(key, captured(launches)).first;
  }
  if (known != graphs_.end()) return check(cudaGraphLaunch(known->second.get(), stream_));
  for (const auto& launch : launches) check(launch());
}

}  // namespace paraiso::device
