#include <fmt/format.h>

#include "driver/setup.hpp"
#include "runner/fields.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/graph/demand.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::driver {
namespace {

/// How far beyond the grid a stage of the step reads, along each axis.
std::vector<int> reach_of(const vvm::Program& program) {
  const std::function<vvm::Offset(const vvm::Block&)> reach_in = [&](const vvm::Block& block) {
    const vvm::Demands demands = demanded_boxes(block);
    vvm::Offset reach;
    for (vvm::NodeId id = 0; id < block.graph.size(); ++id) {
      const vvm::Node& node = block.graph[id];
      const auto& box = demands[id];
      if (node.op == vvm::Op::Repeat) reach = greatest(reach, reach_in(program.loops[node.payload].block));
      if (box && node.kind() == vvm::OpKind::Bound)
        reach = greatest(reach, greatest(-box->low, box->high - node.extra));
    }
    return reach;
  };
  const vvm::Offset reach = reach_in(program.block(vvm::BlockId::Step));
  return {reach.along.begin(), reach.along.begin() + program.axes};
}

Json fields_of(const vvm::Program& program, const vvm::Problem& problem) {
  Json fields = Json::object();
  for (const vvm::Field& field : program.fields) {
    const vvm::Component& first = program.components[field.components[0]];
    std::string text = field.is_complex         ? "complex"
                       : is_real(first.type)    ? "real"
                       : is_integer(first.type) ? "int"
                                                : "bool";
    for (const int length : std::span(field.shape).first(field.shape.size() - (field.is_complex ? 1 : 0)))
      text += fmt::format("[{}]", length);
    if (first.set != vvm::kNoSet)
      text += fmt::format(", for {} points", extents_of(program, problem, first.set)[0]);
    if (first.is_profile()) text += ", along " + vvm::axis_names(axes_of(program, first));
    fields[field.name] =
        fmt::format("{}{}{}", text, first.uniform ? ", uniform" : "", first.fixed ? ", fixed" : "");
  }
  return fields;
}

/// A slab at a time, since the grid may be meant for a larger machine.
void check_starting_values(const vvm::Program& program, const vvm::Problem& problem) {
  constexpr std::int64_t kCellsAtOnce = std::int64_t{1} << 24;
  const auto [width, height, depth] = problem.cells;
  const std::int64_t thickness = std::max<std::int64_t>(kCellsAtOnce / (height * depth), 1);
  for (std::int64_t x = 0; x < width && !problem.sources.empty(); x += thickness)
    std::ignore = runner::read_starting_values(program, problem, {{x, 0, 0}, {x + thickness, height, depth}});
}

}  // namespace

Checked check(const Options& options) {
  const Setup setup(options, {});
  const vvm::Program& program = setup.program();
  check_starting_values(program, setup.problem());
  std::ignore = tuner::PlanSpace(setup.workload(), setup.pinned());  // refuses knobs that cannot apply
  const vvm::Schedule schedule = make_schedule(program, vvm::with_knobs({}, setup.pinned()));
  const vvm::Routine& step = schedule.routine(vvm::BlockId::Step);
  const vvm::Work work = work_of(step);
  return {{{"recipe", program.name},
           {"cells", tuner::cells_json(program, setup.problem())},
           {"fields", fields_of(program, setup.problem())},
           {"reach", reach_of(program)},
           {"operations_per_cell", work.operations},
           {"divisions_per_cell", work.divisions},
           {"square_roots_per_cell", work.square_roots},
           {"bytes_per_cell", memory_traffic(schedule, step)},
           {"memory_bytes", setup.peak_bytes(setup.choose_plan().plan)}},
          setup.caption(),
          to_text(work)};
}

}  // namespace paraiso::driver
