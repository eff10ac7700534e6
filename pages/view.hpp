// The live view of a run. All ranks make the same calls, and the leader serves it.
#pragma once

#include "pages/history.hpp"
#include "pages/slice.hpp"
#include "pages/view_state.hpp"
#include "runner/run.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::pages {

class View {
 public:
  /// What differs from one leg of the run to the next.
  struct Leg {
    runner::Solver* solver = nullptr;
    std::filesystem::path log;         ///< On the leader. Empty if the run keeps none.
    Json parameters = Json::object();  ///< Those that may be changed, with their values.
    /// Gives the reason why a change cannot be made, or else nothing.
    std::function<std::string(const ParameterChange&)> propose;
  };

  View(const vvm::Program& program, const vvm::Problem& problem, const vvm::Recording& recording, bool leads,
       std::optional<int> port, bool starts_paused);

  /// On the leader.
  [[nodiscard]] int port() const { return server_ ? server_->port() : 0; }
  [[nodiscard]] std::string path() const { return server_ ? server_->path() : ""; }

  /// Before the calls below.
  void follow(Leg leg);
  /// Between batches of steps. It waits while the run is paused, and gives the most steps to take next. That
  /// is 0 once a change has been accepted.
  [[nodiscard]] std::int64_t attend(const runner::Progress& progress);
  /// A browser that is looking gets a moment to fetch the last picture.
  void finish(const runner::Progress& progress);

 private:
  struct Shown {
    std::string label;
    int component;
  };

  void list_values(const vvm::Program& program, const std::vector<vvm::Field>& fields);
  [[nodiscard]] Json setting(const vvm::Program& program, const vvm::Problem& problem) const;
  /// The leader's orders, and whether a new notice is due.
  [[nodiscard]] std::pair<ViewState::Orders, bool> consult(const runner::Progress& progress);
  void post(const runner::Progress& progress, const std::string& status, const std::vector<Wish>& wishes);
  void note_diagnostics(const runner::Moment& now);

  Leg leg_;
  std::vector<Shown> values_;
  Slicer slicer_;
  History history_;
  std::vector<double> diagnostics_;  ///< Each entry, at the posted step.
  Json changes_ = Json::array();     ///< Each with its `name`, `value`, `step`, `time` and any `refusal`.
  std::int64_t posted_step_ = -1;
  std::string posted_status_;
  std::vector<Wish> posted_wishes_;
  base::Clock::time_point next_post_;
  std::optional<ViewState> board_;
  std::optional<Server> server_;
};

}  // namespace paraiso::pages
