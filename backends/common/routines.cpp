#include <fmt/format.h>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::backends {
namespace {

using vvm::Op;

std::string scalar_in(std::string_view table, std::int64_t position, vvm::Type type) {
  return fmt::format("s.{}[{}].{}", table, position, is_real(type) ? "real" : "integer");
}

class RoutineEmitter {
 public:
  RoutineEmitter(CodeWriter& out, const vvm::Program& program, const vvm::Routine& routine, Dialect& dialect,
                 const std::string& outer)
      : out_(out),
        program_(program),
        routine_(routine),
        graph_(routine.block.graph),
        dialect_(dialect),
        scope_(outer + routine_namespace(routine) + "::") {}

  void emit() {
    for (const vvm::Routine& whole : routine_.in_full)
      RoutineEmitter(out_, program_, whole, dialect_, "").emit();
    out_.blank();
    const auto scope = out_.name_space(routine_namespace(routine_));
    emit_uniforms(out_, graph_);
    for_each_table_task(routine_, [&](const auto& each) { add(each); });
    const runtime::RoutineInfo& info = *routine_.info;
    if (routine_.ensemble) {
      dialect_.emit_kernel(out_, routine_, *routine_.ensemble, scope_, "ensemble");
      out_.line("constexpr Task kEnsembleTasks[] = {{{{.kind = Task::Kind::Kernel, .kernel = &ensemble}}}};");
      out_.line("constexpr RoutineInfo kEnsemble = {{.tasks = kEnsembleTasks, .may_fail = {}}};",
                info.ensemble->may_fail);
    }

    out_.blank();
    const std::string tasks = out_.table("Task", "kTasks", rows_);
    const std::string renaming = out_.table("int", "kRenaming", info.renaming);
    const std::string kept = out_.table("int", "kKept", info.kept);
    const std::string own = out_.table("int", "kOwn", info.own);
    const auto definition = out_.definition("constexpr RoutineInfo kRoutine =");
    out_.line(".tasks = {}, .renaming = {}, .kept = {}, .own = {},", tasks, renaming, kept, own);
    out_.line(".result_count = {}, .changes_fields = {},", info.result_count, info.changes_fields);
    out_.line(".in_step = {}, .fuses = {}, .may_fail = {}, .extra = {},", info.in_step, info.fuses,
              info.may_fail, margins(info.extra));
    if (routine_.ensemble) out_.line(".ensemble = &kEnsemble,");
    for (const vvm::Routine& whole : routine_.in_full)
      out_.line(".in_full = &{}::kRoutine,", routine_namespace(whole));
    out_.line(".uniform_bytes = sizeof(Uniforms),");
  }

 private:
  [[nodiscard]] std::string leaf(const vvm::Node& node) const {
    switch (node.op) {
      case Op::Parameter: return scalar_in("parameters", node.payload, node.type);
      case Op::Field: return scalar_in("uniform_fields", routine_.first_component + node.payload, node.type);
      case Op::Outcome: {
        const int first = first_component_of(program_, static_cast<int>(graph_[node.inputs[0]].payload));
        return scalar_in("uniform_fields", first + node.payload, node.type);
      }
      case Op::Cells: return fmt::format("s.cells[{}]", int{node.axis});
      case Op::DomainLow: return fmt::format("s.low[{}]", int{node.axis});
      case Op::DomainHigh: return fmt::format("s.high[{}]", int{node.axis});
      case Op::TableExtent: return fmt::format("s.tables[{}].shape[{}]", node.payload, int{node.axis});
      default: return fmt::format("s.{}", info(node.op).name);  // the clock and the seed
    }
  }

  void add_row(std::string_view kind, const std::string& members) {
    rows_.push_back(fmt::format("{{.kind = Task::Kind::{}, {}}}", kind, members));
  }

  template <class Statements>
  void add_evaluation(const std::string& name, const Statements& statements) {
    out_.blank();
    const auto function = out_.block("{}void {}(Solver& s, void* uniforms)", dialect_.qualifier(), name);
    out_.line("auto& u = *static_cast<Uniforms*>(uniforms);");
    statements();
    add_row("Evaluate", dialect_.evaluator(scope_ + name));
  }

  void emit_store(std::string_view table, std::int64_t position, const vvm::Value& value) {
    out_.line("{} = {};", scalar_in(table, position, graph_[value].type), uniform_value(graph_, value.node));
  }

  void emit_hand_over() {
    for (std::int64_t position = 0; const vvm::Value& result : routine_.block.results)
      emit_store("results", position++, result);
    emit_return_if_guessed_wrong(out_, routine_);
    for (const vvm::Write& write : routine_.block.writes) {
      if (routine_.components[write.component].uniform)
        emit_store("uniform_fields", routine_.first_component + write.component, write.value);
    }
  }

  void add(const vvm::Evaluate& evaluate) {
    add_evaluation(fmt::format("evaluate{}", rows_.size()), [&] {
      emit_scalar_body(out_, graph_, evaluate.body,
                       [&](const vvm::Instruction& each) { return leaf(graph_[each.node]); });
    });
  }

  void add(vvm::StartRoutine /*task*/) {
    add_evaluation("start", [&] { out_.line("u.step_count = s.step_count;"); });
  }

  void add(vvm::HandOver /*task*/) {
    add_evaluation("hand_over", [&] { emit_hand_over(); });
  }

  void add(const vvm::Kernel& kernel) {
    const std::string name = fmt::format("kernel{}", kernel.number);
    dialect_.emit_kernel(out_, routine_, kernel, scope_, name);
    add_row("Kernel", ".kernel = &" + name);
  }

  void add(const vvm::Fill& fill) {
    add_row("Fill", ".fill = &" + emit_fill(out_, graph_, fill, dialect_, scope_));
  }

  void add(const vvm::Copy& copy) {
    add_row("Copy", fmt::format(".from = {}, .to = {}", copy.from, copy.to));
  }

  [[nodiscard]] const runtime::Task& next_task() const {
    return routine_.info->tasks[static_cast<int>(rows_.size())];
  }

  void add(const vvm::Tabulate& tabulate) {
    const std::string name = fmt::format("tabulate{}", rows_.size());
    emit_task({out_, routine_, dialect_, scope_, name}, tabulate, *next_task().tabulate);
    add_row("Evaluate", ".tabulate = &" + name);
  }

  void add(const vvm::Lines& lines) {
    const std::string name = fmt::format("lines{}", rows_.size());
    emit_task({out_, routine_, dialect_, scope_, name}, lines, *next_task().lines);
    add_row("Lines", ".lines = &" + name);
  }

  void add(const vvm::PointWork& work) {
    const runtime::Task& task = next_task();
    const std::string name = fmt::format("points{}", rows_.size());
    emit_task({out_, routine_, dialect_, scope_, name}, work, *task.points);
    if (task.kernel == nullptr)
      return add_row(task.stands_alone() ? "Points" : "Evaluate", ".points = &" + name);
    emit_kernel_info(out_, *task.kernel, name + "_kernel",
                     fmt::format(".sweep = sweep_points<{}, {}_work, {}>, .samples = true", program_.axes,
                                 name, task.points->set));
    add_row("Kernel", fmt::format(".kernel = &{0}_kernel, .points = &{0}", name));
  }

  void add(const vvm::Collect& /*collect*/) {
    constexpr std::array kKinds = {"Sum", "Least", "Greatest", "Histogram"};
    const runtime::CollectInfo& info = *next_task().collect;
    const std::string name = fmt::format("collect{}", rows_.size());
    out_.line(
        "constexpr CollectInfo {} = {{.kind = CollectInfo::Kind::{}, .array = {}, .weights = {}, .profile = "
        "{}}};",
        name, kKinds[static_cast<int>(info.kind)], info.array, info.weights, info.profile);
    add_row("Collect", ".collect = &" + name);
  }

  void add(const vvm::EnterLoop& entry) {
    const vvm::Routine& body = entry.repeat.body[0];
    add_evaluation("enter_" + body.name, [&] {
      const std::vector<vvm::Value> arguments = arguments_of(graph_, graph_[entry.repeat.node]);
      for (int k = 0; k < std::ssize(arguments); ++k) {
        if (body.components[k].uniform) emit_store("uniform_fields", body.first_component + k, arguments[k]);
      }
    });
  }

  void add(const vvm::EnterLevel& entry) {
    const vvm::Descent& descent = entry.descent;
    add_evaluation(fmt::format("enter{}", rows_.size()), [&] {
      const std::vector<vvm::Value> arguments = arguments_of(graph_, graph_[descent.node]);
      for (int k = 0; k < std::ssize(arguments); ++k) {
        if (descent.arguments[k] == vvm::kNoArray)
          emit_store("uniform_fields", descent.first_argument + k, arguments[k]);
      }
    });
  }

  void add(const vvm::Descent& /*descent*/) {
    const runtime::DescentInfo& info = *next_task().descent;
    const std::string name = fmt::format("descent{}", rows_.size());
    const std::string arguments = out_.table("int", name + "_arguments", info.arguments);
    const std::string results = out_.table("int", name + "_results", info.results);
    out_.line("constexpr DescentInfo {} = {{.level = {}, .arguments = {}, .results = {}}};", name, info.level,
              arguments, results);
    add_row("Descent", ".descent = &" + name);
  }

  void add(const vvm::Repeat& repeat) {
    const vvm::Routine& body = repeat.body[0];
    const runtime::RepeatInfo& info = *next_task().repeat;
    RoutineEmitter(out_, program_, body, dialect_, scope_).emit();
    out_.line("constexpr RepeatInfo {} = {{.body = &{}::kRoutine, .condition = {}, .site = {}}};", body.name,
              routine_namespace(body), info.condition, info.site);
    add_row("Repeat", ".repeat = &" + body.name);
  }

  CodeWriter& out_;
  const vvm::Program& program_;
  const vvm::Routine& routine_;
  const vvm::Graph& graph_;
  Dialect& dialect_;
  std::string scope_;
  std::vector<std::string> rows_;  ///< Of the table of tasks.
};

}  // namespace

std::string routine_namespace(const vvm::Routine& routine) { return routine.name + "_routine"; }

void emit_return_if_guessed_wrong(CodeWriter& out, const vvm::Routine& routine) {
  if (routine.in_full.empty()) return;
  out.line("// After a wrong guess, the fields stay as they were.");
  out.line("if (s.results[{}].integer != 0 || s.first_failure != runtime::kNoFailure) return;",
           routine.block.results.size() - 1);
}

void emit_uniforms(CodeWriter& out, const vvm::Graph& graph) {
  const auto uniforms = out.definition("struct Uniforms");
  out.line("Index step_count;");
  for (vvm::NodeId id = 0; id < graph.size(); ++id) {
    const vvm::Node& node = graph[id];
    if (node.op == Op::Slice)
      out.line("Source<{}, {}> {};", scalar_type(stored_type(node.type)), graph[node.inputs[0]].payload,
               uniform_name(graph, id));
    if (!node.uniform || !node.is_storable() || node.op == Op::Constant) continue;
    out.line("{} {};", scalar_type(node.type), uniform_name(graph, id));
  }
}

void emit_array_types(CodeWriter& out, const vvm::Schedule& schedule) {
  const runtime::Description& info = *schedule.description;
  const auto stride = [&](runtime::Pool pool) {
    return info.layout == runtime::Layout::Folded
               ? "kLanes"
               : fmt::to_string(info.entry_stride(pool) / info.entry_bytes(pool));
  };
  out.line("using RealArray = Array<Real, {}>;", stride(runtime::Pool::Real));
  out.line("using IntArray = Array<Int, {}>;", stride(runtime::Pool::Int));
}

void emit_routines(CodeWriter& out, const vvm::Program& program, const vvm::Schedule& schedule,
                   Dialect& dialect) {
  emit_array_types(out, schedule);
  for (const vvm::Routine& routine : schedule.routines) {
    if (!does_nothing(routine)) RoutineEmitter(out, program, routine, dialect, "").emit();
  }
  for (const vvm::Routine& level : schedule.levels) RoutineEmitter(out, program, level, dialect, "").emit();
}

}  // namespace paraiso::backends
