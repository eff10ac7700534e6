// The back ends and numbers of ranks among which `tune` chooses.
#pragma once

#include <list>

#include "cli/trials.hpp"
#include "tuner/search/search.hpp"

namespace paraiso::cli {

struct Candidate {
  Setup setup;
  bool is_optional = false;  ///< A GPU that nobody asked for, so that its failure does not end the tuning.
  std::unique_ptr<Bench> bench;
  tuner::Tuning tuning;
  tuner::Trial plain;  ///< Its speeds are shares of the untuned plan's.
};

/// `--backend` and `--ranks` may list several, and `--ranks` may be `auto` for each count that divides the
/// cores. Without `--backend`, a GPU that is at hand is tried too. Throws InputError for knobs that cannot
/// apply.
[[nodiscard]] std::list<Candidate> candidates_for(const Arguments& arguments);

/// Runs `work`. If an optional candidate fails in it, this warns and returns false.
bool attempt(const Candidate& candidate, const std::function<void()>& work);

}  // namespace paraiso::cli
