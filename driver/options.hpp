// What a caller tells the driver, and how the driver reports while it works.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace paraiso::driver {

/// Hears what happens on the way. This one ignores it all.
class Listener {
 public:
  /// Is given the share that is done, if that is known, and a few words.
  using Progress = std::function<void(std::optional<double> fraction, const std::string& status)>;

  virtual ~Listener() = default;

  /// One or more whole lines, without the last line's end.
  virtual void say(const std::string& /*text*/) {}
  /// For one long job, which lasts as long as what this returns.
  [[nodiscard]] virtual Progress start_job() {
    return [](std::optional<double>, const std::string&) {};
  }

  void notify(const std::string& news) { say("paraiso: " + news); }
  void warn(const std::string& warning) { notify("warning: " + warning); }
  [[nodiscard]] std::function<void(const std::string&)> notifier() {
    return [this](const std::string& news) { notify(news); };
  }
};

[[nodiscard]] inline Listener& silence() {
  static Listener listener;
  return listener;
}

using Assignments = std::vector<std::pair<std::string, std::string>>;

/// A recipe, and who is to work on it. Messages call these by their names on the command line.
struct Options {
  std::string recipe;                         ///< A path, or the name of a shipped recipe.
  std::optional<std::string> text;            ///< If given, it stands for that file.
  std::vector<std::filesystem::path> linked;  ///< `--link`
  Assignments settings;                       ///< `--set`
  std::optional<std::vector<std::int64_t>> cells;
  std::optional<std::int64_t> steps;
  std::optional<double> until;
  std::optional<std::string> backend;
  std::optional<std::string> gpu;
  std::optional<int> threads;
  std::optional<int> ranks;
  std::optional<double> latency;    ///< In seconds.
  std::optional<double> bandwidth;  ///< In bytes a second.
  std::optional<std::filesystem::path> plan_file;
  Assignments knobs;  ///< `--with`
  std::optional<std::filesystem::path> out;
  std::vector<std::string> command;  ///< The words of a command line that does the same. Results record them.
  Listener* listener = &silence();
};

struct RunOptions {
  struct View {
    std::optional<std::int64_t> port;
    bool is_paused = false;
  };

  std::optional<std::filesystem::path> save;
  bool restarts = false;
  bool accepts_changes = false;
  std::optional<View> view;
  std::string subfolder;  ///< Of `out` and of `save`, if they are given.
  std::optional<std::filesystem::path> start_from;
  /// If the folder has this very run, it goes on from there, or does nothing if that has finished.
  bool repeats_nothing = false;
};

/// One row of a comparison or a sweep.
struct Variant {
  Assignments varied;  ///< What sets it apart, for the tables.
  Options options;
};

constexpr int kMostRanks = 1 << 20;
constexpr int kMostThreads = 4096;

}  // namespace paraiso::driver
