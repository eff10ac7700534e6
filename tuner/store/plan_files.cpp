#include "tuner/store/plan_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/machine.hpp"
#include "tuner/model/traffic.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::tuner {
namespace {

namespace fs = std::filesystem;
using toolchain::CacheSection;

constexpr std::uintmax_t kLargestPlanFile = 1 << 20;

std::string remembered_name(const Workload& workload, const toolchain::Compiler& compiler) {
  const vvm::Program& program = workload.program;
  std::vector<std::uint64_t> code = {fingerprint(program.block(vvm::BlockId::Step)),
                                     fingerprint(program.block(vvm::BlockId::TimeStep))};
  for (const vvm::LoopBody& loop : program.loops) code.push_back(fingerprint(loop.block));
  const std::string key = fmt::format(
      "{}\n{}\n{} {}\n{}", fmt::join(code, " "), vvm::to_text(workload.problem.cells, program.axes),
      workload.cluster.ranks, workload.threads, compiler.identity() + workload.target.gpu.name);
  return base::digest(key);
}

fs::path remembered_file(const Workload& workload, const toolchain::Compiler& compiler,
                         const char* extension) {
  return cached_file(CacheSection::Plans, remembered_name(workload, compiler) + extension);
}

}  // namespace

vvm::Knobs read_plan_file(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw InputError(fmt::format("cannot read the plan {}: {}", file.string(), error.message()));
  if (size > kLargestPlanFile)
    throw InputError(fmt::format("{} is over 1 MiB, too large to be a plan", file.string()));
  return parse_plan(base::contents(file), file.string());
}

std::string plan_file_text(const Workload& workload, const vvm::Plan& plan) {
  const int axes = workload.program.axes;
  const std::string workers =
      plan.on_gpu() ? "one " + workload.target.gpu.name
                    : fmt::format("{} threads on {}", workload.threads, toolchain::this_machine().processor);
  return fmt::format("# Tuned for {} cells and {} ranks of {}.\n{}",
                     vvm::to_text(workload.problem.cells, axes), workload.cluster.ranks, workers,
                     print_plan(plan, axes));
}

void remember(const Workload& workload, const toolchain::Compiler& compiler, const Tuning& tuning) {
  const std::string name = remembered_name(workload, compiler);
  store(CacheSection::Plans, name + ".yaml", plan_file_text(workload, tuning.best().plan));
  store(CacheSection::Plans, name + ".json", base::json_text(to_json(tuning, workload, compiler)));
}

std::optional<vvm::Plan> recall(const Workload& workload, const toolchain::Compiler& compiler) {
  try {
    // It may no longer apply: the recipe may have renamed a group, or gained a `run.while`.
    const vvm::Plan plan = vvm::with_knobs({}, read_plan_file(remembered_file(workload, compiler, ".yaml")));
    const vvm::Schedule schedule = make_schedule(workload.program, plan);
    const vvm::Extents& cells = workload.problem.cells;
    const bool applies =
        !why_illegal(workload.program, schedule, plan) && plan.ranks() == workload.cluster.ranks &&
        !misfit(plan, tuner::traffic_of(workload.program, schedule, plan, cells).least_part, cells);
    return applies ? std::optional(plan) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void remember_faster_gpu(const Workload& workload, const toolchain::Compiler& compiler,
                         const std::string& name) {
  store(CacheSection::Plans, remembered_name(workload, compiler) + ".gpu", name);
}

std::string recall_faster_gpu(const Workload& workload, const toolchain::Compiler& compiler) {
  return base::contents(remembered_file(workload, compiler, ".gpu"));
}

std::vector<Trial> recall_trials(const Workload& workload, const toolchain::Compiler& compiler) {
  try {
    return trials_from(Json::parse(base::contents(remembered_file(workload, compiler, ".json"))));
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace paraiso::tuner
