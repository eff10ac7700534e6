// The OpenMP back end: explicit vector code for a schedule.
#include "backends/emit.hpp"

#include <utility>

#include "backends/common/host.hpp"
#include "backends/openmp/kernels.hpp"

namespace paraiso::backends {
namespace {

// In instructions.
constexpr std::size_t kShortestUnit = 400;
constexpr std::size_t kShortestOtherUnit = 1500;

std::size_t length_of(const vvm::Kernel& kernel) {
  std::size_t length = 0;
  for (const vvm::VectorLoop& loop : kernel.vector_loops) length += loop.whole.body.size();
  return length;
}

/// The runtime's headers that the program needs. Each one costs time to compile.
std::set<std::string_view> headers_for(const vvm::Program& program, const vvm::Schedule& schedule) {
  std::set<std::string_view> headers = {"borders", "reductions"};
  if (schedule.description->layout == runtime::Layout::Folded) headers.insert("folded_rows");
  if (!program.sets.empty()) headers.insert("points");
  for (const vvm::Op op : operations_in(program)) {
    if (is_transcendental(op)) headers.insert("transcendental_lanes");
    if (op == vvm::Op::Rekey || op == vvm::Op::Random) headers.insert("random_lanes");
    if (op == vvm::Op::Lookup) headers.insert("lookups");
    if (op == vvm::Op::Loop || op == vvm::Op::Check || op == vvm::Op::Select || op == vvm::Op::Rarely ||
        op == vvm::Op::Call)
      headers.insert("masks");
  }
  return headers;
}

void emit_includes(CodeWriter& out, const vvm::Program& program, const vvm::Schedule& schedule) {
  for (const std::string_view header : headers_for(program, schedule))
    out.line("#include \"runtime/cpu/kernels/{}.hpp\"", header);
  emit_externs(out, program, "");
  out.blank();
}

/// Gathers kernels into units that are long enough to pay for reading the headers again.
class UnitPacker {
 public:
  UnitPacker(const vvm::Program& program, const vvm::Schedule& schedule)
      : program_(program), schedule_(schedule) {}

  void add(const vvm::Routine& routine, const vvm::Kernel& kernel, const std::string& scope,
           const std::string& name) {
    // The step's own kernels change from plan to plan, those of the step in full less often, and others
    // never.
    Unit& unit = open_[kernel.info->first_loop >= 0 ? 0 : routine.info->in_step ? 1 : 2];
    const auto space = unit.text.name_space(scope.substr(0, scope.rfind("::")));
    if (unit.scopes.insert(scope).second) emit_uniforms(unit.text, routine.block.graph);
    emit_totals(unit.text, routine.block.graph, kernel, name);
    emit_sweep(unit.text, program_, routine.block.graph, kernel, name);
    unit.length += length_of(kernel);
  }

  void close_long_units() {
    for (Unit& unit : open_) {
      if (unit.length >= (&unit == open_.data() ? kShortestUnit : kShortestOtherUnit)) close(unit);
    }
  }

  Units finish() {
    for (Unit& unit : open_) close(unit);
    return std::move(units_);
  }

 private:
  struct Unit {
    CodeWriter text;
    std::set<std::string> scopes;
    std::size_t length = 0;
  };

  void close(Unit& unit) {
    if (unit.scopes.empty()) return;
    CodeWriter out;
    if (program_.real == vvm::Type::Float32) out.line("#define PARAISO_SINGLE");
    emit_includes(out, program_, schedule_);
    {
      const auto runtime = out.name_space("paraiso::runtime");
      emit_array_types(out, schedule_);
      out.append(std::exchange(unit, {}).text);
    }
    units_.push_back(out.text());
  }

  const vvm::Program& program_;
  const vvm::Schedule& schedule_;
  std::array<Unit, 3> open_;
  Units units_;
};

class OpenMpDialect final : public Dialect {
 public:
  /// Without a packer, kernels are defined where they are used.
  OpenMpDialect(const vvm::Program& program, UnitPacker* packer) : program_(program), packer_(packer) {}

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
                   const std::string& scope, const std::string& name) override {
    emit_totals(out, routine.block.graph, kernel, name);
    if (packer_ == nullptr) {
      emit_sweep(out, program_, routine.block.graph, kernel, name);
    } else {
      out.line("{};", sweep_heading(name));
      packer_->add(routine, kernel, scope, name);
      packer_->close_long_units();
    }
    const std::string totals = fmt::format(", .totals = &kTotalsOf<{}_totals, Uniforms>", name);
    emit_kernel_info(out, *kernel.info, name,
                     fmt::format(".sweep = {}_sweep{}", name, kernel.info->reduces ? totals : ""));
  }

 private:
  const vvm::Program& program_;
  UnitPacker* packer_;
};

std::string main_source(const vvm::Program& program, const vvm::Schedule& schedule, const vvm::Plan& plan,
                        UnitPacker* packer) {
  CodeWriter out;
  emit_heading(out, program, schedule, plan, "-ffp-contract=off");
  emit_includes(out, program, schedule);
  {
    const auto runtime = out.name_space("paraiso::runtime");
    OpenMpDialect dialect(program, packer);
    if (packer == nullptr) {
      const auto unnamed = out.name_space("");
      emit_routines(out, program, schedule, dialect);
    } else {
      emit_routines(out, program, schedule, dialect);
    }
    out.blank();
    emit_description(out, program, schedule);
  }
  return out.text();
}

}  // namespace

std::string emit_openmp(const vvm::Program& program, const vvm::Plan& plan) {
  return main_source(program, make_schedule(program, plan), plan, nullptr);
}

Units emit_openmp_units(const vvm::Program& program, const vvm::Plan& plan) {
  const vvm::Schedule schedule = make_schedule(program, plan);
  std::size_t length = 0;
  for_each_kernel(schedule.routine(vvm::BlockId::Step),
                  [&](const vvm::Routine&, const vvm::Kernel& kernel) { length += length_of(kernel); });
  if (length < kShortestUnit * 3 / 2) return {main_source(program, schedule, plan, nullptr)};
  UnitPacker packer(program, schedule);
  std::string main = main_source(program, schedule, plan, &packer);
  Units units = packer.finish();
  units.push_back(std::move(main));
  return units;
}

}  // namespace paraiso::backends
