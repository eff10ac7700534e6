// A CSV file that grows by rows, and can be taken back to a checkpoint.
#pragma once

#include <nlohmann/json.hpp>

#include "runner/output/folder.hpp"

namespace paraiso::runner {

using Json = nlohmann::json;

class Log {
 public:
  /// It goes on from `mark`, unless that is null or the file no longer matches it.
  Log(Folder& folder, const std::string& name, const std::vector<std::string>& columns, const Json& mark);

  void add_row(const std::vector<std::string>& cells);
  /// Makes all rows so far last.
  [[nodiscard]] Json mark() const;

 private:
  std::string header_;
  std::int64_t size_;
  data::OpenFile file_;
};

/// Whether the log that gave `mark` had just these columns.
[[nodiscard]] bool has_columns(const Json& mark, const std::vector<std::string>& columns);

/// Any text, as a cell that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_cell(const std::string& text);

}  // namespace paraiso::runner
