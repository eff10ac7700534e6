// The CUDA back end: one `.cu` text, for nvcc and for the emulator alike.
#include "backends/emit.hpp"

#include <algorithm>

#include "backends/common/expressions.hpp"
#include "backends/common/host.hpp"
#include "backends/cuda/marches.hpp"

namespace paraiso::backends {
namespace {

/// The host cannot point to a device's functions, so it knows them by number.
class CudaDialect final : public Dialect {
 public:
  CudaDialect(const vvm::Program& program, const vvm::Schedule& schedule, const vvm::Plan& plan)
      : program_(program), schedule_(schedule), plan_(plan) {}

  [[nodiscard]] std::string_view qualifier() const override { return "__device__ "; }

  [[nodiscard]] std::string evaluator(const std::string& function) override {
    return fmt::format(".scalar_task = {}", number(scalar_tasks_, function));
  }

  [[nodiscard]] std::string fill_runner(const vvm::Node& /*bound*/, const std::string& scope,
                                        const std::string& function) override {
    return fmt::format(".rules = {}", function.empty() ? -1 : number(rules_, scope + function));
  }

  void emit_kernel(CodeWriter& out, const vvm::Routine& routine, const vvm::Kernel& kernel,
                   const std::string& scope, const std::string& name) override {
    const auto [known, is_new] = marches_.try_emplace(&routine);
    if (is_new) known->second = marches_of(program_, schedule_, routine, plan_);
    const vvm::Graph& graph = routine.block.graph;
    const auto starting_here = [&](const std::vector<vvm::March>& marches) {
      return std::ranges::find(marches, &kernel, &vvm::March::first_kernel);
    };
    std::string fused = "nullptr";
    if (const auto march = starting_here(known->second.fused); march != known->second.fused.end()) {
      emit_march(out, graph, *march, program_.axes, name + "_fused", links_for(out, graph, *march, scope));
      fused = fmt::format("&{}_fused_info", name);
    }
    const vvm::March& plain = *starting_here(known->second.plain);
    MarchLinks links = links_for(out, graph, plain, scope);
    links.fused = fused;
    emit_march(out, graph, plain, program_.axes, name + "_plain", links);
    const std::string totals = fmt::format(", .totals = &kDeviceTotalsOf<{}>", links.totals);
    emit_kernel_info(out, *kernel.info, name,
                     fmt::format(".march = &{}_plain_info{}", name, links.totals.empty() ? "" : totals));
  }

  void emit_dispatch(CodeWriter& out) const {
    emit_switch(out, "run_scalar_task(int number, Solver& s, void* uniforms)", scalar_tasks_, "s, uniforms");
    emit_switch(out,
                "apply_rules(int number, const Solver& s, const void* uniforms, const View* views, const "
                "Region& line)",
                rules_, "s, uniforms, views, line");
  }

 private:
  static int number(std::vector<std::string>& functions, const std::string& added) {
    functions.push_back(added);
    return static_cast<int>(functions.size()) - 1;
  }

  static void emit_switch(CodeWriter& out, std::string_view heading,
                          const std::vector<std::string>& functions, std::string_view arguments) {
    out.blank();
    const auto function = out.block("__device__ static void {}", heading);
    const auto cases = out.block("switch (number)");
    for (std::size_t each = 0; each < functions.size(); ++each)
      out.line("case {}: return {}({});", each, functions[each], arguments);
  }

  /// A fused march and the plain one for its rim reduce into the same totals.
  MarchLinks links_for(CodeWriter& out, const vvm::Graph& graph, const vvm::March& march,
                       const std::string& scope) {
    const std::vector<vvm::NodeId> reductions = reductions_of(march);
    if (reductions.empty()) return {};
    const std::string type = fmt::format("Totals{}", reductions[0]);
    const auto [conclusion, is_new] = conclusions_.try_emplace(scope + type, scalar_tasks_.size());
    if (is_new) {
      scalar_tasks_.push_back(scope + type + "::conclude");
      emit_totals(out, graph, reductions, type);
    }
    return {type, conclusion->second};
  }

  static void emit_totals(CodeWriter& out, const vvm::Graph& graph,
                          const std::vector<vvm::NodeId>& reductions, const std::string& type) {
    out.blank();
    const auto totals = out.definition("struct {}", type);
    for (const vvm::NodeId id : reductions) out.line("{}::Total total{};", accumulator_type(graph[id]), id);
    {
      const auto merge = out.block("void merge(const {}& other)", type);
      for (const vvm::NodeId id : reductions) out.line("total{0}.merge(other.total{0});", id);
    }
    const auto conclude = out.block("__device__ static void conclude(Solver& s, void* uniforms)");
    out.line("auto& totals = *static_cast<{}*>(s.totals);", type);
    for (const vvm::NodeId id : reductions)
      out.line("static_cast<Uniforms*>(uniforms)->{} = take(totals.total{});", uniform_name(graph, id), id);
  }

  const vvm::Program& program_;
  const vvm::Schedule& schedule_;
  const vvm::Plan& plan_;
  std::map<const vvm::Routine*, vvm::Marches> marches_;
  std::vector<std::string> scalar_tasks_;
  std::vector<std::string> rules_;
  std::map<std::string, int> conclusions_;
};

}  // namespace

std::string emit_cuda(const vvm::Program& program, const vvm::Plan& plan) {
  const vvm::Schedule schedule = make_schedule(program, plan);
  const std::multiset<vvm::Op> operations = operations_in(program);
  CodeWriter out;
  emit_heading(out, program, schedule, plan, "--fmad=false");
  out.line("#include \"runtime/gpu/kernels/all.hpp\"");
  if (std::ranges::any_of(operations, vvm::is_transcendental))
    out.line("#include \"runtime/math/transcendentals.hpp\"");
  emit_externs(out, program, "__device__ ");
  out.blank();
  {
    const auto device = out.name_space("paraiso::device");
    {
      const auto unnamed = out.name_space("");
      CudaDialect dialect(program, schedule, plan);
      emit_routines(out, program, schedule, dialect);
      out.blank();
      const auto dispatch = out.definition("struct Dispatch");
      dialect.emit_dispatch(out);
    }
    out.blank();
    emit_description(out, program, schedule);
    // The step in full has slices of its own.
    const auto slices =
        operations.count(vvm::Op::Slice) * (1 + schedule.routine(vvm::BlockId::Step).in_full.size());
    out.line(
        "const Module kModule = module_of<Dispatch, {}, {}>({{.sites = {}, .slices = {}, .looks_up_arrays = "
        "{}}});",
        std::ranges::any_of(operations, vvm::collects), !schedule.levels.empty(), program.sites.size(),
        slices, operations.contains(vvm::Op::Source));
  }
  return out.text();
}

}  // namespace paraiso::backends
