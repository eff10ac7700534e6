// A communicator of MPI ranks.
#pragma once

#include "runner/ranks/communicator.hpp"
#include "runtime/mpi/mpi_network.hpp"

namespace paraiso::runner {

class MpiCommunicator : public Communicator {
 public:
  /// The communicator must outlive it.
  explicit MpiCommunicator(MPI_Comm ranks,
                           std::int64_t longest_message = runtime::MpiNetwork::kLongestMessage);

  [[nodiscard]] int rank() const override { return network_.network().rank; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int ranks_per_node() const override { return ranks_per_node_; }
  [[nodiscard]] int ranks_per_core_set() const override { return ranks_per_core_set_; }
  [[nodiscard]] int place_in_core_set() const override { return place_in_core_set_; }
  [[nodiscard]] const paraiso_network* network() const override {
    return size_ > 1 ? &network_.network() : nullptr;
  }

  void meet() override;
  std::string broadcast(std::string text) override;
  std::vector<std::string> gather(std::string text) override;
  void trade(const Parcels& sent, Parcels& received) override;
  std::vector<std::int64_t> list(std::int64_t value) override;
  double greatest(double value) override;
  std::uint64_t sum(std::uint64_t value) override;
  Ending give_up() override;
  [[noreturn]] void abort(const std::string& message) override;

 protected:
  /// From now on only the leader's output is shown, but for `abort`.
  void silence_followers();

 private:
  /// The ending of the first rank that has one.
  std::optional<Ending> compare_notes(const std::optional<Ending>& own);
  std::string broadcast_from(int root, std::string text);
  void count_neighbours();

  MPI_Comm ranks_;
  runtime::MpiNetwork network_;
  int size_ = 0;
  int ranks_per_node_ = 0;
  int ranks_per_core_set_ = 0;
  int place_in_core_set_ = 0;
  int complaints_;  ///< A file descriptor.
};

/// Starts MPI, and ends it.
struct MpiSession {
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  ~MpiSession() { MPI_Finalize(); }
};

class MpiWorld : MpiSession, public MpiCommunicator {
 public:
  MpiWorld() : MpiCommunicator(MPI_COMM_WORLD) { silence_followers(); }
};

}  // namespace paraiso::runner
