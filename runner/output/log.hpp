// A CSV file that grows by rows.
#pragma once

#include <boost/crc.hpp>

#include "runner/output/folder.hpp"
#include "runner/output/json.hpp"

namespace paraiso::runner {

class Log {
 public:
  /// The file is to begin with this text. One that holds anything else is moved aside, and never changed.
  Log(Folder& folder, const std::string& name, std::string_view text);

  /// Each ends with a newline.
  void add_rows(std::string_view rows);
  /// For a heading that counts the rows, and keeps its length.
  void replace_heading(std::string_view heading) { file_.write(0, heading); }
  /// Makes all rows so far last. Any thread may call it.
  void sync() const { file_.sync(); }

 private:
  std::filesystem::path path_;
  base::OpenFile file_;
  std::int64_t size_ = 0;
};

/// A place in a log, which vouches for all before it.
class LogMark {
 public:
  void pass(std::string_view rows);
  /// For `begins_as_marked`.
  [[nodiscard]] Json json() const { return {{"size", size_}, {"checksum", checksum_.checksum()}}; }

 private:
  std::int64_t size_ = 0;
  boost::crc_32_type checksum_;
};

/// A file's text, without the carriage returns or byte-order mark that an editor may have added.
[[nodiscard]] std::string saved_text(const Folder& folder, const std::string& name);
/// Whether the text begins as it did at the mark.
[[nodiscard]] bool begins_as_marked(std::string_view text, const Json& mark);

/// The lines that have their end, without it.
[[nodiscard]] std::vector<std::string_view> whole_lines(std::string_view text);
[[nodiscard]] std::string row_of(const std::vector<std::string>& cells);
/// The whole number with which a row goes on from `place`, if a comma follows it.
[[nodiscard]] std::optional<std::int64_t> step_at(std::string_view row, std::size_t place);
/// Any text, as a cell that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_cell(const std::string& text);

}  // namespace paraiso::runner
