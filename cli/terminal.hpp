// Figures as people read them, and the progress bar.
#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"

namespace paraiso::cli {

/// Tells the user something that is no error.
void notify(const std::string& news);

/// `1 step`, `2 steps`
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);
/// `153 million`
[[nodiscard]] std::string in_words(double number);
/// `0.25 s`, `3 min 20 s`, `2 h 5 min`
[[nodiscard]] std::string duration_text(double seconds);
/// `201 MB`
[[nodiscard]] std::string bytes_text(double bytes);

/// Appears on standard error once the work has proved long. A terminal gets one line that is redrawn and
/// at last erased; a log gets a line now and then.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::optional<double> fraction, const std::string& status);

 private:
  bool on_terminal_;
  bool drawn_ = false;
  base::Clock::time_point start_ = base::Clock::now();
  double next_drawing_;
};

}  // namespace paraiso::cli
