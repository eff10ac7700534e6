// The diagnostics of a whole run, thinned to what a chart can show.
#pragma once

#include <filesystem>
#include <span>

#include "base/json.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::pages {

class History {
 public:
  explicit History(const vvm::Program& program);

  /// `row` has every entry of every diagnostic.
  void add(double time, std::span<const double> row);
  /// Adds the rows that `diagnostics.csv` has gained, up to this step. So it has those of earlier legs too.
  void follow_log(const std::filesystem::path& log, std::int64_t last_step);
  /// For each chart its `name`, and `points` of time and value. A long list has only its present `entries`.
  [[nodiscard]] Json charts(std::span<const double> present_row);

 private:
  struct Chart {
    std::string name;
    std::size_t column = 0;
    std::size_t entries = 1;
    std::vector<std::array<double, 2>> points;
  };

  std::vector<Chart> charts_;
  std::streamoff log_read_ = 0;
};

}  // namespace paraiso::pages
