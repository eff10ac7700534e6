// The knobs that a search may move, and their values.
#include <algorithm>

#include "tuner/space/plan_space.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::tuner {
namespace {

using vvm::Plan;
using Values = std::vector<std::string>;

constexpr std::int64_t kWidestVector = 16;
/// Shorter rows spend too much on their ends, and lower tiles on the rows that they share.
constexpr vvm::Extents kSmallestTile = {64, 4, 4};

/// The tile sizes that cut an axis about evenly, from the whole of it down.
Values tile_sizes(const Workload& workload, const Plan& plan, int axis) {
  const std::int64_t cells = divide_up(workload.problem.cells[axis], plan.split[axis]);
  const std::int64_t multiple = axis == 0 ? kWidestVector : 1;
  std::set<std::int64_t, std::greater<>> sizes;
  for (std::int64_t power = 1; cells / power >= kSmallestTile[axis]; power *= 2) {
    for (const std::int64_t parts : {2 * power, 3 * power, 5 * power, workload.threads * power}) {
      const std::int64_t size = divide_up(divide_up(cells, parts), multiple) * multiple;
      if (size >= kSmallestTile[axis] && size < cells) sizes.insert(size);
    }
  }
  Values values = {"0"};
  for (const std::int64_t size : sizes) values.push_back(std::to_string(size));
  return values;
}

}  // namespace

void PlanSpace::add_gene(Gene gene) {
  if (!pinned_.contains(gene.knob) && gene.values.size() > 1) genes_.push_back(std::move(gene));
}

void PlanSpace::add_genes(const vvm::Schedule& schedule) {
  const vvm::Program& program = workload_.program;
  Values stages;
  for (int count = 1; count <= limits_.fusable_stages; ++count) stages.push_back(std::to_string(count));
  for (int axis = program.axes - 1; axis >= 0 && !base_.on_gpu(); --axis)
    add_gene({"tile", axis, tile_sizes(workload_, base_, axis)});
  add_gene({"stages", -1, stages});
  const Plan blocked = normalised(vvm::with_knobs(base_, {{"time_block", "2"}}));
  if (limits_.stages > 0 && holds(base_.on_gpu() ? with_fitting_blocks(blocked) : blocked)) {
    const bool is_ensemble = base_.on_gpu() ? schedule.margin == vvm::Box{}
                                            : schedule.routine(vvm::BlockId::Step).ensemble.has_value();
    add_gene({"time_block", -1,
              is_ensemble      ? Values{"1", "4", "16", "32", "64"}
              : base_.on_gpu() ? Values{"1", "2", "3", "4", "6", "8"}
                               : Values{"1", "2", "3", "4", "6", "8", "12", "16", "24"}});
  }
  if (workload_.cluster.ranks > 1) {
    Values splits;
    for (const vvm::Extents& split : splits_) splits.push_back(vvm::to_text(split, program.axes));
    add_gene({"halo", -1, {"1", "2", "3", "4", "6", "8", "12", "16", "24", "32", "48", "64"}});
    add_gene({"split", -1, splits});
    add_gene({"overlap", -1, {"false", "true"}, false});
  }
  base_.on_gpu() ? add_gpu_genes() : add_processor_genes();
  if (!schedule.groups.empty())
    add_gene({"fusion", -1, {"inline", "window", "store"}, base_.on_gpu() || !has_long_windowed_loops()});
  for (const std::string& group : schedule.groups.size() > 1 ? schedule.groups : std::set<std::string>{}) {
    add_gene({std::string(vvm::kPlacePrefix) + group, -1, {"inline", "window", "store"}, false});
  }
  add_gene({"skip", -1, useful_skips(), false});
  add_gene({"layout", -1, useful_layouts(), false});
  if (!base_.on_gpu()) add_loop_genes();
}

Values PlanSpace::useful_layouts() {
  const auto interleaved = [&](runtime::Pool pool) {
    return interleaving(workload_.program, vvm::Layout::Aos, pool);
  };
  Values values = {"soa"};
  if (holds(normalised(with_knobs(base_, {{"layout", "folded"}})))) values.emplace_back("folded");
  if (interleaved(runtime::Pool::Real) * interleaved(runtime::Pool::Int) > 1)
    values.insert(values.end(), {"aosoa", "aos"});
  return values;
}

/// Those that differ for this step.
Values PlanSpace::useful_skips() {
  const auto branches = [&](vvm::Skip skip) {
    Plan plan = base_;
    plan.skip = skip;
    return limits_of(schedule_of(plan)).branches;
  };
  const int rare = branches(vvm::Skip::Rare);
  Values values = {"rare"};
  if (rare > 0) values.insert(values.begin(), "none");
  if (branches(vvm::Skip::Costly) != rare) values.emplace_back("costly");
  return values;
}

void PlanSpace::add_processor_genes() {
  const vvm::Program& program = workload_.program;
  add_gene({"lookahead", -1, {"0", "1", "2", "4"}});
  add_gene({"stream", -1, {"false", "true"}});
  if (const vvm::Box margin = schedule_of(base_).margin;
      margin.high[0] > margin.low[0] && !has_long_windowed_loops())
    add_gene({"shuffle", -1, {"false", "true"}, false});
  for (int axis = 0; axis < program.axes; ++axis) {
    if (axis == 0 && limits_.chains) add_gene({"unroll", axis, {"1", "2", "3", "4", "6", "8"}});
    if (axis == 0 && !limits_.chains) add_gene({"unroll", axis, {"1", "2"}, false});
    if (axis > 0 && (limits_.blocks_rows || may_inline_))
      add_gene({"unroll", axis, {"1", "2", "4"}, !limits_.chains && !has_long_windowed_loops()});
  }
  if (program.axes == 1) return;
  const int line = 64 / vvm::byte_size(program.real);
  const vvm::Routine& step = schedule_of(base_).routine(vvm::BlockId::Step);
  if (!step.ensemble && !barrier_in(step)) {
    add_gene({"skew", -1,
              program.axes == 3 ? Values{"0", "1", "2", "4", "8", "16", "32"} : Values{"0", "4", "16", "64"},
              !has_long_windowed_loops()});
  }
  add_gene({"prefetch", -1, {"false", "true"}});
  add_gene({"pad", -1, {"0", std::to_string(line), std::to_string(2 * line)}, false});
  add_gene({"order", -1, {"rows", "morton"}, false});
}

}  // namespace paraiso::tuner
