#include "vvm/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vvm/graph/levels.hpp"
#include "vvm/graph/points.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

std::string attributes(const Program& program, Components components, const Node& node) {
  const std::string_view axis = kAxisNames[node.axis % kMaxAxes];
  const std::string_view side = node.side == Side::Low ? "low" : "high";
  switch (node.op) {
    case Op::Constant:
      return is_real(node.type) ? fmt::format(" {}", Scalar{node.payload}.real())
                                : fmt::format(" {}", node.payload);
    case Op::Parameter: return " " + program.parameters[node.payload].name;
    case Op::Field: return " " + components[node.payload].name;
    case Op::Table: return " " + program.tables[node.payload].name;
    case Op::TableExtent: return fmt::format(" {} {}", program.tables[node.payload].name, node.axis);
    case Op::Variable: return fmt::format(" {}.{}", node.level, node.payload);
    case Op::Loop:
    case Op::CheckShowing:
    case Op::Check: return " " + program.sites[node.payload].location;
    case Op::Repeat: return fmt::format(" loop{}", node.payload);
    case Op::Descend: return node.payload == kSameLevel ? " again" : fmt::format(" level{}", node.payload);
    case Op::Result:
    case Op::Outcome: return fmt::format(" {}", node.payload);
    case Op::Cells:
    case Op::DomainLow:
    case Op::DomainHigh: return fmt::format(" {}", axis);
    case Op::Coordinate:
    case Op::Index: return fmt::format(" {}{}", axis, node.payload != 0 ? " at faces" : "");
    case Op::SumAlong:
    case Op::MinAlong:
    case Op::MaxAlong: return " " + to_text(Collection::of(node).along);
    case Op::Histogram: return fmt::format(" of {} bins", Collection::of(node).count);
    case Op::PointIndex:
    case Op::Locate:
    case Op::PointSums:
    case Op::PointMin:
    case Op::PointMax: return " " + program.sets[node.set - 1].name;
    case Op::Spot: {
      const Stencil stencil = Stencil::of(node);
      return fmt::format(" of width {}{}{}", stencil.width, stencil.staggered != 0 ? " at faces " : "",
                         to_text(stencil.staggered));
    }
    case Op::Slide: return fmt::format(" {}", axis);
    case Op::Layers:
    case Op::Scan:
    case Op::Mirror: return fmt::format(" {}_{}", axis, side);
    case Op::Inner: return fmt::format(" {} {}_{}", node.payload, axis, side);
    default: return node.kind() == OpKind::Bound ? fmt::format(" {}", axis) : "";
  }
}

std::string block_text(const Program& program, Components components, const Block& block) {
  const auto name_of = [&](const Value& value) {
    return fmt::format("%{}{}", value.node, to_text(value.offset, program.axes));
  };
  std::string text;
  for (NodeId id = 0; id < block.graph.size(); ++id) {
    const Node& node = block.graph[id];
    text += fmt::format("  %{} = {}", id, describe(program, components, node));
    for (std::size_t slot = 0; slot < node.operands().size(); ++slot) {
      text += (slot == 0 ? " " : ", ") + name_of(node.inputs[slot]);
    }
    const std::string label = block.graph.label(id);
    text += label.empty() ? "\n" : fmt::format("  # {}\n", label);
  }
  for (const Write& write : block.writes) {
    text += fmt::format("  {} <- {}\n", components[write.component].name, name_of(write.value));
  }
  for (const Value& result : block.results) text += fmt::format("  result {}\n", name_of(result));
  return text;
}

std::string box_text(const Box& box, int axes) {
  std::vector<std::string> ranges;
  ranges.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) {
    ranges.push_back(fmt::format("{} {:+}..{:+}", kAxisNames[axis], box.low[axis], box.high[axis]));
  }
  return fmt::format("{}", fmt::join(ranges, ", "));
}

std::string fill_text(const Program& program, const Graph& graph, const Fill& fill) {
  const Node& bound = graph[fill.bound];
  return fmt::format("{} {} of array {} on {}\n", info(bound.op).name, kAxisNames[bound.axis], fill.array,
                     box_text(fill.box, program.axes));
}

std::string vector_loop_text(const Graph& graph, const Kernel& kernel, const VectorLoop& loop) {
  std::vector<std::string_view> names;
  for (const int member : std::span(loop.members).first(loop.members.size() - 1))
    names.push_back(kernel.row_loops[member].name);
  std::string jam = names.empty() ? "" : fmt::format("      jammed with {}\n", fmt::join(names, ", "));
  if (loop.pieces.empty()) return jam;
  std::vector<int> operations;
  for (const RowLoop& piece : loop.pieces) operations.push_back(work_of(graph, piece).operations);
  return fmt::format("{}      {} pieces of {} operations, {}, with {} values between them\n", jam,
                     loop.pieces.size(), fmt::join(operations, ", "),
                     loop.strip == 0 ? "in a pipeline" : fmt::format("on strips of {} vectors", loop.strip),
                     loop.slots);
}

std::string kernel_text(const Program& program, const Graph& graph, const Kernel& kernel) {
  std::vector<std::string> outputs;
  for (const Output& output : kernel.row_loops.back().outputs) {
    outputs.push_back(output.to.storage == Storage::Array
                          ? fmt::format("array {}", output.to.index)
                          : std::string(info(graph[output.to.index].op).name));
  }
  std::string text = fmt::format("  kernel{} -> {}\n", kernel.number, fmt::join(outputs, ", "));
  for (int index = 0; const RowLoop& row_loop : kernel.row_loops) {
    text += fmt::format("    row loop {}: {}\n", row_loop.name, to_text(work_of(graph, row_loop)));
    if (!row_loop.kept.empty())
      text += fmt::format("      keeps {} values, on {}\n", row_loop.kept.size(),
                          box_text(row_loop.box, program.axes));
    for (const VectorLoop& loop : kernel.main_loops())
      text += loop.members.back() == index ? vector_loop_text(graph, kernel, loop) : "";
    ++index;
  }
  for (const Window& window : kernel.windows)
    text += fmt::format("    window of {} values, {} planes and {} rows back\n", window.values,
                        window.planes_back, window.rows_back);
  for (const Fill& fill : kernel.row_fills) text += "    row by row, " + fill_text(program, graph, fill);
  return text;
}

/// Its tasks, and then those of each loop in it.
std::string routine_text(const Program& program, const Routine& routine) {
  std::string body;
  std::string loops;
  for (const Task& task : routine.tasks) {
    if (const auto* kernel = std::get_if<Kernel>(&task)) {
      body += kernel_text(program, routine.block.graph, *kernel);
    } else if (const auto* fill = std::get_if<Fill>(&task)) {
      body += "  " + fill_text(program, routine.block.graph, *fill);
    } else if (const auto* copy = std::get_if<Copy>(&task)) {
      body += fmt::format("  copy array {} to array {}\n", copy->from, copy->to);
    } else if (const auto* repeat = std::get_if<Repeat>(&task)) {
      body += fmt::format("  repeat {}\n", repeat->body[0].name);
      loops += routine_text(program, repeat->body[0]);
    } else if (const auto* tabulate = std::get_if<Tabulate>(&task)) {
      body += fmt::format("  tabulate {} values along {}{}\n", tabulate->outputs.size(),
                          to_text(static_cast<AxisSet>(tabulate->axes & first_axes(program.axes))),
                          tabulate->is_timeless ? ", once" : "");
    } else if (const auto* collect = std::get_if<Collect>(&task)) {
      body += fmt::format("  {} of array {}\n",
                          describe(program, routine.components, routine.block.graph[collect->node]),
                          fmt::join(collect->arrays, " and "));
    } else if (const auto* lines = std::get_if<Lines>(&task)) {
      const Node& node = routine.block.graph[lines->node];
      body += fmt::format("  {} along {} -> array {}\n", info(node.op).name, kAxisNames[node.axis],
                          fmt::join(lines->results, ", "));
    } else if (const auto* work = std::get_if<PointWork>(&task)) {
      constexpr std::array kVerbs = {"locate",     "sample at",     "deposit from", "sum over",
                                     "least over", "greatest over", "write"};
      body += fmt::format("  {} {}{}\n", kVerbs[static_cast<int>(work->kind)],
                          program.sets[work->set - 1].name, work->rests ? ", at rest" : "");
    } else if (const auto* descent = std::get_if<Descent>(&task)) {
      body += fmt::format("  {} -> array {}\n",
                          describe(program, routine.components, routine.block.graph[descent->node]),
                          fmt::join(descent->results, ", "));
    }
  }
  for (const Routine& whole : routine.in_full) {
    body += fmt::format("  this guesses that no rare condition holds; if one does, {} takes the step\n",
                        whole.name);
    loops += routine_text(program, whole);
  }
  if (routine.ensemble) body += "  an ensemble: each cell stays in registers for a whole time block\n";
  return body.empty() ? "" : fmt::format("\n{}:\n{}{}", routine.name, body, loops);
}

}  // namespace

std::string to_text(const Offset& offset, int axes) {
  if (offset == Offset{}) return "";
  return fmt::format("@({})", fmt::join(offset.along.begin(), offset.along.begin() + axes, ","));
}

std::string to_text(AxisSet axes) {
  std::string text;
  for (int axis = 0; axis < kMaxAxes; ++axis) text += has_axis(axes, axis) ? kAxisNames[axis] : "";
  return text;
}

std::string describe(const Program& program, Components components, const Node& node) {
  const std::string extra =
      node.extra == Offset{} ? "" : " extra" + to_text(node.extra, program.axes).substr(1);
  return fmt::format("{}{}{} {}", info(node.op).name, attributes(program, components, node), extra,
                     type_name(node.type));
}

std::string to_text(const Program& program) {
  std::string text = fmt::format("program of {} axes, {}, {}\n", program.axes, type_name(program.real),
                                 program.strict ? "strict" : "fast");
  for (int id = 0; id < kBlockCount; ++id) {
    const std::string body = block_text(program, program.components, program.blocks[id]);
    if (!body.empty()) text += fmt::format("\n{}:\n{}", kBlockNames[id], body);
  }
  for (std::size_t loop = 0; loop < program.loops.size(); ++loop) {
    const std::string body = block_text(program, program.loops[loop].components, program.loops[loop].block);
    if (!body.empty())
      text += fmt::format("\n{}{}:\n{}", program.loops[loop].is_level ? "level" : "loop", loop, body);
  }
  return text;
}

std::string to_text(const Program& program, const Schedule& schedule) {
  std::string text = fmt::format("{} arrays, with margins {}\n", schedule.arrays.size(),
                                 box_text(schedule.margin, program.axes));
  for (const Routine& routine : schedule.routines) text += routine_text(program, routine);
  for (const Routine& level : schedule.levels) text += routine_text(program, level);
  return text;
}

}  // namespace paraiso::vvm
