#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/errors.hpp"

namespace paraiso::tuner {
namespace {

using base::Clock;

constexpr std::size_t kFinalists = 3;
constexpr int kFinalRounds = 21;
constexpr double kFinalShare = 0.2;
constexpr double kLongestFinalSeconds = 30;
/// A challenger gets more rounds only while it keeps up.
struct Heat {
  int rounds;
  double least_ratio;
};
constexpr std::array kHeats = {Heat{1, 0.85}, Heat{2, 1.0}, Heat{4, 1.0}};
/// Another program can slow a single batch to this share of its speed.
constexpr double kWorstLuck = 0.5;
/// With slow steps, time may be up before the last heat. A challenger that is so far ahead then leads.
constexpr double kClearLead = 1.1;

bool faster(const Trial& a, const Trial& b) { return a.speed() > b.speed(); }

class Evolution {
 public:
  explicit Evolution(const Search& search)
      : search_(search),
        end_(Clock::now() + base::seconds(search.budget_seconds)),
        last_challenge_(end_ -
                        base::seconds(std::min(kFinalShare * search.budget_seconds, kLongestFinalSeconds))) {}

  Tuning run() {
    measure_start();
    resume();
    while (!base::has_passed(last_challenge_)) {
      const std::vector<vvm::Plan> plans = search_.propose(trials_, -base::seconds_since(last_challenge_));
      if (plans.empty()) break;
      search_.prepare(plans, last_challenge_);
      if (!challenge(plans.front())) break;
    }
    hold_final();
    return rank();
  }

 private:
  std::vector<Trial>::iterator find(const vvm::Plan& plan) {
    return std::find_if(trials_.begin(), trials_.end(),
                        [&](const Trial& trial) { return trial.plan == plan; });
  }

  int run_race(const std::vector<Trial*>& trials, int rounds, base::Deadline deadline) const {
    return race(trials, rounds, [&](std::size_t place) {
      return base::has_passed(deadline) ? Measurement{Verdict::OutOfTime}
                                        : search_.measure(trials[place]->plan, deadline);
    });
  }

  void measure_start() {
    Trial& start = trials_.emplace_back(Trial{search_.start});
    if (run_race({&start}, 3, base::kNoDeadline) == 0)
      throw RunError("interrupted before any plan was measured");
    if (start.verdict != Verdict::Correct) throw InternalError("the first plan is wrong: " + start.fault);
    start.seconds = base::seconds_since(search_.began);
    search_.report(start, true);
  }

  /// The earlier winner must win again. The others keep their earlier standing against it.
  void resume() {
    if (search_.earlier.empty()) return;
    const Trial& winner = search_.earlier.front();
    if (winner.plan != search_.start && !challenge(winner.plan)) {
      // With no time to measure it, the earlier verdict stands.
      trials_.insert(trials_.begin(), {.plan = winner.plan, .speeds = winner.speeds});
    }
    const double scale = find(winner.plan)->speed() / winner.speed();
    for (Trial trial : search_.earlier) {
      if (find(trial.plan) != trials_.end()) continue;
      for (double& speed : trial.speeds) speed *= scale;
      trials_.push_back({trial.plan, trial.verdict, trial.fault, trial.speeds});
    }
    std::stable_sort(trials_.begin() + 1, trials_.end(), faster);
  }

  /// False once time is up.
  bool challenge(const vvm::Plan& plan) {
    Trial challenger{plan};
    Trial leader = trials_.front();
    bool leads = false;
    for (const Heat& heat : kHeats) {
      int rounds = run_race({&challenger, &leader}, heat.rounds, last_challenge_);
      if (rounds == 1 && heat.rounds == 1 && challenger.speed() > kWorstLuck * leader.speed() &&
          challenger.speed() <= heat.least_ratio * leader.speed())
        rounds = run_race({&challenger, &leader}, heat.rounds, last_challenge_);
      if (rounds == 0 && challenger.speeds.empty() && challenger.verdict == Verdict::Correct) return false;
      const bool keeps_up = challenger.speed() > heat.least_ratio * leader.speed();
      leads = rounds < heat.rounds ? challenger.speed() > kClearLead * leader.speed()
                                   : keeps_up && rounds == kHeats.back().rounds;
      if (!keeps_up || rounds < heat.rounds || leader.verdict != Verdict::Correct) break;
    }
    if (leader.verdict != Verdict::Correct) {
      trials_.front() = leader;
      leads = true;
    } else {
      // All speeds are kept on the scale of the leader's.
      for (double& speed : challenger.speeds) speed *= trials_.front().speed() / leader.speed();
    }
    search_.retire(leads ? leader.plan : challenger.plan);
    challenger.seconds = base::seconds_since(search_.began);
    search_.report(challenger, leads);
    trials_.insert(leads ? trials_.begin() : trials_.end(), std::move(challenger));
    std::stable_sort(trials_.begin() + 1, trials_.end(), faster);
    return true;
  }

  /// Each new leader was partly lucky, so the scale of the search has crept up from the start's to the last
  /// leader's. The final has timed those two afresh, and every trial is corrected by as much as had crept in
  /// when it was tried.
  void rescale(const Trial& start, const Trial& leader) {
    if (start.speed() <= 0 || leader.speed() <= 0) return;
    const double first = find(start.plan)->speed();
    const double last = find(leader.plan)->speed();
    const std::vector<Trial> before = trials_;
    for (Trial& trial : trials_) {
      double scale = first;
      for (const Trial& other : before)
        scale = std::max(scale, other.seconds <= trial.seconds ? other.speed() : 0);
      const double crept = last > first ? std::min(std::log(scale / first) / std::log(last / first), 1.0) : 0;
      for (double& speed : trial.speeds)
        speed *= std::pow(start.speed() / first, 1 - crept) * std::pow(leader.speed() / last, crept);
    }
  }

  void hold_final() {
    std::vector<Trial*> finalists;
    for (Trial& trial : trials_) {
      if (trial.verdict == Verdict::Correct && (finalists.size() < kFinalists || trial.plan == search_.start))
        finalists.push_back(&trial);
    }
    std::vector<Trial> results;
    for (const Trial* trial : finalists) results.push_back(*trial);
    std::vector<Trial*> entries;
    for (Trial& trial : results) entries.push_back(&trial);
    // A final of a round or two would know less than the search did.
    const bool counts = finalists.size() > 1 && run_race(entries, kFinalRounds, end_) >= 3;
    const auto start = std::ranges::find(results, search_.start, &Trial::plan);
    if (counts && start != results.end()) rescale(*start, results.front());
    for (std::size_t place = 0; place < finalists.size(); ++place) {
      results[place].finalist = results[place].verdict == Verdict::Correct;
      if (counts || !results[place].finalist) *finalists[place] = results[place];
    }
    if (!counts && trials_.front().verdict == Verdict::Correct) return;
    const auto winner = std::ranges::max_element(
        trials_, {}, [](const Trial& trial) { return std::pair(trial.finalist, trial.speed()); });
    std::rotate(trials_.begin(), winner, winner + 1);
  }

  Tuning rank() {
    if (trials_[0].verdict != Verdict::Correct)
      throw InternalError("no plan ran correctly twice: " + trials_[0].fault);
    for (Trial& trial : std::span(trials_).subspan(1)) {
      trial.tied = trial.finalist && !trials_[0].beats(trial);
      // It was timed briefly, and lost to a leader. If it now seems faster than the winner, that was luck.
      const double luck = std::max(trial.speed() / trials_[0].speed(), 1.0);
      for (double& speed : trial.speeds) speed = std::nextafter(speed / luck, luck > 1 ? 0 : speed);
    }
    std::stable_sort(trials_.begin() + 1, trials_.end(), faster);
    return {std::move(trials_), search_.start};
  }

  const Search& search_;
  base::Deadline end_;
  base::Deadline last_challenge_;
  std::vector<Trial> trials_;  ///< The leader, and then the others from the fastest down.
};

}  // namespace

const Trial& Tuning::untuned() const {
  return *std::find_if(ranking.begin(), ranking.end(),
                       [&](const Trial& trial) { return trial.plan == start; });
}

Tuning tune(const Search& search) { return Evolution(search).run(); }

}  // namespace paraiso::tuner
