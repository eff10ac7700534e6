// A routine's uniform work and boundary rules, and the tables that describe a solver to the runtime.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "backends/common/code_writer.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::backends {

/// What a back end writes in its own way.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// Starts each function of uniform work or of boundary rules.
  [[nodiscard]] virtual std::string_view qualifier() const = 0;
  /// The member of a runtime::Task that calls such a function, which is named from the outermost routine on.
  [[nodiscard]] virtual std::string evaluator(const std::string& function) = 0;
  /// The member of a runtime::FillInfo that applies its rules. A wrap has no function.
  [[nodiscard]] virtual std::string fill_runner(const vvm::Node& bound, const std::string& scope,
                                                const std::string& function) = 0;
  /// Defines a runtime::KernelInfo of this name.
  virtual void emit_kernel(CodeWriter& out, const vvm::Routine& routine, const vvm::Kernel& kernel,
                           const std::string& scope, const std::string& name) = 0;
};

/// Opens the source with what it is for, the `flags` that it needs, and a key to its arrays.
void emit_heading(CodeWriter& out, const vvm::Program& program, const vvm::Schedule& schedule,
                  const vvm::Plan& plan, std::string_view flags);

/// Gives `extern_0` and so on for the program's functions in C. It belongs outside any namespace.
void emit_externs(CodeWriter& out, const vvm::Program& program, std::string_view qualifier);

/// Defines RealArray and IntArray.
void emit_array_types(CodeWriter& out, const vvm::Schedule& schedule);
/// Defines the struct Uniforms of a routine with this graph.
void emit_uniforms(CodeWriter& out, const vvm::Graph& graph);

/// Defines the array types, and each routine that does anything, in a namespace of its own.
void emit_routines(CodeWriter& out, const vvm::Program& program, const vvm::Schedule& schedule,
                   Dialect& dialect);

/// Defines a runtime::KernelInfo. `functions` are its last members, with their designators.
void emit_kernel_info(CodeWriter& out, const runtime::KernelInfo& info, const std::string& name,
                      const std::string& functions);

/// Defines the table, and returns what initialises a list of it.
std::string emit_reads(CodeWriter& out, const runtime::List<runtime::ArrayRead>& reads,
                       const std::string& name);
/// Defines kDescription.
void emit_description(CodeWriter& out, const vvm::Program& program, const vvm::Schedule& schedule);

/// The operations of all its blocks and loops.
[[nodiscard]] std::multiset<vvm::Op> operations_in(const vvm::Program& program);

[[nodiscard]] std::string routine_namespace(const vvm::Routine& routine);

/// One without tasks may still swap two fields, or be the step.
[[nodiscard]] inline bool does_nothing(const vvm::Routine& routine) {
  return routine.info->tasks.size() == 0 && !routine.info->changes_fields && !routine.info->in_step;
}

/// For a function that writes fields at the end of a routine.
void emit_return_if_guessed_wrong(CodeWriter& out, const vvm::Routine& routine);
/// Opens a function that acts on a region, as boundary rules do.
void open_box_work(CodeWriter& out, std::string_view qualifier, const std::string& name);

/// Where a task's code goes, and what it is called.
struct TaskPlace {
  CodeWriter& out;
  const vvm::Routine& routine;
  Dialect& dialect;
  std::string scope;
  std::string name;
};

/// The initialiser of a runtime::BoxWork, whose function has the place's name and `_work`.
std::string box_work(const TaskPlace& place, const runtime::BoxWork& work);

/// Each defines the task's `info`, with its function.
void emit_task(const TaskPlace& place, const vvm::Tabulate& tabulate, const runtime::TabulateInfo& info);
void emit_task(const TaskPlace& place, const vvm::Lines& lines, const runtime::LinesInfo& info);
void emit_task(const TaskPlace& place, const vvm::PointWork& work, const runtime::PointWorkInfo& info);

/// Defines a runtime::FillInfo, and returns its name.
std::string emit_fill(CodeWriter& out, const vvm::Graph& graph, const vvm::Fill& fill, Dialect& dialect,
                      const std::string& scope);

}  // namespace paraiso::backends
