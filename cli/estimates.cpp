#include <fmt/core.h>

#include <algorithm>

#include "backends/emit.hpp"
#include "cli/terminal.hpp"
#include "cli/trials.hpp"
#include "runner/output/folder.hpp"
#include "tuner/store/plan_files.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

struct Prediction {
  vvm::Plan plan;
  tuner::Estimate estimate;
};

/// Without the toolkit, registers are guessed.
std::optional<toolchain::Compiler> assembler_for(const toolchain::Target& target) {
  if (!target.is_gpu()) return std::nullopt;
  try {
    return toolchain::Compiler({toolchain::Backend::Cuda, target.gpu});
  } catch (const EnvironmentError& error) {
    fmt::print(stderr, "paraiso: warning: registers are only guessed: {}\n", error.what());
    return std::nullopt;
  }
}

/// The untuned plan's is the first.
std::vector<Prediction> predictions(const Setup& setup, const std::optional<toolchain::Compiler>& assembler) {
  tuner::PlanSpace space(setup.workload(), setup.pinned());
  const std::vector<vvm::Plan> plans = space.by_model();
  std::vector<Prediction> all;
  ProgressBar bar;
  for (const vvm::Plan& plan : plans) {
    bar.update(static_cast<double>(all.size()) / static_cast<double>(plans.size()), "estimating");
    const std::string report =
        assembler ? assembler->kernel_report(backends::emit_solver(setup.program(), plan)) : "";
    all.push_back({plan, space.estimate(plan, toolchain::usages_in(report))});
  }
  return all;
}

tuner::Json prediction_json(const Prediction& prediction, int axes) {
  const auto& [plan, estimate] = prediction;
  tuner::Json json = {{"plan", tuner::to_json(plan, axes)},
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

std::string table_of(const Setup& setup, const tuner::Json& trials) {
  const tuner::Workload workload = setup.workload();
  const bool has_ranks = workload.cluster.ranks > 1;
  const bool has_gpu = workload.target.is_gpu();
  std::string table =
      fmt::format("rank  estimated cell updates/s  {}{}plan\n", has_ranks ? "predicted efficiency  " : "",
                  has_gpu ? "registers  spilled bytes  occupancy  " : "");
  for (int place = 1; const tuner::Json& trial : trials) {
    table += fmt::format("{:>4}  {:>24}  ", place++, in_words(trial["cell_updates_per_second"]));
    if (has_ranks) table += fmt::format("{:>19.0f}%  ", 100 * trial["predicted_efficiency"].get<double>());
    if (has_gpu)
      table += fmt::format("{:>9}  {:>13}  {:>8.0f}%  ", trial["registers"].get<int>(),
                           trial["spilled_bytes"].get<int>(), 100 * trial["occupancy"].get<double>());
    table += to_text(tuner::plan_from(trial["plan"]), setup.program().axes) + "\n";
  }
  if (!has_ranks && !has_gpu) return table;
  table += fmt::format("\nthis is a prediction for {}{}", setup.workers(),
                       has_gpu ? "" : " on processors like this one");
  if (has_ranks)
    table += fmt::format(", with a latency of {:.3g} us and a bandwidth of {}/s",
                         1e6 * workload.cluster.link.latency, bytes_text(workload.cluster.link.bandwidth));
  return table + "\n";
}

}  // namespace

void print_estimates(const Setup& setup) {
  const Arguments& arguments = setup.arguments();
  if (arguments.has("budget")) throw InputError("--budget cannot apply with --estimate, which runs nothing");
  const std::filesystem::path file = writable_folder(setup) / "estimated-plan.yaml";
  const std::optional<toolchain::Compiler> assembler = assembler_for(setup.target());
  std::vector<Prediction> all = predictions(setup, assembler);
  const tuner::Json untuned = prediction_json(all[0], setup.program().axes);
  std::ranges::stable_sort(all, std::greater(),
                           [](const Prediction& each) { return each.estimate.cell_updates_per_second; });
  tuner::Json trials = tuner::Json::array();
  for (const Prediction& each : all) trials.push_back(prediction_json(each, setup.program().axes));

  tuner::Json answer = trials_heading(setup.workload(), assembler ? assembler->version() : "");
  answer.update({{"estimated", true}, {"best", trials[0]}, {"default", untuned}, {"trials", trials}});
  runner::Folder(file.parent_path(), notify)
      .publish_text(file.filename(), plan_file_text(setup.workload(), all[0].plan));
  fmt::print("{}", arguments.has("json") ? tuner::to_text(answer)
                                         : fmt::format("{}\nnothing was measured; wrote {}\n",
                                                       table_of(setup, trials), file.string()));
}

}  // namespace paraiso::cli
