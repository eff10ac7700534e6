// The OpenMP back end: explicit vector code for a schedule.
#include "backends/emit.hpp"

#include "backends/common/host.hpp"
#include "backends/openmp/kernels.hpp"

namespace paraiso::backends {
namespace {

/// The runtime's headers that the program needs. Each one costs time to compile.
std::set<std::string_view> headers_for(const vvm::Program& program) {
  std::set<std::string_view> headers = {"borders", "reductions"};
  for (const vvm::Op op : operations_in(program)) {
    if (is_transcendental(op)) headers.insert("transcendental_lanes");
    if (op == vvm::Op::Rekey || op == vvm::Op::Random) headers.insert("random_lanes");
    if (op == vvm::Op::Lookup) headers.insert("lookups");
    if (op == vvm::Op::Loop || op == vvm::Op::Check || op == vvm::Op::Select || op == vvm::Op::Rarely)
      headers.insert("masks");
  }
  return headers;
}

class OpenMpDialect final : public Dialect {
 public:
  explicit OpenMpDialect(int axes) : axes_(axes) {}

  [[nodiscard]] std::string_view qualifier() const override { return ""; }

  [[nodiscard]] std::string evaluator(const std::string& function) override {
    return ".evaluate = " + function;
  }

  [[nodiscard]] std::string fill_runner(const vvm::Node& bound, const std::string& /*scope*/,
                                        const std::string& function) override {
    if (!function.empty()) return ".run = " + function;
    return fmt::format(".run = fill_periodic<{}, {}Array>", int{bound.axis},
                       is_real(bound.type) ? "Real" : "Int");
  }

  void emit_kernel(CodeWriter& out, const vvm::Routine& routine, const vvm::Kernel& kernel,
                   const std::string& /*scope*/, const std::string& name) override {
    backends::emit_kernel(out, routine.block.graph, kernel, axes_, name);
  }

 private:
  int axes_;
};

}  // namespace

std::string emit_openmp(const vvm::Program& program, const vvm::Plan& plan) {
  const vvm::Schedule schedule = make_schedule(program, plan);
  CodeWriter out;
  emit_heading(out, program, schedule, plan, "-ffp-contract=off");
  for (const std::string_view header : headers_for(program))
    out.line("#include \"runtime/cpu/kernels/{}.hpp\"", header);
  out.blank();
  {
    const auto runtime = out.name_space("paraiso::runtime");
    {
      const auto unnamed = out.name_space("");
      OpenMpDialect dialect(program.axes);
      emit_routines(out, program, schedule, dialect);
    }
    out.blank();
    emit_description(out, program, schedule);
  }
  return out.text();
}

}  // namespace paraiso::backends
