// frames.csv, which lists every frame with what made it.
#pragma once

#include <set>

#include "runner/output/log.hpp"
#include "runner/solver.hpp"

namespace paraiso::runner {

class FrameIndex {
 public:
  static constexpr const char* kName = "frames.csv";

  struct Entry {
    std::string file;
    std::int64_t step = 0;

    auto operator<=>(const Entry&) const = default;
  };

  /// Reads what the folder's index lists, if it has one of Paraiso's.
  explicit FrameIndex(Folder& folder);

  [[nodiscard]] bool exists() const { return !columns_.empty(); }
  [[nodiscard]] const std::set<Entry>& entries() const { return entries_; }
  /// Takes entries off the list, and moves their files aside. A series is left to its writer.
  void withdraw(const std::function<bool(const Entry&)>& is_void);
  /// Writes the list, with a column for each parameter of this leg too.
  void open(const vvm::Program& program, const vvm::Problem& problem);

  // From then on, these are for the spool's thread.
  /// Unless it is listed already.
  void add(const std::string& file, const Moment& moment);
  /// Writes the rows that have been added.
  void commit();
  /// Makes them and their files last.
  void sync();

 private:
  std::string rewrite(std::size_t new_columns);

  Folder& folder_;
  std::vector<std::string> columns_;
  std::vector<std::pair<Entry, std::string>> rows_;  ///< Until it is open.
  std::set<Entry> entries_;                          ///< Those of earlier legs.
  std::string settings_;                             ///< The cells that all of this leg's rows end with.
  std::string unwritten_;
  std::vector<std::string> unsynced_;
  bool is_rewritten_ = false;
  std::optional<Log> log_;
};

}  // namespace paraiso::runner
