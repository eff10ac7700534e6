#include "pages/view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "data/images/image.hpp"
#include "runner/fields.hpp"

namespace paraiso::pages {
namespace {

using vvm::BlockId;

/// Pictures and diagnostics get at most this share of a run's time.
constexpr double kViewingShare = 0.01;
constexpr double kLeastSecondsBetweenPosts = 0.1;
constexpr double kNapSeconds = 0.02;
constexpr double kFarewellSeconds = 1;

}  // namespace

View::View(const vvm::Program& program, const vvm::Problem& problem, const vvm::Recording& recording,
           bool leads, std::optional<int> port, bool starts_paused)
    : history_(program) {
  list_values(program, program.fields);
  for (const vvm::Recording::Output& output : recording.outputs) list_values(program, output.values);
  if (!leads) return;
  board_.emplace(page("view.html", setting(program, problem)), std::ssize(values_), problem.cells,
                 starts_paused);
  server_.emplace(port, [this](const Request& request) { return board_->answer(request); });
}

void View::follow(Leg leg) {
  leg_ = std::move(leg);
  posted_step_ = -1;
  posted_status_.clear();
}

void View::list_values(const vvm::Program& program, const std::vector<vvm::Field>& fields) {
  for (const vvm::Field& field : fields) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) {
      const Shown value{runner::label_of(field, slot), field.components[slot]};
      const auto is_same = [&](const Shown& other) {
        return other.label == value.label || other.component == value.component;
      };
      if (program.components[value.component].set == vvm::kNoSet &&
          !axes_of(program, value.component).empty() && std::ranges::none_of(values_, is_same))
        values_.push_back(value);
    }
  }
}

Json View::setting(const vvm::Program& program, const vvm::Problem& problem) const {
  Json all = {{"recipe", program.name},
              {"description", program.description},
              {"cells", problem.cells},
              {"values", Json::array()}};
  for (const Shown& value : values_)
    all["values"].push_back({{"name", value.label}, {"axes", axes_of(program, value.component).size()}});
  for (const std::string& name : data::colormap_names())
    all["colormaps"].push_back({{"name", name}, {"colours", data::colormap(name)}});
  return all;
}

void View::note_diagnostics(const runner::Moment& now) {
  const vvm::Program& program = leg_.solver->program();
  const vvm::Block& block = program.block(BlockId::Diagnostics);
  const std::vector<vvm::Scalar> results = leg_.solver->run_block(BlockId::Diagnostics);
  diagnostics_.clear();
  for (const vvm::Reading& reading : program.diagnostics) {
    for (const int result : reading.results)
      diagnostics_.push_back(results[result].as_double(block.graph[block.results[result]].type));
  }
  history_.add(now.time, diagnostics_);
}

void View::post(const runner::Progress& progress, const std::string& status,
                const std::vector<Wish>& wishes) {
  // Off the clock, or a long earlier leg would hold the next notice up for minutes.
  history_.follow_log(leg_.log, progress.now.step_count);
  const auto start = base::Clock::now();
  runner::Solver& solver = *leg_.solver;
  const vvm::Program& program = solver.program();
  if (posted_step_ != progress.now.step_count) note_diagnostics(progress.now);
  if (std::ranges::any_of(
          wishes, [&](const Wish& wish) { return program.components[values_[wish[0]].component].derived; }))
    solver.run_block(BlockId::Output);
  const double speed =
      runner::cell_updates_per_second(solver.problem(), progress.steps_taken, progress.stepping_seconds);
  ViewState::Notice notice{Json{{"status", status},
                                {"step", progress.now.step_count},
                                {"time", progress.now.time},
                                {"speed", speed},
                                {"parameters", leg_.parameters},
                                {"changes", changes_},
                                {"charts", history_.charts(diagnostics_)}}
                               .dump(-1, ' ', false, Json::error_handler_t::replace)};
  for (const Wish& wish : wishes) {
    Json frame = slicer_.slice(solver, values_[wish[0]].component, static_cast<int>(wish[1]), wish[2]);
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
  const Json decision = Json::parse(leg_.solver->comm().decide([&] {
    const ViewState::Orders orders = board_->take_orders();
    const bool lacks_frame = !std::ranges::includes(posted_wishes_, orders.wishes);
    const bool has_turned = posted_status_ != (orders.is_paused ? "paused" : "running");
    const bool is_due =
        has_turned || (orders.is_paused ? lacks_frame || posted_step_ != progress.now.step_count
                                        : base::Clock::now() >= next_post_);
    return Json::array({orders.is_paused, orders.wants_step, orders.wishes,
                        Json::array({orders.change.first, orders.change.second}), is_due})
        .dump();
  }));
  return {{decision[0], decision[1], decision[2], decision[3]}, decision[4]};
}

std::int64_t View::attend(const runner::Progress& progress) {
  for (;; std::this_thread::sleep_for(base::seconds(kNapSeconds))) {
    const auto [orders, is_due] = consult(progress);
    if (const auto& [name, value] = orders.change; !name.empty()) {
      const std::string refusal = leg_.parameters.contains(name) ? leg_.propose(orders.change)
                                                                 : "this run cannot change such a parameter";
      changes_.push_back({{"name", name},
                          {"value", value},
                          {"step", progress.now.step_count},
                          {"time", progress.now.time},
                          {"refusal", refusal}});
      if (refusal.empty()) return 0;
      posted_status_.clear();
    }
    if (is_due) post(progress, orders.is_paused ? "paused" : "running", orders.wishes);
    if (!orders.is_paused) return INT64_MAX;
    // The run loop answers a signal after its next step.
    if (orders.wants_step || leg_.solver->comm().greatest(runner::StopRequests::look()) > 0) return 1;
  }
}

void View::finish(const runner::Progress& progress) {
  post(progress, "finished", consult(progress).first.wishes);
  for (double waited = 0; board_ && board_->is_awaited() && waited < kFarewellSeconds; waited += kNapSeconds)
    std::this_thread::sleep_for(base::seconds(kNapSeconds));
}

}  // namespace paraiso::pages
