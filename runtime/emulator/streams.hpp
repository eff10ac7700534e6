// Streams run only when they are waited for, so that work which lacks a wait finds stale data. Each operation
// also knows which others are ordered before it, so that it can be told of a race.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "runtime/emulator/machine.hpp"

namespace paraiso::emulator {

/// How many operations of each stream, by its number, are ordered before something.
using Order = std::map<int, std::int64_t>;

struct Operation {
  Order order;
  std::function<void()> work;
};

/// The work is null for a wait.
void enqueue(cudaStream_t stream, std::function<void()> work, const Order& after = {});
/// Runs so much of each stream. The host is then ordered after it.
void wait_for(const Order& order);
void wait_for_all();
[[nodiscard]] cudaStream_t add_stream();
void remove_stream(cudaStream_t stream);

}  // namespace paraiso::emulator

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
struct CUgraph_st {
  std::vector<std::function<void()>> kernels;
};

struct CUstream_st {
  int number = 0;
  int device = 0;
  std::unique_ptr<CUgraph_st> capture;
  paraiso::emulator::Order order;  ///< Of the last operation that it was given.
  std::deque<paraiso::emulator::Operation> queued;
  std::int64_t done = 0;
  std::deque<paraiso::emulator::Stamps> latest;  ///< Of the last few that are done.
};

struct CUevent_st {
  int device = 0;
  paraiso::emulator::Order order;
  std::shared_ptr<double> milliseconds;
};
// NOLINTEND(readability-identifier-naming)
