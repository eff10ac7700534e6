#include <fmt/format.h>

#include "cli/setup.hpp"
#include "cli/terminal.hpp"
#include "runner/fields.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/graph/demand.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::cli {
namespace {

using tuner::Json;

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

Json fields_of(const vvm::Program& program) {
  Json fields = Json::object();
  for (const vvm::Field& field : program.fields) {
    const vvm::Component& first = program.components[field.components[0]];
    std::string text = field.is_complex         ? "complex"
                       : is_real(first.type)    ? "real"
                       : is_integer(first.type) ? "int"
                                                : "bool";
    for (const int length : std::span(field.shape).first(field.shape.size() - (field.is_complex ? 1 : 0)))
      text += fmt::format("[{}]", length);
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

int check(const Arguments& arguments) {
  const Setup setup(arguments.operands[0], arguments);
  const vvm::Program& program = setup.program();
  check_starting_values(program, setup.problem());
  std::ignore = tuner::PlanSpace(setup.workload(), setup.pinned());  // refuses knobs that cannot apply
  const vvm::Schedule schedule = make_schedule(program, vvm::with_knobs({}, setup.pinned()));
  const vvm::Routine& step = schedule.routine(vvm::BlockId::Step);
  const vvm::Work work = work_of(step);
  const Json fields = fields_of(program);
  const std::vector<int> reach = reach_of(program);
  const int traffic = memory_traffic(schedule, step);
  const double memory = memory_bytes(program, schedule, setup.problem().cells);

  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text({{"recipe", program.name},
                                     {"cells", tuner::cells_json(program, setup.problem())},
                                     {"fields", fields},
                                     {"reach", reach},
                                     {"operations_per_cell", work.operations},
                                     {"divisions_per_cell", work.divisions},
                                     {"square_roots_per_cell", work.square_roots},
                                     {"bytes_per_cell", traffic},
                                     {"memory_bytes", memory}}));
    return 0;
  }
  fmt::print("{}\nfields:\n", setup.heading());
  for (const auto& field : fields.items())
    fmt::print("  {}: {}\n", field.key(), field.value().get<std::string>());
  fmt::print("reach: {} cells in a stage\n", fmt::join(reach, "x"));
  fmt::print("work per cell and step: {}\n", to_text(work));
  fmt::print("traffic per cell and step: {} bytes\n", traffic);
  fmt::print("memory: {}\n", bytes_text(memory));
  return 0;
}

}  // namespace

const Command kCheck = {"check",
                        "RECIPE",
                        "Reports a recipe's errors, or else its size and cost. Needs no compiler.",
                        "blast --cells 512x512x512",
                        declare_recipe_options,
                        check};

}  // namespace paraiso::cli
