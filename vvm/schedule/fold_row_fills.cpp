#include <algorithm>
#include <set>
#include <utility>

#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

bool reads_any_uniform(const Fill& fill, const std::set<NodeId>& uniforms) {
  const auto is_one = [&](const Operand& operand) { return uniforms.contains(operand.uniform); };
  const auto reads_one = [&](const Instruction& each) { return std::ranges::any_of(each.operands, is_one); };
  return std::ranges::any_of(fill.rules, is_one) ||
         std::ranges::any_of(fill.rule_bodies,
                             [&](const Body& body) { return std::ranges::any_of(body, reads_one); });
}

}  // namespace

void fold_row_fills(const Graph& graph, Draft& draft) {
  std::size_t last_kernel = 0;
  std::set<ArrayId> fresh;    // written by that kernel, and touched by no task since
  std::set<NodeId> too_late;  // uniforms that are not known until it has ended
  for (Task& task : std::exchange(draft.tasks, {})) {
    std::vector<ArrayId> touched;
    bool looks_up = false;
    for_each_array(task, [&](ArrayId& array, Access access) {
      touched.push_back(array);
      looks_up = looks_up || access == Access::LookUp;
    });
    auto* fill = std::get_if<Fill>(&task);
    if (fill != nullptr && graph[fill->bound].axis == 0 && !looks_up && !reads_any_uniform(*fill, too_late) &&
        std::ranges::all_of(touched, [&](ArrayId array) { return fresh.contains(array); })) {
      fill->follows_rows = true;
      std::get<Kernel>(draft.tasks[last_kernel]).row_fills.push_back(std::move(*fill));
      continue;
    }
    for (const ArrayId array : touched) fresh.erase(array);
    if (stands_alone(task) || std::holds_alternative<Tabulate>(task)) fresh.clear();
    if (const auto* evaluate = std::get_if<Evaluate>(&task)) {
      for (const Instruction& each : evaluate->body) too_late.insert(each.node);
    } else if (const auto* kernel = std::get_if<Kernel>(&task)) {
      last_kernel = draft.tasks.size();
      fresh.clear();
      too_late.clear();
      for (const Output& output : kernel->row_loops.back().outputs) {
        (output.to.storage == Storage::Array ? fresh : too_late).insert(output.to.index);
      }
    }
    draft.tasks.push_back(std::move(task));
  }
}

}  // namespace paraiso::vvm
