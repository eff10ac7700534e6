// The processes that run one solver together. This base class is a lone rank.
//
// All ranks run the same code, and make the same calls here in the same order. One that throws calls
// `give_up` instead of its next, and the others then throw the same error from theirs. So none is left
// waiting.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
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

/// By rank.
using Parcels = std::map<int, std::string>;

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
  /// Which of those this one is.
  [[nodiscard]] virtual int place_in_core_set() const { return 0; }
  /// For a solver. Null for a lone rank.
  [[nodiscard]] virtual const paraiso_network* network() const { return nullptr; }

  /// Throws RanksError if another rank has given up. So does each of the next six.
  virtual void meet() {}
  /// The leader's text.
  virtual std::string broadcast(std::string text) { return text; }
  /// On the leader, each rank's text in order.
  virtual std::vector<std::string> gather(std::string text) { return {std::move(text)}; }
  /// Sends bytes to some ranks, and fills `received`, which has the room for each one's.
  virtual void trade(const Parcels& sent, Parcels& received) { received = sent; }
  /// Each rank's, in order.
  virtual std::vector<std::int64_t> list(std::int64_t value) { return {value}; }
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

/// Starts MPI, if a launcher has started several ranks. From then on only the leader's output is shown.
/// Throws EnvironmentError if this build lacks MPI.
void join_world();
/// All of those once they have joined, and else this process alone.
[[nodiscard]] Communicator& world();

/// Throws EnvironmentError unless this build has MPI.
void require_mpi();

/// Times exchanges between neighbouring ranks, and gives the slowest.
[[nodiscard]] Link measure_link(Communicator& comm);

}  // namespace paraiso::runner
