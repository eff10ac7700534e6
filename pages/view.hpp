// The live view of a run. All ranks make the same calls, and the leader serves it.
#pragma once

#include "pages/page.hpp"
#include "pages/view_state.hpp"
#include "runner/run.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::pages {

class View {
 public:
  View(runner::Solver& solver, const vvm::Recording& recording, std::optional<int> port, bool starts_paused);

  /// On the leader.
  [[nodiscard]] int port() const { return server_ ? server_->port() : 0; }
  [[nodiscard]] std::string path() const { return server_ ? server_->path() : ""; }

  /// Between batches of steps. It waits while the run is paused, and gives the most steps to take next.
  [[nodiscard]] std::int64_t attend(const runner::Progress& progress);
  /// A browser that is looking gets a moment to fetch the last picture.
  void finish(const runner::Progress& progress);

 private:
  struct Shown {
    std::string label;
    int component;
  };

  void list_values(const std::vector<vvm::Field>& fields);
  [[nodiscard]] Json setting() const;
  /// The leader's orders, and whether a new notice is due.
  [[nodiscard]] std::pair<ViewState::Orders, bool> consult(const runner::Progress& progress);
  void post(const runner::Progress& progress, const std::string& status, const std::vector<Wish>& wishes);
  void note_diagnostics(const runner::Moment& now);

  runner::Solver& solver_;
  std::vector<Shown> values_;
  Json history_ = Json::array();  ///< Rows of the time and each diagnostic.
  std::int64_t posted_step_ = -1;
  std::string posted_status_;
  std::vector<Wish> posted_wishes_;
  base::Clock::time_point next_post_;
  std::optional<ViewState> board_;
  std::optional<Server> server_;
};

}  // namespace paraiso::pages
