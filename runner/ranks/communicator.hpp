// The processes that run one solver together. This base class is a lone rank.
//
// All ranks run the same code, and make the same calls here in the same order. One that throws calls
// `give_up` instead of its next, and the others then throw the same error from theirs. So none is left
// waiting.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "runtime/interface.h"

namespace paraiso::runner {

/// What one message costs.
struct Link {
  double latency = 0;    ///< In seconds.
  double bandwidth = 0;  ///< In bytes per second.
};

class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  [[nodiscard]] bool leads() const { return rank() == 0; }
  /// The most ranks on one machine, and the most that may run on the same cores.
  [[nodiscard]] virtual int ranks_per_node() const { return 1; }
  [[nodiscard]] virtual int ranks_per_core_set() const { return 1; }
  /// For a solver. Null for a lone rank.
  [[nodiscard]] virtual const paraiso_network* network() const { return nullptr; }

  /// Throws RanksError if another rank has given up. So does each of the next five.
  virtual void meet() {}
  /// The leader's text.
  virtual std::string broadcast(std::string text) { return text; }
  /// On the leader, each rank's text in order.
  virtual std::vector<std::string> gather(std::string text) { return {std::move(text)}; }
  /// Sends each rank its text, and gives those that came, one after another.
  virtual std::string exchange(std::vector<std::string> texts) { return std::move(texts[0]); }
  virtual double greatest(double value) { return value; }
  /// It wraps.
  virtual std::uint64_t sum(std::uint64_t value) { return value; }

  /// To be called while an exception is handled. Gives that of the first rank that has one.
  virtual Ending give_up() { return ending_for_exception(); }
  /// For a failure in the middle of a solver's call, where the others cannot be told.
  [[noreturn]] virtual void abort(const std::string& message) { throw EnvironmentError(message); }

  /// Runs `work` on the leader alone, and gives all its result.
  std::string decide(const std::function<std::string()>& work) { return broadcast(leads() ? work() : ""); }
};

[[nodiscard]] Communicator& solo();

/// How many ranks `mpirun` or `srun` says that it has started. 0 if it does not say, and nothing without one.
[[nodiscard]] std::optional<int> launched_ranks();

/// All the ranks that were started together. Only the leader's output is shown. Throws EnvironmentError if
/// there are several and this build lacks MPI.
[[nodiscard]] Communicator& world();

/// Throws EnvironmentError unless this build has MPI.
void require_mpi();

/// Times exchanges between neighbouring ranks, and gives the slowest.
[[nodiscard]] Link measure_link(Communicator& comm);

}  // namespace paraiso::runner
