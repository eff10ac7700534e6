#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace paraiso::cli {
namespace {

constexpr int kBarWidth = 20;
constexpr double kTerminalDelay = 1;
constexpr double kTerminalInterval = 0.2;
constexpr double kLogDelay = 3;
constexpr double kLongestLogInterval = 300;
constexpr std::string_view kEraseLine = "\r\033[K";

std::string scaled(double number, const std::array<std::string_view, 5>& units) {
  std::size_t unit = 0;
  for (; number >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  return fmt::format("{:.3g}{}", number, units[unit]);
}

}  // namespace

void notify(const std::string& news) { fmt::print(stderr, "paraiso: {}\n", news); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string in_words(double number) {
  return scaled(number, {"", " thousand", " million", " billion", " trillion"});
}

std::string bytes_text(double bytes) { return scaled(bytes, {" B", " kB", " MB", " GB", " TB"}); }

std::string duration_text(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.2g} s", seconds);
  const double whole = std::round(seconds);
  if (whole < 3600) return fmt::format("{:.0f} min {:.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  return fmt::format("{:.0f} h {:.0f} min", std::floor(whole / 3600),
                     std::floor(std::fmod(whole, 3600) / 60));
}

ProgressBar::ProgressBar()
    : on_terminal_(isatty(STDERR_FILENO) != 0), next_drawing_(on_terminal_ ? kTerminalDelay : kLogDelay) {}

ProgressBar::~ProgressBar() {
  if (drawn_ && on_terminal_) std::fwrite(kEraseLine.data(), 1, kEraseLine.size(), stderr);
}

void ProgressBar::update(std::optional<double> fraction, const std::string& status) {
  const double elapsed = base::seconds_since(start_);
  if (elapsed < next_drawing_) return;
  next_drawing_ = elapsed + (on_terminal_ ? kTerminalInterval : std::min(elapsed, kLongestLogInterval));
  drawn_ = true;

  std::string line = fmt::format("{}, {} so far", status, duration_text(elapsed));
  if (fraction && *fraction > 0) {
    const double done = std::min(*fraction, 1.0);
    line = fmt::format("[{:<{}}] {:3.0f}% {}, {} left",
                       std::string(static_cast<std::size_t>(done * kBarWidth), '#'), kBarWidth, 100 * done,
                       status, duration_text(std::ceil(elapsed * (1 - done) / done)));
  }
  fmt::print(stderr, "{}{}{}", on_terminal_ ? kEraseLine : "", line, on_terminal_ ? "" : "\n");
}

}  // namespace paraiso::cli
