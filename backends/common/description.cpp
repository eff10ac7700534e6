#include <fmt/format.h>

#include <algorithm>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"

namespace paraiso::backends {
namespace {

int pool_of(vvm::Type type) { return is_real(type) ? 0 : 1; }

/// The state comes first in its pool and then the temporaries, so that an interleaved allocation holds
/// one copy of the state. Fixed fields come last.
std::vector<std::string> array_rows(const vvm::Program& program, const vvm::Schedule& schedule) {
  std::vector<std::string> rows(schedule.arrays.size(), "{Pool::Real, -1}");
  std::array<int, 2> next_position{};
  for (const bool fixed : {false, true}) {
    for (std::size_t array = 0; array < rows.size(); ++array) {
      const vvm::Component owner =
          array < program.components.size() ? program.components[array] : vvm::Component{};
      if (owner.uniform || owner.fixed != fixed) continue;
      const int pool = pool_of(schedule.arrays[array]);
      rows[array] = fmt::format("{{{}, {}}}", pool == 0 ? "Pool::Real" : "Pool::Int", next_position[pool]++);
    }
  }
  return rows;
}

}  // namespace

std::array<int, 2> interleaving(const vvm::Program& program, vvm::Layout layout) {
  std::array<int, 2> counts{};
  for (const vvm::Component& component : program.components) {
    if (layout != vvm::Layout::Soa && !component.uniform && !component.fixed)
      ++counts[pool_of(component.type)];
  }
  return {std::max(counts[0], 1), std::max(counts[1], 1)};
}

void emit_array_types(CodeWriter& out, const vvm::Program& program, vvm::Layout layout) {
  const auto strides = layout == vvm::Layout::Aos ? interleaving(program, layout) : std::array{1, 1};
  out.line("using RealArray = Array<Real, {}>;", strides[0]);
  out.line("using IntArray = Array<Int, {}>;", strides[1]);
}

std::multiset<vvm::Op> operations_in(const vvm::Program& program) {
  std::multiset<vvm::Op> operations;
  const auto add_those_of = [&](const vvm::Graph& graph) {
    for (vvm::NodeId id = 0; id < graph.size(); ++id) operations.insert(graph[id].op);
  };
  for (const vvm::Block& block : program.blocks) add_those_of(block.graph);
  for (const vvm::LoopBody& loop : program.loops) add_those_of(loop.block.graph);
  return operations;
}

void emit_kernel_info(CodeWriter& out, const vvm::Kernel& kernel, const std::string& name,
                      const KernelParts& parts) {
  std::vector<std::string> windows;
  for (const vvm::RowLoop& row_loop : std::span(kernel.row_loops).first(kernel.row_loops.size() - 1)) {
    windows.push_back(fmt::format("{{{}, {}, {}}}", row_loop.window_values, row_loop.window_depth[1],
                                  row_loop.window_depth[2]));
  }
  const KernelPorts ports(kernel);
  std::vector<std::string> reads;
  for (const runtime::Reach& reach : reaches_of(kernel)) {
    const ArrayRead& read = ports.reads[reads.size()];
    std::vector<std::string> boxes;
    for (const runtime::Margins& box : reach.boxes()) boxes.push_back(margins(box));
    const std::string table = out.table("Margins", fmt::format("{}_reach{}", name, reads.size()), boxes);
    reads.push_back(
        fmt::format("{{{}, {}, {}, {}}}", read.array, margins(read.footprint), margins(read.offsets), table));
  }
  const std::array tables = {out.table("WindowShape", name + "_windows", windows),
                             out.table("ArrayRead", name + "_reads", reads),
                             out.table("int", name + "_writes", ports.writes)};
  vvm::Box reach;
  for (const vvm::RowLoop& row_loop : kernel.row_loops) reach = reach.joined(row_loop.box);
  const auto info = out.definition("constexpr KernelInfo {} =", name);
  out.line("{}, {{{}}}, {{{}}}, {}, {}, {},", parts.sweep, fmt::join(kernel.extra.along, ", "),
           fmt::join(kernel.block.along, ", "), margins(reach), kernel.ends_stage, may_fail(kernel));
  out.line("{}, {}, {},", fmt::join(tables, ", "), parts.totals, parts.march);
}

void emit_description(CodeWriter& out, const vvm::Program& program, const vvm::Schedule& schedule,
                      vvm::Layout layout) {
  std::vector<std::string> components;
  components.reserve(program.components.size());
  for (const vvm::Component& component : program.components) {
    components.push_back(fmt::format("/* {} */ {{{}, {}, {{{}}}}}", escaped(component.name),
                                     component.uniform, is_real(component.type),
                                     fmt::join(component.extra.along, ", ")));
  }
  std::vector<std::string> routines;
  routines.reserve(schedule.routines.size());
  for (const vvm::Routine& routine : schedule.routines)
    routines.push_back(routine_namespace(routine) + "::kRoutine");
  std::vector<std::string> lookup_tables;
  for (const vvm::Table& table : program.tables) {
    lookup_tables.push_back(fmt::format("/* {} */ {{Pool::{}, {}}}", escaped(table.name),
                                        table.is_real ? "Real" : "Int", table.rank));
  }
  const std::array tables = {out.table("ComponentInfo", "kComponents", components),
                             out.table("TableInfo", "kTables", lookup_tables),
                             out.table("ArrayInfo", "kArrays", array_rows(program, schedule)),
                             out.table("RoutineInfo", "kRoutines", routines)};
  constexpr std::array kLayouts = {"Soa", "Aos", "Aosoa"};
  const auto description = out.definition("const Description kDescription =");
  out.line("/* axes */ {}, sizeof(Real), /* flush subnormals */ {},", program.axes, !program.strict);
  out.line("Layout::{}, {{{}}}, {},", kLayouts[static_cast<int>(layout)],
           fmt::join(interleaving(program, layout), ", "), margins(schedule.margin));
  out.line("/* periodic */ {{{}}},", fmt::join(program.periodic, ", "));
  out.line("/* parameters */ {}, /* uniform fields */ {},", program.parameters.size(),
           first_component_of(program, static_cast<int>(program.loops.size())));
  out.line("{},", fmt::join(tables, ", "));
  out.line("/* step */ {}, /* time step */ {}, {},", static_cast<int>(vvm::BlockId::Step),
           static_cast<int>(vvm::BlockId::TimeStep), schedule.time_step_stands_apart);
}

}  // namespace paraiso::backends
