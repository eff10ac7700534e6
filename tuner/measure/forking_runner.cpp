#include "tuner/measure/forking_runner.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"

namespace paraiso::tuner {
namespace {

using base::Clock;
using base::seconds_since;
using nlohmann::json;

constexpr std::size_t kMostWorkers = 32;
constexpr double kGpuBytesPerProcess = 1e9;

[[noreturn]] void rethrow(const json& report) {
  const std::string fault = report["fault"];
  if (report["kind"] == "run") throw RunError(fault);
  if (report["kind"] == "environment") throw EnvironmentError(fault);
  throw InternalError(fault);
}

}  // namespace

ForkingRunner::ForkingRunner(const Workload& workload, const toolchain::Compiler& compiler, Emitter emit,
                             double memory_share)
    : workload_(workload),
      compiler_(compiler),
      emit_(std::move(emit)),
      room_(memory_share * memory_for_solvers(workload)),
      checked_steps_(checked_steps(workload.program)),
      small_grids_(workload, runner::solo()) {}

int ForkingRunner::serve(const std::filesystem::path& library, const vvm::Plan& plan,
                         const SmallGridCheck* small) const {
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // if memory runs out, this is the process to end
  try {
    const bool agrees = small == nullptr || small->run(library, plan, runner::solo()) == small->expected();
    Stopwatch stopwatch([&] {
      return runner::load_solver(library, workload_.program, workload_.problem, plan, workload_.threads);
    });
    const std::uint64_t real = stopwatch.warm_up(checked_steps_, !first_checksum_);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    report({{"agrees", agrees}, {"real", real}, {"bytes", 1024.0 * static_cast<double>(usage.ru_maxrss)}});
    for (char request = 0; read(STDIN_FILENO, &request, 1) == 1;) {
      const double speed = stopwatch.speed();
      report({{"speed", speed}, {"profile", stopwatch.profile()}});
    }
  } catch (const RunError& error) {
    report({{"kind", "run"}, {"fault", error.what()}});
  } catch (const std::exception& error) {
    report({{"kind", "environment"}, {"fault", error.what()}});
  }
  return 0;
}

std::optional<json> ForkingRunner::hear(base::Deadline deadline, Measurement& failure) {
  const bool first = !first_checksum_;
  const auto patience = base::seconds(patience_after(first_seconds_));
  const auto limit = first ? deadline : std::min(deadline, Clock::now() + patience);
  base::Process& process = *workers_.back().process;
  const std::optional<json> line = next_report(process, limit);
  const bool late = base::has_passed(limit);
  json news =
      line.value_or(json{{"kind", "crash"}, {"fault", late ? "it took far too long" : "the solver crashed"}});
  if (!news.contains("fault")) {
    process.pause();
    return news;
  }
  workers_.pop_back();
  failure = !line && base::has_passed(deadline) ? Measurement{Verdict::OutOfTime}
                                                : Measurement{Verdict::Failed, 0, news["fault"]};
  if (first && failure.verdict == Verdict::Failed) rethrow(news);
  return std::nullopt;
}

Measurement ForkingRunner::admit(const vvm::Plan& plan, base::Deadline deadline) {
  std::optional<std::filesystem::path> library;
  try {
    library = compiler_.build_before(deadline, emit_(workload_.program, plan));
  } catch (const EnvironmentError& error) {
    if (!first_checksum_) throw;
    return {Verdict::Failed, 0, error.what()};
  }
  if (!library) return {Verdict::OutOfTime};

  std::erase_if(workers_, [](const Worker& worker) { return worker.retired; });
  // The new one is taken to be as large as the largest.
  const auto bytes = [&] {
    return static_cast<double>(workers_.size() + 1) *
           std::ranges::max_element(workers_, {}, &Worker::bytes)->bytes;
  };
  while (!workers_.empty() &&
         (workers_.size() == kMostWorkers || workload_.target.gpu.is_exclusive || bytes() > room_))
    workers_.erase(workers_.begin());
  const SmallGridCheck* small = small_grids_.fitting(plan);
  const auto start = Clock::now();
  workers_.push_back({plan, std::make_unique<base::Process>([&] { return serve(*library, plan, small); })});
  Measurement failure;
  const auto news = hear(deadline, failure);
  if (!news) return failure;
  const bool has_gpu = workload_.target.info().needs_gpu;
  workers_.back().bytes =
      has_gpu ? kGpuBytesPerProcess + solver_bytes(workload_, plan) : (*news)["bytes"].get<double>();
  const bool agrees = (*news)["agrees"];
  if (agrees && !first_checksum_) {
    first_checksum_ = (*news)["real"];
    first_seconds_ = seconds_since(start);
  }
  Measurement verdict = judge(agrees, (*news)["real"] == first_checksum_.value_or(0));
  if (verdict.verdict != Verdict::Correct) workers_.pop_back();
  return verdict;
}

void ForkingRunner::retire(const vvm::Plan& plan) {
  for (Worker& worker : workers_) worker.retired = worker.retired || worker.plan == plan;
}

Measurement ForkingRunner::measure(const vvm::Plan& plan, base::Deadline deadline) {
  if (base::has_passed(deadline)) return {Verdict::OutOfTime};
  const auto live = std::find_if(workers_.begin(), workers_.end(),
                                 [&](const Worker& worker) { return worker.plan == plan; });
  if (live != workers_.end()) {
    live->retired = false;
    std::rotate(live, live + 1, workers_.end());
  } else if (Measurement admission = admit(plan, deadline); admission.verdict != Verdict::Correct) {
    return admission;
  }
  workers_.back().process->resume();
  Measurement failure;
  const auto news = hear(deadline, failure);
  return news ? Measurement{Verdict::Correct, (*news)["speed"], "", (*news)["profile"]} : failure;
}

}  // namespace paraiso::tuner
