#include "runner/run.hpp"

#include <algorithm>
#include <csignal>
#include <limits>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "runner/output/recorder.hpp"

namespace paraiso::runner {
namespace {

constexpr double kBatchSeconds = 0.1;
/// Looking for NaN takes a pass over the fields, so it gets at most this share of the time.
constexpr double kCheckingShare = 0.01;
constexpr double kLeastSecondsBetweenChecks = 1;
/// After a signal, a step with a loop gets this long to end, plus the time of a few of the slowest.
constexpr double kLeastPatience = 5;

void step(Solver& solver, std::int64_t steps, double until, double pause) {
  try {
    solver.step(steps, until, pause);
  } catch (const SiteError&) {
    throw;
  } catch (const RunError&) {
    blame_time_step(solver);
    throw;
  }
}

/// Takes steps up to the count or the time of `end`, and reads the probes on the way. Gives this rank's
/// seconds for that reading.
double take_batch(Solver& solver, Recorder* recorder, const Moment& end, double until) {
  double reading_seconds = 0;
  solver.without_meetings([&] {
    for (Moment before = solver.now(); before.step_count < end.step_count; before = solver.now()) {
      const Moment reading = recorder != nullptr ? recorder->next_reading() : end;
      step(solver, std::min(end.step_count, reading.step_count) - before.step_count, until,
           std::min(end.time, reading.time));
      if (solver.now().step_count == before.step_count) return;
      const auto start = base::Clock::now();
      if (recorder != nullptr) recorder->read_probes(before);
      reading_seconds += base::seconds_since(start);
      if (solver.now().time >= std::min(end.time, until)) return;
    }
  });
  return reading_seconds;
}

std::optional<double> fraction_done(const vvm::Problem& problem, const Moment& start, const Moment& now) {
  std::optional<double> fraction;
  if (problem.steps)
    fraction = static_cast<double>(now.step_count - start.step_count) /
               static_cast<double>(*problem.steps - start.step_count);
  if (problem.until)
    fraction = std::max(fraction.value_or(0), (now.time - start.time) / (*problem.until - start.time));
  return fraction;
}

/// Writes what is due after a batch of steps, and answers signals.
class BatchHandler {
 public:
  BatchHandler(Solver& solver, Recorder& recorder, Notes& notes)
      : solver_(solver), recorder_(recorder), notes_(notes) {
    allow_for(0);
  }

  void after_batch(const Moment& before, double seconds) {
    StopRequests::set_patience(0);
    const int own_stop = StopRequests::look();
    const int own_request = own_stop != 0                                                ? kStop + own_stop
                            : take_checkpoint_request() || recorder_.is_checkpoint_due() ? kCheckpoint
                            : recorder_.is_collection_due()                              ? kCollection
                                                                                         : 0;
    const auto request = static_cast<int>(solver_.comm().greatest(own_request));
    if (recorder_.write_due(before)) notes_.say_due(solver_);
    if (request >= kCollection) recorder_.collect();
    if (request >= kCheckpoint) require_sound(solver_);  // a bad state must not push out a good one
    if (request == kCheckpoint) recorder_.write_checkpoint();
    if (request > kStop) throw RanksError({request, "paraiso: " + recorder_.stop()});
    allow_for(seconds);
  }

 private:
  /// Requests, of which each includes those before it. A stop has its signal added, which makes it the exit
  /// status.
  static constexpr int kCollection = 1;
  static constexpr int kCheckpoint = 2;
  static constexpr int kStop = 128;

  void allow_for(double seconds) {
    slowest_ = std::max(slowest_, seconds);
    const bool has_loop = std::ranges::any_of(solver_.program().sites, &vvm::Site::is_loop);
    StopRequests::set_patience(has_loop ? static_cast<unsigned>(kLeastPatience + 3 * slowest_) : 0);
  }

  Solver& solver_;
  Recorder& recorder_;
  Notes& notes_;
  double slowest_ = 0;
};

}  // namespace

double timed(Communicator& comm, const std::function<void()>& work) {
  comm.meet();
  const auto start = base::Clock::now();
  work();
  return comm.greatest(base::seconds_since(start));
}

bool has_steps_left(Solver& solver) {
  const vvm::Problem& problem = solver.problem();
  const Moment now = solver.now();
  if ((problem.steps && now.step_count >= *problem.steps) || (problem.until && now.time >= *problem.until))
    return false;
  if (solver.program().block(vvm::BlockId::Continue).results.empty()) return problem.steps || problem.until;
  return solver.run_block(vvm::BlockId::Continue).at(0).integer() != 0;
}

Progress run_to_end(Solver& solver, Notes notes, Recorder* recorder,
                    const std::function<void(const Progress&)>& report,
                    const std::function<std::int64_t(const Progress&)>& pace) {
  const vvm::Problem& problem = solver.problem();
  const bool has_condition = !solver.program().block(vvm::BlockId::Continue).results.empty();
  const std::int64_t last_step = problem.steps.value_or(std::numeric_limits<std::int64_t>::max());
  const double until = problem.until.value_or(std::numeric_limits<double>::infinity());

  const auto began = base::Clock::now();
  double paused_seconds = 0;
  const Moment start = solver.now();
  Progress progress{start};
  std::optional<BatchHandler> handler;
  if (recorder != nullptr) handler.emplace(solver, *recorder, notes);
  if (recorder != nullptr) recorder->write_start();
  run_checks(solver);
  notes.say_due(solver);
  bool is_broken_off = false;
  double until_check = kLeastSecondsBetweenChecks;
  for (std::int64_t batch = has_condition ? 1 : solver.time_block(); has_steps_left(solver);) {
    const Moment before = progress.now;
    const Moment pause = handler ? recorder->next_pause() : Moment{HUGE_VAL, INT64_MAX};
    const auto asked = base::Clock::now();
    const std::int64_t steps = std::min(
        {batch, std::min(last_step, pause.step_count) - before.step_count, pace ? pace(progress) : batch});
    paused_seconds += base::seconds_since(asked);
    is_broken_off = steps == 0;
    if (is_broken_off) break;
    double reading_seconds = 0;
    const double seconds = timed(solver.comm(), [&] {
      reading_seconds = take_batch(solver, recorder, {pause.time, before.step_count + steps},
                                   handler ? std::min(until, recorder->next_landing()) : until);
    });
    const std::int64_t taken = solver.now().step_count - before.step_count;
    progress = {solver.now(), progress.steps_taken + taken,
                progress.stepping_seconds + seconds - reading_seconds,
                fraction_done(problem, start, solver.now())};
    // What was left until a frame's time may have been too little for a step.
    if (taken == 0 && progress.now.time == before.time) break;
    if (handler) handler->after_batch(before, seconds);
    if (progress.now.time == before.time && problem.until && !problem.steps) blame_stall(solver);
    if (report) report(progress);
    if (!has_condition && taken == batch && 2 * seconds < kBatchSeconds) batch *= 2;
    // Signals are answered between batches.
    if (seconds > 4 * kBatchSeconds && batch > solver.time_block()) batch /= 2;
    until_check -= seconds;
    if (until_check <= 0) {
      const double checking = timed(solver.comm(), [&] {
        if (find_non_finite(solver)) require_sound(solver);
      });
      until_check = std::max(kLeastSecondsBetweenChecks, checking / kCheckingShare);
    }
  }
  require_sound(solver);
  notes.say_due(solver);
  StopRequests::set_patience(0);
  if (recorder != nullptr && !is_broken_off) recorder->finish();
  progress.other_seconds =
      std::max(base::seconds_since(began) - progress.stepping_seconds - paused_seconds, 0.0);
  return progress;
}

}  // namespace paraiso::runner
