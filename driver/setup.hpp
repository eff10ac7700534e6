// From options to a recipe, a plan and a solver, and how those are described.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "driver/driver.hpp"
#include "dsl/recipe.hpp"
#include "runner/output/fingerprint.hpp"
#include "runner/solver.hpp"
#include "toolchain/compiler.hpp"
#include "tuner/space/plan_space.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::driver {

/// What a set-up is for.
struct Purpose {
  bool runs = false;            ///< If so, CUDA needs a GPU on this machine.
  bool follows_tuning = false;  ///< It takes a GPU unasked, if `tune` found that faster.
  dsl::Overrides::Caller caller = dsl::Overrides::Caller::Run;
  bool warns = true;  ///< Not if the same recipe has been set up before.
};

struct ChosenPlan {
  vvm::Plan plan;
  std::string origin;  ///< `tuned`, `untuned` or `given`
};

/// A simplified recipe, with the choices that the options make. All ranks of `comm` make the same calls.
class Setup {
 public:
  Setup(Options options, const Purpose& purpose, runner::Communicator& comm = runner::solo());

  /// As with one more `--set`, but from the texts that this one has read, whatever the files now hold.
  [[nodiscard]] Setup with_parameter(const std::string& name, const std::string& value) const;

  [[nodiscard]] const vvm::Program& program() const { return program_; }
  /// Before any pass has rewritten its program.
  [[nodiscard]] const dsl::Recipe& as_written() const { return recipe_; }
  [[nodiscard]] const vvm::Problem& problem() const { return recipe_.problem; }
  [[nodiscard]] const vvm::Recording& recording() const { return recipe_.recording; }
  [[nodiscard]] const std::vector<std::string>& table_doubts() const { return recipe_.table_doubts; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] tuner::Workload workload() const {
    return {program(), problem(), threads_, cluster_, target_, allowed_bytes_};
  }
  [[nodiscard]] const toolchain::Target& target() const { return target_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Listener& listener() const { return *options_.listener; }
  /// Takes what has been measured of the ranks, but for what the options say.
  void set_cluster(const tuner::Cluster& found);
  [[nodiscard]] runner::Communicator& comm() const { return comm_; }
  [[nodiscard]] bool interprets() const { return target_.info().emit == nullptr; }
  [[nodiscard]] const vvm::Knobs& pinned() const { return pinned_; }

  /// The remembered winner, unless the knobs given by hand differ from it; else the default for them.
  /// A winner or a plan file that does not fit in memory gives way.
  /// Without a compiler nothing can have been tuned, so it needs none.
  [[nodiscard]] ChosenPlan choose_plan() const;
  /// The cost model's choice, given the pinned knobs. Throws InputError if those cannot apply.
  [[nodiscard]] vvm::Plan untuned_plan() const;
  /// Compiles it, if the cache lacks it. Only the leader does.
  [[nodiscard]] std::filesystem::path build(const vvm::Plan& plan) const;
  [[nodiscard]] std::unique_ptr<runner::Solver> make_solver(const vvm::Plan& plan) const;

  /// Of each rank.
  [[nodiscard]] double peak_bytes(const vvm::Plan& plan) const;
  /// Throws EnvironmentError unless the plan fits.
  void require_memory(const vvm::Plan& plan) const;
  /// What each rank may spend on copies of its fields that wait to be written, in bytes.
  [[nodiscard]] std::int64_t spare_memory(const vvm::Plan& plan) const;
  /// The files that it reads.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;

  /// `--out`, or else `NAME.out`.
  [[nodiscard]] std::filesystem::path output_folder() const;

  [[nodiscard]] Caption caption(const std::optional<vvm::Plan>& plan = std::nullopt) const;

  /// Tells the listener if the cache has had to use a temporary folder.
  void warn_of_cache() const;

 private:
  [[nodiscard]] dsl::Overrides overrides() const;
  [[nodiscard]] ChosenPlan leaders_choice() const;
  /// Whether `tune` has found so.
  [[nodiscard]] bool has_faster_gpu() const;

  Options options_;
  dsl::Overrides::Caller caller_;
  runner::Communicator& comm_;
  tuner::Cluster cluster_;
  vvm::Knobs pinned_;
  toolchain::Target target_;
  int threads_;
  double allowed_bytes_ = HUGE_VAL;  ///< For each rank. A plan that is not to run here has no limit.
  std::filesystem::path file_;
  dsl::Recipe recipe_;
  vvm::Program program_;
};

[[nodiscard]] std::filesystem::path shipped_modules();
/// The shipped recipes, by name.
[[nodiscard]] std::map<std::string, std::filesystem::path> examples();
/// `recipe` is a path or the name of a shipped recipe.
[[nodiscard]] std::filesystem::path find_recipe(const std::string& recipe);

/// Reads the files of `--link` into the recipe. Without any, it throws if the code is `needed`.
void link_externs(const Options& options, bool is_needed, runner::Communicator& comm, dsl::Recipe& recipe);

/// The options that define the problem.
[[nodiscard]] std::vector<std::string> problem_words(const Options& options);

/// `paraiso`, the command's name, the recipe as it was given, the problem and who works on it, quoted for a
/// POSIX shell. With a plan, it names every knob.
[[nodiscard]] std::string command_line(const std::string& command, const Setup& setup,
                                       const std::optional<vvm::Plan>& plan = std::nullopt);

/// It lacks the checksums of the fields' files. The setup must outlive it.
[[nodiscard]] runner::Origin origin_of(const Setup& setup);

/// JSON has no NaN or infinity, so those become text.
[[nodiscard]] Json scalar_json(vvm::Scalar value, vvm::Type type);
/// Such a value, or nested lists of them.
[[nodiscard]] Json to_json(const vvm::Reading& reading, const vvm::Block& block,
                           const std::vector<vvm::Scalar>& results);

/// For a rank in the middle of the grid.
[[nodiscard]] std::string passes_text(const Setup& setup, const vvm::Plan& plan);

}  // namespace paraiso::driver
