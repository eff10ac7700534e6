// From the options that commands share to a recipe, a plan and a solver.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "cli/command.hpp"
#include "dsl/recipe.hpp"
#include "runner/solver.hpp"
#include "toolchain/compiler.hpp"
#include "tuner/space/plan_space.hpp"

namespace paraiso::cli {

[[nodiscard]] std::filesystem::path shipped_recipes();
[[nodiscard]] std::filesystem::path shipped_modules();
/// The shipped recipes, by name.
[[nodiscard]] std::map<std::string, std::filesystem::path> examples();
/// `recipe` is a path or the name of a shipped recipe.
[[nodiscard]] std::filesystem::path find_recipe(const std::string& recipe);

void declare_recipe_options(po::options_description& options);

struct ChosenPlan {
  vvm::Plan plan;
  std::string origin;  ///< `tuned`, `untuned` or `given`
};

/// A recipe, simplified, with the choices that the options make for it. All ranks of the team make the same
/// calls.
class Setup {
 public:
  Setup(const std::string& recipe, const Arguments& arguments, runner::Communicator& comm = runner::solo(),
        bool prints_warnings = true);

  [[nodiscard]] const vvm::Program& program() const { return program_; }
  /// Before any pass has rewritten its program.
  [[nodiscard]] const dsl::Recipe& as_written() const { return recipe_; }
  [[nodiscard]] const vvm::Problem& problem() const { return recipe_.problem; }
  [[nodiscard]] const vvm::Recording& recording() const { return recipe_.recording; }
  [[nodiscard]] const std::vector<std::string>& table_doubts() const { return recipe_.table_doubts; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] tuner::Workload workload() const {
    return {program(), problem(), threads_, cluster_, target_};
  }
  [[nodiscard]] const toolchain::Target& target() const { return target_; }
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  /// Takes what has been measured of the ranks, but for what the options say.
  void set_cluster(const tuner::Cluster& found);
  [[nodiscard]] runner::Communicator& comm() const { return comm_; }
  [[nodiscard]] bool interprets() const { return target_.backend == toolchain::Backend::Reference; }
  [[nodiscard]] const vvm::Knobs& pinned() const { return pinned_; }

  /// The remembered winner, unless the knobs given by hand differ from it; else the default for them.
  /// Without a compiler nothing can have been tuned, so it needs none.
  [[nodiscard]] ChosenPlan choose_plan() const;
  /// The cost model's choice, given the pinned knobs. Throws InputError if those cannot apply.
  [[nodiscard]] vvm::Plan untuned_plan() const;
  [[nodiscard]] std::unique_ptr<runner::Solver> make_solver(const vvm::Plan& plan) const;

  /// What each rank may spend on copies of its fields that wait to be written, in bytes.
  [[nodiscard]] std::int64_t spare_memory(const vvm::Plan& plan) const;
  /// The files that it reads.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;

  /// `--out`, or else `NAME.out`.
  [[nodiscard]] std::filesystem::path output_folder() const;

  /// `2 ranks of 4 threads`, `4 threads` or `one H100 SXM`
  [[nodiscard]] std::string workers() const;
  /// `blast: 128x128x128 cells, double precision`
  [[nodiscard]] std::string heading() const;

 private:
  [[nodiscard]] ChosenPlan leaders_choice() const;
  /// Whether `tune` has found so.
  [[nodiscard]] bool has_faster_gpu() const;

  Arguments arguments_;
  runner::Communicator& comm_;
  tuner::Cluster cluster_;
  vvm::Knobs pinned_;
  toolchain::Target target_;
  int threads_;
  std::filesystem::path file_;
  dsl::Recipe recipe_;
  vvm::Program program_;
};

}  // namespace paraiso::cli
