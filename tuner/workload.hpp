#pragma once

#include <cmath>

#include "runner/ranks/communicator.hpp"
#include "toolchain/target.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::tuner {

/// What is assumed of a cluster's network, if it is neither measured nor given.
constexpr runner::Link kUsualLink = {2e-6, 1e10};

struct Cluster {
  int ranks = 1;
  int ranks_per_node = 1;
  runner::Link link = kUsualLink;
};

/// What a plan is chosen for.
struct Workload {
  const vvm::Program& program;
  const vvm::Problem& problem;
  int threads = 1;  ///< In each rank.
  Cluster cluster;
  toolchain::Target target;
  double allowed_bytes = HUGE_VAL;  ///< Of memory, for each rank.
};

}  // namespace paraiso::tuner
