#include "tuner/measure/ranks_runner.hpp"

#include <algorithm>

#include "tuner/store/trials_file.hpp"

namespace paraiso::tuner {
namespace {

constexpr std::size_t kMostContestants = 32;

}  // namespace

RanksRunner::RanksRunner(const Workload& workload, runner::Communicator& comm, double memory_share)
    : workload_(workload),
      comm_(comm),
      room_(-comm.greatest(-memory_share * memory_for_solvers(workload) /
                           (workload.target.is_gpu() ? 1 : comm.ranks_per_node()))),
      checked_steps_(checked_steps(workload.program)),
      small_grids_(workload, comm) {
  if (comm.leads()) compiler_.emplace(workload.target);
}

Measurement RanksRunner::admit(const vvm::Plan& plan, base::Deadline deadline) {
  const std::string library = comm_.decide([&] {
    return compiler_->build_before(deadline, workload_.target.info().units(workload_.program, plan))
        .value_or("");
  });
  if (library.empty()) return {Verdict::OutOfTime};

  const SmallGridCheck* small = small_grids_.fitting(plan);
  const bool agrees = small == nullptr || small->run(library, plan, comm_) == small->expected();

  const double bytes = solver_bytes(workload_, plan);
  std::erase_if(contestants_, [](const Contestant& each) { return each.retired; });
  while (!contestants_.empty() && (contestants_.size() == kMostContestants ||
                                   static_cast<double>(contestants_.size() + 1) * bytes > room_))
    contestants_.erase(contestants_.begin());
  auto stopwatch = std::make_unique<Stopwatch>([this, library, plan] {
    return runner::load_solver(library, workload_.program, workload_.problem, plan, workload_.threads, comm_);
  });
  const std::uint64_t checksum = stopwatch->warm_up(checked_steps_, !first_checksum);
  if (agrees && !first_checksum) first_checksum = checksum;
  Measurement verdict = judge(agrees, checksum == first_checksum);
  if (verdict.verdict == Verdict::Correct) contestants_.push_back({plan, std::move(stopwatch)});
  return verdict;
}

Measurement RanksRunner::measure(const vvm::Plan& plan, base::Deadline deadline) {
  const bool is_first = !first_checksum;
  try {
    const auto live = std::ranges::find(contestants_, plan, &Contestant::plan);
    if (live != contestants_.end()) {
      live->retired = false;
      std::rotate(live, live + 1, contestants_.end());
    } else if (Measurement admission = admit(plan, deadline); admission.verdict != Verdict::Correct) {
      return admission;
    }
    const double speed = contestants_.back().stopwatch->speed();
    comm_.meet();
    return {Verdict::Correct, speed, "", contestants_.back().stopwatch->profile()};
  } catch (const std::exception&) {
    const Ending ending = comm_.give_up();
    if (is_first) throw RanksError(ending);
    std::erase_if(contestants_, [&](const Contestant& each) { return each.plan == plan; });
    return {Verdict::Failed, 0, ending.text};
  }
}

void RanksRunner::retire(const vvm::Plan& plan) {
  for (Contestant& each : contestants_) each.retired = each.retired || each.plan == plan;
}

Measurement LeadingRunner::measure(const vvm::Plan& plan, base::Deadline deadline) {
  comm_.broadcast("m" + to_json(plan, axes_).dump());
  return shared_.measure(plan, deadline);
}

void LeadingRunner::retire(const vvm::Plan& plan) {
  comm_.broadcast("r" + to_json(plan, axes_).dump());
  shared_.retire(plan);
}

void LeadingRunner::follow() {
  for (std::string order; !(order = comm_.broadcast("")).empty();) {
    const vvm::Plan plan = plan_from(Json::parse(order.substr(1)));
    if (order[0] == 'r') shared_.retire(plan);
    if (order[0] == 'm') std::ignore = shared_.measure(plan, base::kNoDeadline);
  }
}

}  // namespace paraiso::tuner
