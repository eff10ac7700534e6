#include "pages/view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "data/images/image.hpp"
#include "runner/fields.hpp"
#include "runner/run.hpp"

namespace paraiso::pages {
namespace {

using vvm::BlockId;

/// Pictures and diagnostics get at most this share of a run's time.
constexpr double kViewingShare = 0.01;
constexpr double kLeastSecondsBetweenPosts = 0.1;
constexpr double kNapSeconds = 0.02;
constexpr double kFarewellSeconds = 1;
constexpr std::size_t kLongestHistory = 400;

}  // namespace

View::View(runner::Solver& solver, const vvm::Recording& recording, std::optional<int> port,
           bool starts_paused)
    : solver_(solver) {
  list_values(solver.program().fields);
  for (const vvm::Recording::Output& output : recording.outputs) list_values(output.values);
  if (!solver.comm().leads()) return;
  board_.emplace(page("view.html", setting()), std::ssize(values_), solver.problem().cells, starts_paused);
  server_.emplace(
      port, [this](bool is_post, const std::string& target) { return board_->answer(is_post, target); });
}

void View::list_values(const std::vector<vvm::Field>& fields) {
  for (const vvm::Field& field : fields) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) {
      const Shown value{runner::label_of(field, slot), field.components[slot]};
      const auto is_same = [&](const Shown& other) {
        return other.label == value.label || other.component == value.component;
      };
      if (solver_.program().components[value.component].has_array() && std::ranges::none_of(values_, is_same))
        values_.push_back(value);
    }
  }
}

Json View::setting() const {
  const vvm::Program& program = solver_.program();
  const vvm::Problem& problem = solver_.problem();
  Json all = {{"recipe", program.name},  {"description", program.description},
              {"axes", program.axes},    {"cells", problem.cells},
              {"values", Json::array()}, {"diagnostics", runner::diagnostic_labels(program)}};
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    all["domain"].push_back({problem.low[axis], problem.high[axis]});
  for (const Shown& value : values_) all["values"].push_back(value.label);
  for (const std::string& name : data::colormap_names())
    all["colormaps"].push_back({{"name", name}, {"colours", data::colormap(name)}});
  return all;
}

void View::note_diagnostics(const runner::Moment& now) {
  const vvm::Block& block = solver_.program().block(BlockId::Diagnostics);
  const std::vector<vvm::Scalar> results = solver_.run_block(BlockId::Diagnostics);
  // Dropping every other row leaves recent times in more detail than early ones.
  if (history_.size() == kLongestHistory) {
    for (std::size_t row = 1; row < history_.size(); ++row) history_.erase(row);
  }
  Json& row = history_.emplace_back(Json::array({now.time}));
  for (const vvm::Reading& reading : solver_.program().diagnostics) {
    for (const int result : reading.results)
      row.push_back(results[result].as_double(block.graph[block.results[result]].type));
  }
}

void View::post(const runner::Progress& progress, const std::string& status,
                const std::vector<Wish>& wishes) {
  const auto start = base::Clock::now();
  const vvm::Program& program = solver_.program();
  if (posted_step_ != progress.now.step_count) note_diagnostics(progress.now);
  if (std::ranges::any_of(
          wishes, [&](const Wish& wish) { return program.components[values_[wish[0]].component].derived; }))
    solver_.run_block(BlockId::Output);
  const double speed =
      runner::cell_updates_per_second(solver_.problem(), progress.steps_taken, progress.stepping_seconds);
  ViewState::Notice notice{Json{
      {"status", status},
      {"step", progress.now.step_count},
      {"time", progress.now.time},
      {"speed", speed},
      {"history", history_}}.dump()};
  for (const Wish& wish : wishes) {
    Json frame = slice_json(solver_, values_[wish[0]].component, static_cast<int>(wish[1]), wish[2]);
    frame.update({{"wish", fmt::to_string(fmt::join(wish, "/"))},
                  {"value", wish[0]},
                  {"axis", wish[1]},
                  {"index", wish[2]}});
    notice.frames[wish] = frame.dump();
  }
  if (board_) board_->post(std::move(notice));
  std::tie(posted_step_, posted_status_, posted_wishes_) = std::tie(progress.now.step_count, status, wishes);
  next_post_ =
      start + base::seconds(std::max(kLeastSecondsBetweenPosts, base::seconds_since(start) / kViewingShare));
}

std::pair<ViewState::Orders, bool> View::consult(const runner::Progress& progress) {
  const Json decision = Json::parse(solver_.comm().decide([&] {
    const ViewState::Orders orders = board_->take_orders();
    const bool lacks_frame = !std::ranges::includes(posted_wishes_, orders.wishes);
    const bool has_turned = posted_status_ != (orders.is_paused ? "paused" : "running");
    const bool is_due =
        has_turned || (orders.is_paused ? lacks_frame || posted_step_ != progress.now.step_count
                                        : base::Clock::now() >= next_post_);
    return Json::array({orders.is_paused, orders.wants_step, orders.wishes, is_due}).dump();
  }));
  return {{decision[0], decision[1], decision[2]}, decision[3]};
}

std::int64_t View::attend(const runner::Progress& progress) {
  for (;; std::this_thread::sleep_for(base::seconds(kNapSeconds))) {
    const auto [orders, is_due] = consult(progress);
    if (is_due) post(progress, orders.is_paused ? "paused" : "running", orders.wishes);
    if (!orders.is_paused) return INT64_MAX;
    // The run loop answers a signal after its next step.
    if (orders.wants_step || solver_.comm().greatest(runner::StopRequests::look()) > 0) return 1;
  }
}

void View::finish(const runner::Progress& progress) {
  post(progress, "finished", consult(progress).first.wishes);
  for (double waited = 0; board_ && board_->is_awaited() && waited < kFarewellSeconds; waited += kNapSeconds)
    std::this_thread::sleep_for(base::seconds(kNapSeconds));
}

}  // namespace paraiso::pages
