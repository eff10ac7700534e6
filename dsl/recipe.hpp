// The front end: from a recipe file to a Program and a Problem.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::dsl {

using RecipeError = LocatedError;

/// What the command line changes.
struct Overrides {
  std::vector<std::pair<std::string, std::string>> settings;  ///< --set NAME=VALUE
  std::optional<std::vector<std::int64_t>> cells;
  /// If either is given, together they replace the whole stopping rule, `run.while` included.
  std::optional<std::int64_t> steps;
  std::optional<double> until;
  /// Who will drive the solver. A run needs the least code.
  enum class Caller : std::uint8_t { Run, RunFromAnother, Python, Library };
  Caller caller = Caller::Run;
  /// These stand for the files, so that the recipe of an earlier run can be expanded again.
  std::optional<std::string> text;
  std::map<std::string, std::string> modules;

  /// Whether the caller may set and read anything at any time.
  [[nodiscard]] bool is_hands_on() const { return caller >= Caller::Python; }
};

struct Recipe {
  vvm::Program program;  ///< As written: no pass has run.
  vvm::Problem problem;
  vvm::Recording recording;
  std::vector<std::string> warnings;      ///< Each complete, from `FILE:LINE:COLUMN: warning:` on.
  std::vector<std::string> table_doubts;  ///< Where tables' files hold infinity, to be told if the run fails.

  std::string text;
  /// The texts of the user's own, by paths from the recipe's folder.
  std::map<std::string, std::string> modules;
  std::vector<std::filesystem::path> files;  ///< All that it reads.
  std::vector<std::string> constants;
  std::map<std::string, std::string> outline;  ///< Its constants, `use` and `boundary`, as they are written.
};

/// `library` is the folder of the modules that `use` names without a path.
[[nodiscard]] Recipe load_recipe(const std::filesystem::path& file, const std::filesystem::path& library,
                                 const Overrides& overrides = {});

/// For editors. They offer these `modules` under `use`.
[[nodiscard]] std::string json_schema(const std::vector<std::string>& modules);

/// The `description` of a recipe or module, without expanding it.
[[nodiscard]] std::string read_description(const std::filesystem::path& file);

}  // namespace paraiso::dsl
