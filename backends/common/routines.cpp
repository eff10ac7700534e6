#include <fmt/format.h>

#include "backends/common/expressions.hpp"
#include "backends/common/fills.hpp"
#include "backends/common/host.hpp"
#include "backends/common/scalar_body.hpp"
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
    for (const vvm::Routine& whole : routine_.in_full) {
      emit_routine(out_, program_, whole, dialect_);
      out_.blank();
    }
    const auto scope = out_.name_space(routine_namespace(routine_));
    emit_uniforms();
    add_evaluation("start", [&] { out_.line("u.step_count = s.step_count;"); });
    for (const vvm::Task& task : routine_.tasks) std::visit([&](const auto& each) { add(each); }, task);
    add_evaluation("hand_over", [&] { emit_hand_over(); });
    if (routine_.ensemble) {
      dialect_.emit_kernel(out_, routine_, *routine_.ensemble, scope_, "ensemble");
      out_.line("constexpr Task kEnsembleTasks[] = {{{{.kernel = &ensemble}}}};");
      out_.line("constexpr RoutineInfo kEnsemble = {{kEnsembleTasks}};");
    }
    const std::string tasks = out_.table("Task", "kTasks", rows_);
    const std::string renaming = out_.table("int", "kRenaming", routine_.renaming);
    out_.line(
        "constexpr RoutineInfo kRoutine = {{{}, {}, sizeof(Uniforms), {}, {}, {}, {}, {}, {}, {}}};", tasks,
        renaming, routine_.block.results.size(), !routine_.block.writes.empty(), !barrier_in(routine_),
        may_fail(routine_), margins(extra_of(routine_)), routine_.ensemble ? "&kEnsemble" : "nullptr",
        routine_.in_full.empty() ? "nullptr" : "&" + routine_namespace(routine_.in_full[0]) + "::kRoutine");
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

  void emit_uniforms() {
    const auto uniforms = out_.definition("struct Uniforms");
    out_.line("Index step_count;");
    for (vvm::NodeId id = 0; id < graph_.size(); ++id) {
      const vvm::Node& node = graph_[id];
      if (node.op == Op::Slice)
        out_.line("Source<{}, {}> u{};", scalar_type(stored_type(node.type)), graph_[node.inputs[0]].payload,
                  id);
      if (!node.uniform || !node.is_storable() || node.op == Op::Constant) continue;
      const std::string label = escaped(graph_.label(id));
      out_.line("{} u{};{}{}", scalar_type(node.type), id, label.empty() ? "" : "  // ", label);
    }
  }

  template <class Statements>
  void add_evaluation(const std::string& name, const Statements& statements) {
    out_.blank();
    const auto function = out_.block("{}void {}(Solver& s, void* uniforms)", dialect_.qualifier(), name);
    out_.line("auto& u = *static_cast<Uniforms*>(uniforms);");
    statements();
    rows_.push_back(dialect_.evaluation_task(scope_ + name));
  }

  void emit_store(std::string_view table, std::int64_t position, const vvm::Value& value) {
    out_.line("{} = {};", scalar_in(table, position, graph_[value].type), uniform_value(graph_, value.node));
  }

  void emit_hand_over() {
    for (std::int64_t position = 0; const vvm::Value& result : routine_.block.results)
      emit_store("results", position++, result);
    if (!routine_.in_full.empty()) {
      out_.line(
          "if (s.results[{}].integer != 0 || s.first_failure != runtime::kNoFailure) return;  // a wrong "
          "guess",
          routine_.block.results.size() - 1);
    }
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

  void add(const vvm::Kernel& kernel) {
    const std::string name = fmt::format("kernel{}", rows_.size());
    dialect_.emit_kernel(out_, routine_, kernel, scope_, name);
    rows_.push_back(fmt::format("{{.kernel = &{}}}", name));
    for (const vvm::Fill& row_fill : kernel.row_fills) add(row_fill, true);
  }

  void add(const vvm::Fill& fill, bool follows_rows = false) {
    rows_.push_back(
        fmt::format("{{.fill = &{}}}", emit_fill(out_, graph_, fill, follows_rows, dialect_, scope_)));
  }

  void add(const vvm::Copy& copy) {
    rows_.push_back(fmt::format("{{.from = {}, .to = {}}}", copy.from, copy.to));
  }

  void add(const vvm::Repeat& repeat) {
    const vvm::Routine& body = repeat.body[0];
    add_evaluation("enter_" + body.name, [&] {
      const std::vector<vvm::Value> arguments = arguments_of(graph_, graph_[repeat.node]);
      for (int k = 0; k < std::ssize(arguments); ++k) {
        if (body.components[k].uniform) emit_store("uniform_fields", body.first_component + k, arguments[k]);
      }
    });
    out_.blank();
    emit_routine(out_, program_, body, dialect_, scope_);
    const std::string arrays = out_.table("int", body.name + "_arrays", used_arrays(repeat));
    out_.line("constexpr RepeatInfo {} = {{&{}::kRoutine, {}, {}, {}}};", body.name, routine_namespace(body),
              body.first_component, program_.loops[graph_[repeat.node].payload].site, arrays);
    rows_.push_back(fmt::format("{{.repeat = &{}}}", body.name));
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

void emit_routine(CodeWriter& out, const vvm::Program& program, const vvm::Routine& routine, Dialect& dialect,
                  const std::string& outer) {
  RoutineEmitter(out, program, routine, dialect, outer).emit();
}

}  // namespace paraiso::backends
