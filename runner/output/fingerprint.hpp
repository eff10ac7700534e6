// What makes a run's problem the one that it is, so that a restart can tell whether it has changed.
#pragma once

#include <functional>
#include <set>

#include "runner/output/json.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::runner {

/// A recipe as it expands, before any pass has rewritten it.
struct Expansion {
  vvm::Program program;
  vvm::Problem problem;
  vvm::Recording recording;
  std::map<std::string, std::string> outline;  ///< Its constants and the like, to explain a difference.
};

/// Where a run's results come from.
struct Origin {
  /// The recipe's text and the command. It has at least `paraiso`, `parameters` and `seed`.
  Json provenance;
  Expansion expansion;
  /// Of an earlier run's provenance, as this release understands it. Nothing if that fails.
  std::function<std::optional<Expansion>(const Json&)> expand_again;
  /// By field, a checksum of what its `from` file holds.
  std::map<std::string, std::string> files;
};

/// Digests of `initial`, the step, the data, and each column of each log and output.
[[nodiscard]] Json fingerprint_of(const Origin& origin);

/// How a run differs from the one that wrote a checkpoint. Each difference is a phrase for the user.
struct Changes {
  std::vector<std::string> problem;
  std::vector<std::string> parameters;  ///< Those that the step reads, which may change in mid-run.
  std::vector<std::string> defaults;    ///< What is only this release's doing.
  std::set<std::string> redefined;      ///< The logs and outputs in which a name has a new meaning.

  [[nodiscard]] std::vector<std::string> all() const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Changes, problem, parameters, defaults, redefined)

/// A checkpoint of version 1 has no fingerprint, so that may be null.
[[nodiscard]] Changes changes_since(const Json& provenance, const Json& fingerprint, const Origin& now);

/// `KEY is 1 in the checkpoint, but 2 now`, for each key of two maps that differs.
[[nodiscard]] std::vector<std::string> differences(const Json& then, const Json& now);

/// The names of the parameters that a step reads, and `run.seed` if it draws.
[[nodiscard]] std::set<std::string> read_by_steps(const vvm::Program& program);

/// What an output is known by in a checkpoint.
[[nodiscard]] std::string key_of(const vvm::Recording::Output& output);

}  // namespace paraiso::runner
