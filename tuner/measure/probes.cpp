#include "tuner/measure/probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "runner/run.hpp"
#include "tuner/model/traffic.hpp"
#include "tuner/search/race.hpp"
#include "vvm/graph/digest.hpp"
#include "vvm/graph/loops.hpp"
#include "vvm/schedule/marches/march.hpp"

namespace paraiso::tuner {
namespace {

constexpr vvm::Extents kSmallGrid = {37, 11, 7};  // more than two vectors, and a tail, in either precision
/// A loop may never end on the small grid, and the interpreter is slow.
constexpr std::int64_t kSmallMaxPasses = 5000;
constexpr std::int64_t kLargestSmallGrid = 300'000;
constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kBatchSeconds = 0.03;

/// A uniform state hides wrong offsets, and a random one blows up.
void perturb(runner::Solver& solver) {
  for (int component = 0; component < std::ssize(solver.program().components); ++component) {
    const vvm::Component& declared = solver.program().components[component];
    if (!is_real(declared.type) || declared.uniform || declared.set != vvm::kNoSet) continue;
    const runner::Region whole{{}, solver.entries(component)};
    for (const runner::Region& region : solver.own(component).portions()) {
      std::vector<vvm::Scalar> values = solver.get(component, region);
      region.for_each([&](const vvm::Extents& at) {
        const double noise =
            0x1p-64 * static_cast<double>(vvm::scrambled(1 + whole.position(at) + component * whole.size()));
        vvm::Scalar& value = values[region.position(at)];
        value = vvm::Scalar::of_real(value.real() + noise * (1e-3 * value.real() + 1e-6));
      });
      solver.set(component, region, values);
    }
  }
}

/// False at a bad time step.
bool takes_steps(runner::Solver& solver, std::int64_t steps) {
  try {
    solver.step(steps, kNever);
  } catch (const runner::SiteError&) {
    throw;
  } catch (const RunError&) {
    return false;
  }
  return true;
}

vvm::Plan with_three_tiles_per_cut_axis(vvm::Plan plan, const vvm::Extents& cells) {
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    // Whole rows take a path of their own through a kernel, so they stay whole.
    if (axis > 0 || plan.tile[axis] != 0) plan.tile[axis] = (cells[axis] + 2) / 3;
  }
  return plan;
}

}  // namespace

std::int64_t checked_steps(const vvm::Program& program) {
  return limits_of(make_schedule(program, {})).reduces ? 2 : 3;
}

SmallGridCheck::SmallGridCheck(const Workload& workload, std::int64_t steps, const vvm::Extents& cells,
                               runner::Communicator& comm)
    : workload_(workload), small_(workload.problem), steps_(steps) {
  small_.cells = cells;
  small_.max_passes = std::min(small_.max_passes, kSmallMaxPasses);
  starting_values_ =
      runner::read_starting_values(workload.program, workload.problem, {{}, small_.cells}, comm);
}

void SmallGridCheck::expect(runner::Communicator& comm) {
  vvm::Program program = workload_.program;
  program.keeps_subnormals = program.keeps_subnormals || workload_.target.is_gpu();
  for (const bool perturbed : {true, false}) {
    perturbed_ = perturbed;
    const Outcome own = comm.leads() ? run(*runner::make_reference_solver(program, small_)) : Outcome{};
    expected_ = {comm.sum(own.checksum), comm.sum(own.finite ? 1 : 0) == 1};
    if (expected_.finite) break;
  }
}

std::uint64_t SmallGridCheck::run(const std::filesystem::path& library, const vvm::Plan& plan,
                                  runner::Communicator& comm) const {
  const vvm::Plan shrunk = with_three_tiles_per_cut_axis(plan, small_.cells);
  return run(*runner::load_solver(library, workload_.program, small_, shrunk, workload_.threads, comm))
      .checksum;
}

SmallGridCheck::Outcome SmallGridCheck::run(runner::Solver& solver) const {
  try {
    initialize(solver, starting_values_);
    if (perturbed_) perturb(solver);
    const bool finished = takes_steps(solver, steps_ + 1);
    return {checksum(solver), finished && !find_non_finite(solver)};
  } catch (const runner::SiteError& error) {
    // The fields are spoilt, but every plan fails in the same step.
    return {static_cast<std::uint64_t>(error.failure.step_count), false};
  }
}

SmallGrids::SmallGrids(const Workload& workload, runner::Communicator& comm)
    : workload_(workload),
      comm_(comm),
      steps_(checked_steps(workload.program)),
      is_finite_(of({}, steps_).is_finite()) {}

const SmallGridCheck& SmallGrids::of(vvm::Extents least, std::int64_t steps) {
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    least[axis] = axis < workload_.program.axes ? std::max(least[axis], kSmallGrid[axis]) : 1;
  const auto [entry, is_new] = checks_.try_emplace({least, steps}, workload_, steps, least, comm_);
  if (is_new) entry->second.expect(comm_);
  return entry->second;
}

const SmallGridCheck* SmallGrids::fitting(const vvm::Plan& plan) {
  if (plan.ranks() == 1 && !plan.on_gpu()) return &of({}, steps_);
  const vvm::Program& program = workload_.program;
  const vvm::Schedule schedule = make_schedule(program, plan);
  // A few sizes serve all plans, and one more cell makes the parts unequal.
  vvm::Extents least = tuner::traffic_of(program, schedule, plan, workload_.problem.cells).least_part;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    least[axis] =
        plan.split[axis] == 1 ? 1 : plan.split[axis] * std::bit_ceil<std::uint64_t>(least[axis]) + 1;
  if (plan.on_gpu()) {
    for (const vvm::March& march :
         marches_of(program, schedule, schedule.routine(vvm::BlockId::Step), plan).fused) {
      for (int axis = 0; axis < program.axes; ++axis)
        least[axis] = std::max<std::int64_t>(least[axis], 2 * march.rim[axis] + 5);
    }
  }
  if (std::max(least[0], kSmallGrid[0]) * least[1] * least[2] > kLargestSmallGrid) return nullptr;
  // A GPU has other kernels for a time block that is cut short.
  return &of(least, plan.on_gpu() ? std::max(steps_, plan.time_block) : steps_);
}

Stopwatch::Stopwatch(Factory fresh) : fresh_(std::move(fresh)) {
  restart();
  const vvm::Graph& step = solver_->program().block(vvm::BlockId::Step).graph;
  if (has_op(step, vvm::Op::Loop) || has_op(step, vvm::Op::Repeat))
    last_step_ = std::max<std::int64_t>(solver_->problem().steps.value_or(last_step_), 1);
}

void Stopwatch::restart() {
  solver_.reset();
  solver_ = fresh_();
  initialize(*solver_, runner::read_starting_values(*solver_));
}

std::uint64_t Stopwatch::warm_up(std::int64_t steps, bool must_be_finite) {
  steps = std::clamp<std::int64_t>(solver_->problem().steps.value_or(steps), 1, steps);
  solver_->step(steps, kNever);
  if (const auto fault = must_be_finite ? find_non_finite(*solver_) : std::nullopt)
    throw RunError(fmt::format("after step {}: {}", steps, *fault));
  return checksum(*solver_);
}

void Stopwatch::note_loops(const std::vector<double>& shares) {
  loop_samples_.resize(shares.size());
  profile_.loops.resize(shares.size());
  for (std::size_t loop = 0; loop < shares.size(); ++loop) {
    loop_samples_[loop].push_back(shares[loop]);
    profile_.loops[loop] = median(loop_samples_[loop]);
  }
}

double Stopwatch::speed() {
  // Timing the loops costs a little, so it is kept to batches that are too few to move a median.
  constexpr int kBatchesPerProfile = 4;
  while (true) {
    const std::int64_t before = solver_->now().step_count;
    bool broke = false;
    // Timing the parts stalls a GPU, so there it has one batch to itself.
    const bool has_gpu = solver_->device_seconds() > 0;
    const bool is_apart = has_gpu && profile_.parts.empty();
    const auto take_steps = [&] {
      try {
        const std::int64_t wanted = std::min(blocks_ * solver_->time_block(), last_step_ - before);
        is_apart || !has_gpu ? solver_->step_in_parts(wanted, profile_.parts) : solver_->step(wanted, kNever);
        broke = solver_->now().step_count == last_step_;
      } catch (const RunError&) {
        broke = true;
      }
    };
    std::vector<double> shares;
    double seconds = runner::timed(solver_->comm(), [&] {
      if (has_gpu || batches_ % kBatchesPerProfile != 0) return take_steps();
      shares = solver_->time_loops(take_steps);
    });
    if (!broke && solver_->device_seconds() > 0)
      seconds = solver_->comm().greatest(solver_->device_seconds());
    const std::int64_t steps = solver_->now().step_count - before;
    const double speed = runner::cell_updates_per_second(solver_->problem(), steps, seconds);
    if (broke) restart();
    if (is_apart) continue;
    if (steps > 0 && (broke || seconds > kBatchSeconds / 2)) {
      ++batches_;
      if (!shares.empty()) note_loops(shares);
      return speed;
    }
    if (!broke) blocks_ *= 2;
  }
}

}  // namespace paraiso::tuner
