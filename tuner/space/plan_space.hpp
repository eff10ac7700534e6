// The plans that can apply to a workload, and ways to move among them.
#pragma once

#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "tuner/model/cost_model.hpp"
#include "tuner/search/race.hpp"

namespace paraiso::tuner {

struct Move {
  std::string change;  ///< The same text for the same new value, whatever the plan.
  vvm::Plan plan;
};

class PlanSpace {
 public:
  /// The knobs that are not pinned adapt to those that are. Throws InputError if those cannot apply.
  explicit PlanSpace(const Workload& workload, vvm::Knobs pinned = {},
                     unsigned seed = std::random_device()());

  /// Whether the plan has the pinned knobs, can apply, and fits in memory.
  [[nodiscard]] bool holds(const vvm::Plan& plan) { return applies(plan) && fits_memory(plan); }
  [[nodiscard]] Estimate estimate(const vvm::Plan& plan, const toolchain::Usages& usages = {},
                                  const Calibration& rates = calibration());
  /// It lasts until that of another plan is asked for.
  [[nodiscard]] const vvm::Schedule& schedule_of(const vvm::Plan& plan);
  [[nodiscard]] const Traffic& traffic_of(const vvm::Plan& plan);

  /// The best that the cost model finds. The first is the fastest, and the untuned plan. If none fits in
  /// memory, it gives the smallest.
  [[nodiscard]] std::vector<vvm::Plan> by_model(const Calibration& rates = calibration());
  /// The plans that a search tries first. They start with the untuned plan.
  [[nodiscard]] std::vector<vvm::Plan> seeds(const Calibration& rates = calibration());

  /// A new plan, by mutating and recombining the first few trials. Of several children, the model picks one.
  [[nodiscard]] std::optional<vvm::Plan> breed(const std::vector<Trial>& trials,
                                               const Calibration& rates = calibration());

  /// The plan with one knob moved to a near value, for each knob. Not all of them hold.
  [[nodiscard]] std::vector<Move> moves_from(const vvm::Plan& plan) const;

  /// The plan in each layout that differs.
  [[nodiscard]] std::vector<vvm::Plan> layouts_of(const vvm::Plan& plan) const;

  /// The plan with the most slabs computed at once, if its loops are short enough to gain by that.
  [[nodiscard]] vvm::Plan with_deepest_unroll(const vvm::Plan& plan) const;

  /// The plan with all its loops cut in one way, for each way that differs. The model's best comes first.
  [[nodiscard]] std::vector<vvm::Plan> cuttings_of(const vvm::Plan& plan,
                                                   const Calibration& rates = calibration());

  /// The first trial's plan, with each loop cut as in the trial where it was the fastest.
  [[nodiscard]] vvm::Plan best_of_each_loop(const std::vector<Trial>& trials,
                                            const Calibration& rates = calibration());

 private:
  /// One knob, or one axis of it, and the values worth trying, with similar ones side by side.
  struct Gene {
    std::string knob;
    int axis = -1;
    std::vector<std::string> values;
    bool modelled = true;  ///< Whether the model's opinion is worth following untuned.
  };

  struct Rated {
    double speed;
    vvm::Plan plan;
  };

  [[nodiscard]] bool applies(const vvm::Plan& plan);
  [[nodiscard]] bool fits_memory(const vvm::Plan& plan);
  [[nodiscard]] double peak_of(const vvm::Plan& plan);
  [[nodiscard]] std::vector<vvm::Plan> starts_of_climbs(const Calibration& rates);
  [[nodiscard]] std::vector<vvm::Plan> peaks_of_model(const Calibration& rates);
  [[nodiscard]] bool has_long_windowed_loops() const;
  void add_genes(const vvm::Schedule& schedule);
  void add_processor_genes();
  void add_gpu_genes();
  void add_loop_genes();
  void add_gene(Gene gene);
  [[nodiscard]] std::vector<std::string> useful_skips();
  [[nodiscard]] std::vector<std::string> useful_layouts();
  /// The plan with the blocks that the model likes best, and another fusion if no block holds its own. If
  /// nothing helps, it has the largest block.
  [[nodiscard]] vvm::Plan with_fitting_blocks(const vvm::Plan& plan);
  /// On one rank.
  [[nodiscard]] std::optional<std::string> why_illegal(const vvm::Plan& plan);
  /// Follows the model from a plan, one gene at a time, and notes each that it meets.
  [[nodiscard]] Rated climb(vvm::Plan plan, const Calibration& rates, std::vector<Rated>& met);
  /// With the jamming and cutting that the model likes best.
  [[nodiscard]] Rated with_best_loops(const Rated& peak, const Calibration& rates);
  /// Without the windows whose values the model would rather compute again.
  [[nodiscard]] Rated with_best_places(Rated best, const Calibration& rates);

  /// The splits that the base plan fits, the best first. Throws InputError if there is none.
  [[nodiscard]] std::vector<vvm::Extents> fitting_splits();
  [[nodiscard]] std::optional<std::string> why_illegal_on_ranks(const vvm::Plan& plan);
  [[nodiscard]] std::int64_t stages_per_pass(const vvm::Plan& plan) const;
  [[nodiscard]] std::string value_of(const vvm::Plan& plan, const Gene& gene) const;
  [[nodiscard]] vvm::Plan with_value(vvm::Plan plan, const Gene& gene, const std::string& value) const;
  /// Adapts `stages` to `time_block` and `halo` to both, and drops what makes no difference.
  [[nodiscard]] vvm::Plan normalised(vvm::Plan plan) const;
  [[nodiscard]] vvm::Plan fitted_to_fold_and_skew(const vvm::Plan& plan) const;
  [[nodiscard]] vvm::Plan mutated(const vvm::Plan& plan);

  Workload workload_;
  vvm::Knobs pinned_;
  vvm::Plan base_;
  vvm::PlanLimits limits_;
  /// Whether its loops are short enough to try without windows, several rows at once.
  bool may_inline_ = false;
  bool may_drift_ = !looks_up_grid(workload_.program);
  std::vector<Gene> genes_;
  std::deque<std::pair<vvm::Plan, vvm::Schedule>> schedules_;  ///< By code knobs; the latest few.
  std::map<std::string, Traffic> traffics_;
  std::map<std::string, double> peaks_;
  bool is_tight_ = false;  ///< Whether climbs must count memory, which is slow.
  std::vector<vvm::Extents> splits_;
  std::mt19937 random_;
};

[[nodiscard]] inline vvm::Plan default_plan(const Workload& workload, const vvm::Knobs& pinned = {}) {
  return PlanSpace(workload, pinned).by_model().front();
}

}  // namespace paraiso::tuner
