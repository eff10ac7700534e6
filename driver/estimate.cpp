#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "driver/trials.hpp"
#include "runner/output/folder.hpp"
#include "tuner/store/plan_files.hpp"

namespace paraiso::driver {
namespace {

struct Prediction {
  vvm::Plan plan;
  tuner::Estimate estimate;
};

/// Without the toolkit, registers are guessed.
std::optional<toolchain::Compiler> assembler_for(const toolchain::Target& target, Listener& listener) {
  if (!target.is_gpu()) return std::nullopt;
  try {
    return toolchain::Compiler({toolchain::Backend::Cuda, target.gpu});
  } catch (const EnvironmentError& error) {
    listener.warn(fmt::format("registers are only guessed: {}", error.what()));
    return std::nullopt;
  }
}

/// The untuned plan's is the first.
std::vector<Prediction> predictions(const Setup& setup, const std::optional<toolchain::Compiler>& assembler) {
  tuner::PlanSpace space(setup.workload(), setup.pinned());
  const std::vector<vvm::Plan> plans = space.by_model();
  std::vector<Prediction> all;
  const Listener::Progress job = setup.listener().start_job();
  for (const vvm::Plan& plan : plans) {
    job(static_cast<double>(all.size()) / static_cast<double>(plans.size()), "estimating");
    const std::string report =
        assembler ? assembler->kernel_report(setup.target().info().emit(setup.program(), plan)) : "";
    all.push_back({plan, space.estimate(plan, toolchain::usages_in(report))});
  }
  return all;
}

Json prediction_json(const Prediction& prediction, int axes) {
  const auto& [plan, estimate] = prediction;
  Json json = {{"plan", tuner::to_json(plan, axes)},
               {"cell_updates_per_second", estimate.cell_updates_per_second},
               {"verdict", "estimated"}};
  if (plan.ranks() > 1) json["predicted_efficiency"] = estimate.efficiency;
  if (!plan.on_gpu()) return json;
  tuner::KernelEstimate worst{.occupancy = 1};
  for (const tuner::KernelEstimate& kernel : estimate.kernels) {
    worst.usage = {std::max(worst.usage.registers, kernel.usage.registers),
                   std::max(worst.usage.spilled_bytes, kernel.usage.spilled_bytes)};
    worst.occupancy = std::min(worst.occupancy, kernel.occupancy);
  }
  json.update({{"registers", worst.usage.registers},
               {"spilled_bytes", worst.usage.spilled_bytes},
               {"occupancy", worst.occupancy}});
  return json;
}

std::string premise_of(const Setup& setup) {
  const tuner::Cluster cluster = setup.workload().cluster;
  const std::string workers =
      setup.caption().workers + (setup.target().is_gpu() ? "" : " on processors like this one");
  if (cluster.ranks == 1) return setup.target().is_gpu() ? workers : "";
  return fmt::format("{}, with a latency of {:.3g} us and a bandwidth of {}/s", workers,
                     1e6 * cluster.link.latency, base::bytes_text(cluster.link.bandwidth));
}

}  // namespace

std::optional<Estimated> estimate(const Options& options) {
  const Setup setup = set_up_tuning(options, {});
  if (!setup.comm().leads()) return std::nullopt;
  const std::filesystem::path file = writable_folder(setup) / "estimated-plan.yaml";
  const std::optional<toolchain::Compiler> assembler = assembler_for(setup.target(), setup.listener());
  std::vector<Prediction> all = predictions(setup, assembler);
  const Json untuned = prediction_json(all[0], setup.program().axes);
  std::ranges::stable_sort(all, std::greater(),
                           [](const Prediction& each) { return each.estimate.cell_updates_per_second; });
  Json trials = Json::array();
  std::vector<std::string> plans;
  for (const Prediction& each : all) {
    trials.push_back(prediction_json(each, setup.program().axes));
    plans.push_back(to_text(each.plan, setup.program().axes));
  }

  Json answer = trials_heading(setup.workload(), assembler ? assembler->version() : "");
  answer.update({{"estimated", true}, {"best", trials[0]}, {"default", untuned}, {"trials", trials}});
  runner::Folder(file.parent_path(), setup.listener().notifier())
      .publish_text(file.filename(), plan_file_text(setup.workload(), all[0].plan));
  setup.warn_of_cache();
  return Estimated{answer, plans, premise_of(setup), file};
}

}  // namespace paraiso::driver
