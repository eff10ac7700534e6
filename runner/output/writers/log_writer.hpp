// The writers of files that grow by rows, each of which belongs to a step.
#pragma once

#include <deque>

#include "runner/output/log.hpp"
#include "runner/output/writers/writer.hpp"

namespace paraiso::runner {

class LogWriter : public Writer {
 public:
  [[nodiscard]] Json mark() override;
  void sync() const override { log_->sync(); }

 protected:
  using Cells = std::vector<std::string>;
  /// Each with its step.
  using OldRows = std::deque<std::pair<std::int64_t, std::string>>;

  explicit LogWriter(const WriterContext& context) : context_(context) {}

  // These are for the leader alone.
  /// The file is to begin with `text`, of which the marks vouch for these parts.
  void open(const std::string& name, const std::string& text, OldRows parts);
  /// Keeps what it may of an earlier CSV file. One that began without the last `optional` columns goes on
  /// without them, to stay in one piece.
  void open_csv(const std::string& name, Cells columns, std::ptrdiff_t optional, const Json& mark,
                bool repeats_steps = false);
  /// False if an earlier leg has written that step.
  bool add_bytes(std::int64_t step, const std::string& row);
  void add_cells(std::int64_t step, double time, Cells row);
  void announce_fresh_start(const std::string& name, bool has_other_columns) const;

  [[nodiscard]] Solver& solver() const { return context_.solver; }
  [[nodiscard]] Log& log() { return *log_; }

 private:
  void pass_old_rows(std::int64_t step);

  WriterContext context_;
  LogMark mark_;
  OldRows old_rows_;
  std::optional<Log> log_;
  std::size_t width_ = 0;
  std::int64_t last_step_ = -1;  ///< Of the rows that earlier legs wrote.
};

}  // namespace paraiso::runner
