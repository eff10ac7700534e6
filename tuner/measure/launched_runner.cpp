#include "tuner/measure/launched_runner.hpp"

#include <algorithm>
#include <iostream>

#include "tuner/store/trials_file.hpp"

namespace paraiso::tuner {
namespace {

using base::Clock;
using nlohmann::json;

constexpr double kSecondsToLeave = 3;

}  // namespace

LaunchedRunner::LaunchedRunner(const vvm::Program& program, const toolchain::Compiler& compiler,
                               std::vector<std::string> command)
    : program_(program), compiler_(compiler), command_(std::move(command)) {
  launch();
}

LaunchedRunner::~LaunchedRunner() {
  if (!ranks_) return;
  ranks_->resume();
  std::ignore = ranks_->wait(Clock::now() + base::seconds(kSecondsToLeave));
}

void LaunchedRunner::launch() {
  ranks_ = std::make_unique<base::Process>(command_);
  std::string complaints;
  const std::optional<json> greeting = next_report(*ranks_, base::kNoDeadline, &complaints);
  if (!greeting && base::is_interrupted()) throw RunError("interrupted while the ranks were starting");
  if (!greeting) throw EnvironmentError("the ranks did not start. They said:\n" + complaints);
  if (greeting->contains("status")) throw RanksError({greeting->at("status"), greeting->at("text")});
  cluster_ = {greeting->at("ranks"),
              greeting->at("ranks_per_node"),
              {greeting->at("latency"), greeting->at("bandwidth")}};
  is_finite_ = greeting->at("finite");
}

Measurement LaunchedRunner::measure(const vvm::Plan& plan, base::Deadline deadline) {
  // The ranks then find it in the cache, so that their patience need not allow for a compiler.
  if (std::ranges::count(compiled_, plan.code_knobs()) == 0) {
    try {
      if (!compiler_.build_before(deadline, compiler_.backend().units(program_, plan)))
        return {Verdict::OutOfTime};
    } catch (const EnvironmentError& error) {
      if (!first_checksum_) throw;
      return {Verdict::Failed, 0, error.what()};
    }
    compiled_.push_back(plan.code_knobs());
  }
  if (!ranks_) launch();
  Json order = {{"plan", to_json(plan, program_.axes)}, {"retired", Json::array()}};
  for (const vvm::Plan& each : std::exchange(retired_, {}))
    order["retired"].push_back(to_json(each, program_.axes));
  if (first_checksum_) order["checksum"] = *first_checksum_;
  const auto start = Clock::now();
  ranks_->resume(order.dump());

  // A wide halo needs a larger small grid, and so the interpreter again.
  const auto limit =
      first_checksum_ ? start + base::seconds(patience_after(first_seconds_ + 1)) : base::kNoDeadline;
  std::string complaints;
  const std::optional<json> news = next_report(*ranks_, limit, &complaints);
  if (!news) {
    ranks_.reset();
    if (base::is_interrupted()) return {Verdict::OutOfTime};
    if (!first_checksum_)
      throw EnvironmentError("the ranks ended on the first plan. They said:\n" + complaints);
    return {Verdict::Failed, 0, base::has_passed(limit) ? "it took far too long" : "the solver crashed"};
  }
  if (news->contains("status")) throw RanksError({news->at("status"), news->at("text")});
  if (!first_checksum_) first_seconds_ = base::seconds_since(start);
  if (news->contains("checksum")) first_checksum_ = news->at("checksum");
  return {news->at("verdict"), news->at("speed"), news->at("fault"), news->at("profile")};
}

void serve_trials(const Workload& workload, runner::Communicator& comm, double memory_share) {
  base::end_with_parent();
  const auto read_line = [] {
    std::string line;
    std::getline(std::cin, line);
    return line;
  };
  try {
    RanksRunner trial_runner(workload, comm, memory_share);
    const Cluster& cluster = workload.cluster;
    comm.meet();
    report({{"ranks", cluster.ranks},
            {"ranks_per_node", cluster.ranks_per_node},
            {"latency", cluster.link.latency},
            {"bandwidth", cluster.link.bandwidth},
            {"finite", trial_runner.small_grid_is_finite()}});
    for (std::string line; !(line = comm.decide(read_line)).empty();) {
      const Json order = Json::parse(line);
      if (order.contains("checksum")) trial_runner.first_checksum = order["checksum"];
      for (const Json& plan : order["retired"]) trial_runner.retire(plan_from(plan));
      const Measurement result = trial_runner.measure(plan_from(order["plan"]), base::kNoDeadline);
      json news = {{"verdict", result.verdict},
                   {"speed", result.cell_updates_per_second},
                   {"fault", result.fault},
                   {"profile", result.profile}};
      if (trial_runner.first_checksum) news["checksum"] = *trial_runner.first_checksum;
      report(news);
    }
  } catch (const std::exception&) {
    const Ending ending = comm.give_up();
    report({{"status", ending.status}, {"text", ending.text}});
  }
}

}  // namespace paraiso::tuner
