#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/figures.hpp"
#include "base/process.hpp"
#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

constexpr int kBarWidth = 20;
constexpr double kTerminalDelay = 1;
constexpr double kTerminalInterval = 0.2;
constexpr double kLogDelay = 3;
constexpr double kLongestLogInterval = 300;
constexpr std::string_view kEraseLine = "\r\033[K";

/// Appears once work proves long: as one redrawn line on a terminal, and now and then in a log.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;

  ~ProgressBar() {
    if (drawn_ && on_terminal_) std::fwrite(kEraseLine.data(), 1, kEraseLine.size(), stderr);
  }

  void update(std::optional<double> fraction, const std::string& status) {
    const double elapsed = base::seconds_since(start_);
    if (elapsed < next_drawing_) return;
    next_drawing_ = elapsed + (on_terminal_ ? kTerminalInterval : std::min(elapsed, kLongestLogInterval));
    drawn_ = true;

    std::string line = fmt::format("{}, {} so far", status, base::duration_text(elapsed));
    if (fraction && *fraction > 0) {
      const double done = std::min(*fraction, 1.0);
      line = fmt::format("[{:<{}}] {:3.0f}% {}, {} left",
                         std::string(static_cast<std::size_t>(done * kBarWidth), '#'), kBarWidth, 100 * done,
                         status, base::duration_text(std::ceil(elapsed * (1 - done) / done)));
    }
    fmt::print(stderr, "{}{}{}", on_terminal_ ? kEraseLine : "", line, on_terminal_ ? "" : "\n");
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  base::Clock::time_point start_ = base::Clock::now();
  double next_drawing_ = on_terminal_ ? kTerminalDelay : kLogDelay;
};

class Terminal final : public driver::Listener {
 public:
  void say(const std::string& text) override { fmt::print(stderr, "{}\n", text); }
  [[nodiscard]] Progress start_job() override {
    return std::bind_front(&ProgressBar::update, std::make_shared<ProgressBar>());
  }
};

}  // namespace

driver::Listener& terminal() {
  static Terminal listener;
  return listener;
}

}  // namespace paraiso::cli
