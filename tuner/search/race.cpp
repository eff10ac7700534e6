#include "tuner/search/race.hpp"

#include <algorithm>
#include <cmath>

namespace paraiso::tuner {
namespace {

/// Two processes with one plan differ by about this much, because their pages fall differently in the caches.
constexpr double kLeastSpread = 0.01;

using Round = std::vector<double>;

std::optional<Round> run_round(const std::vector<Trial*>& trials, bool backwards,
                               const std::function<Measurement(std::size_t)>& measure) {
  Round speeds(trials.size());
  for (std::size_t turn = 0; turn < trials.size(); ++turn) {
    const std::size_t place = backwards ? trials.size() - 1 - turn : turn;
    if (trials[place]->verdict != Verdict::Correct) continue;
    const Measurement result = measure(place);
    if (result.verdict == Verdict::OutOfTime) return std::nullopt;
    if (result.verdict != Verdict::Correct)
      *trials[place] = {trials[place]->plan, result.verdict, result.fault};
    speeds[place] = result.cell_updates_per_second;
    trials[place]->profile = result.profile;
  }
  return speeds;
}

}  // namespace

double Trial::speed() const { return median(speeds); }

double Trial::spread() const { return relative_spread(speeds); }

bool Trial::beats(const Trial& other) const {
  return speed() > other.speed() * (1 + std::max({spread(), other.spread(), kLeastSpread}));
}

int race(const std::vector<Trial*>& trials, int rounds,
         const std::function<Measurement(std::size_t)>& measure) {
  std::vector<Round> results;
  for (int round = 0; round < rounds; ++round) {
    auto speeds = run_round(trials, round % 2 == 1, measure);
    if (!speeds) break;
    results.push_back(std::move(*speeds));
  }
  std::vector<std::size_t> correct;
  for (std::size_t place = 0; place < trials.size(); ++place) {
    if (trials[place]->verdict == Verdict::Correct) correct.push_back(place);
  }
  // A round's geometric mean says how fast the machine was then.
  std::vector<double> paces;
  for (const Round& speeds : results) {
    double logarithms = 0;
    for (const std::size_t place : correct) logarithms += std::log(speeds[place]);
    paces.push_back(std::exp(logarithms / static_cast<double>(std::max<std::size_t>(correct.size(), 1))));
  }
  const double usual_pace = median(paces);
  for (const std::size_t place : results.empty() ? std::vector<std::size_t>{} : correct) {
    trials[place]->speeds.clear();
    for (std::size_t round = 0; round < results.size(); ++round) {
      trials[place]->speeds.push_back(results[round][place] * (usual_pace / paces[round]));
    }
  }
  return static_cast<int>(results.size());
}

}  // namespace paraiso::tuner
