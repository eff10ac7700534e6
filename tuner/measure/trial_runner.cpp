#include "tuner/measure/trial_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "toolchain/machine.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

using nlohmann::json;

constexpr std::string_view kReportMark = "report:";

}  // namespace

void report(const json& news) {
  fmt::print("\n{}{}\n", kReportMark, news.dump(-1, ' ', false, json::error_handler_t::replace));
  std::fflush(stdout);
}

std::optional<json> next_report(base::Process& process, base::Deadline deadline, std::string* other_lines) {
  while (const std::optional<std::string> line = process.read_line(deadline)) {
    if (line->starts_with(kReportMark)) return json::parse(line->substr(kReportMark.size()));
    if (other_lines != nullptr && !line->empty()) *other_lines += *line + "\n";
  }
  return std::nullopt;
}

double patience_after(double first_seconds) { return std::max(30 * first_seconds, 3.0); }

double memory_for_solvers(const Workload& workload) {
  return workload.target.info().needs_gpu ? workload.target.gpu.memory_bytes
                                          : toolchain::this_machine().memory_bytes;
}

double solver_bytes(const Workload& workload, const vvm::Plan& plan) {
  constexpr double kForHalosAndSpares = 2.5;
  return kForHalosAndSpares *
         memory_bytes(workload.program, make_schedule(workload.program, plan), workload.problem.cells) /
         workload.cluster.ranks;
}

Measurement judge(bool agrees_on_small_grid, bool agrees_with_first) {
  if (agrees_on_small_grid && agrees_with_first) return {Verdict::Correct};
  return {Verdict::Wrong, 0,
          agrees_on_small_grid ? "its fields differ from the first plan's"
                               : "its fields differ from the reference's on a small grid"};
}

}  // namespace paraiso::tuner
