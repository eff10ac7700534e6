#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <mutex>

#include "backends/emit.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "runner/solver.hpp"
#include "runtime/interface.h"
#include "toolchain/machine.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::runner {
namespace {

using vvm::Scalar;

static_assert(sizeof(Scalar) == sizeof(paraiso_scalar));

paraiso_box box_of(const Region& region) {
  paraiso_box box{};
  std::copy(region.begin.begin(), region.begin.end(), box.begin);
  std::copy(region.end.begin(), region.end.end(), box.end);
  return box;
}

/// Told to bind its threads, OpenMP would take the first cores for each of the ranks that share them.
void take_own_cores(const Communicator& comm) {
  const std::string bind = boost::to_lower_copy(base::environment("OMP_PROC_BIND"));
  const bool binds = bind.empty() ? !base::environment("OMP_PLACES").empty() : bind != "false";
  const std::vector<int>& cpus = toolchain::this_machine().cpus;
  const std::size_t sharers = comm.ranks_per_core_set();
  if (!binds || sharers == 1) return;
  const std::size_t first = cpus.size() * comm.place_in_core_set() / sharers;
  toolchain::bind_thread(std::span(cpus).subspan(first, std::max<std::size_t>(cpus.size() / sharers, 1)));
}

/// A library is never unloaded, because OpenMP's idle threads would be left without their code. The other
/// ranks get the leader's bytes, so they need neither its cache nor a compiler.
void* open_library(const std::filesystem::path& library, Communicator& comm) {
  static std::map<std::string, std::string> files;  // of this process, by the leader's
  static bool is_first = true;
  const std::string name = comm.broadcast(library);
  if (comm.greatest(files.contains(name) ? 0 : 1) > 0) {
    const std::string bytes = comm.size() > 1 ? comm.decide([&] { return base::contents(library); }) : "";
    const int file = comm.leads() ? -1 : memfd_create("solver", MFD_CLOEXEC);
    if (!comm.leads() && write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
      throw EnvironmentError(fmt::format("rank {} cannot hold the compiled solver in memory", comm.rank()));
    files[name] = comm.leads() ? name : fmt::format("/proc/self/fd/{}", file);
  }
  if (std::exchange(is_first, false)) take_own_cores(comm);
  void* handle = dlopen(files.at(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    throw EnvironmentError(fmt::format("cannot load the compiled solver: {}", dlerror()));
  return handle;
}

bool is_the_machines(paraiso_status status) {
  return status == PARAISO_NO_MEMORY || status == PARAISO_NO_DEVICE;
}

#define PARAISO_FUNCTION(name) reinterpret_cast<decltype(&(name))>(symbol(#name))

class CompiledSolver final : public Solver {
 public:
  CompiledSolver(const std::filesystem::path& library, const vvm::Program& program,
                 const vvm::Problem& problem, const vvm::Plan& plan, int threads, Communicator& comm)
      : Solver(program, problem, plan.time_block, plan.split, comm), library_(open_library(library, comm)) {
    if (plan.ranks() != comm.size()) throw InternalError("the plan's split does not match the ranks");
    paraiso_settings settings = settings_of(plan, problem, threads);
    settings.network = comm.network();
    paraiso_solver* created = nullptr;
    check(PARAISO_FUNCTION(paraiso_create)(&settings, &created));
    solver_ = {created, PARAISO_FUNCTION(paraiso_destroy)};
    for (int number = 0; number < std::ssize(problem.parameters); ++number) {
      check(PARAISO_FUNCTION(paraiso_set_parameter)(created, number,
                                                    {.integer = problem.parameters[number].bits}));
    }
    for (int number = 0; const auto& table : problem.tables)
      check(
          PARAISO_FUNCTION(paraiso_set_table)(created, number++, table->shape.data(), table->values.data()));
  }

  std::vector<Scalar> run_block(vvm::BlockId block) override {
    std::vector<Scalar> results(program().block(block).results.size());
    meet();
    check_shared(PARAISO_FUNCTION(paraiso_run_block)(solver_.get(), static_cast<int>(block),
                                                     reinterpret_cast<paraiso_scalar*>(results.data()),
                                                     static_cast<int>(results.size())),
                 block);
    return results;
  }

  void step(std::int64_t steps, double until, double pause) override {
    meet();
    check_shared(PARAISO_FUNCTION(paraiso_step)(solver_.get(), steps, until,
                                                program().shortens_last_step ? 1 : 0, pause),
                 vvm::BlockId::Step);
  }

  void step_in_parts(std::int64_t steps, std::vector<double>& seconds) override {
    seconds.resize(PARAISO_FUNCTION(paraiso_part_count)(solver_.get()));
    const auto stop = [this](paraiso_solver* solver) {
      PARAISO_FUNCTION(paraiso_time_parts)(solver, nullptr);
    };
    const std::unique_ptr<paraiso_solver, decltype(stop)> timed(solver_.get(), stop);
    PARAISO_FUNCTION(paraiso_time_parts)(timed.get(), seconds.data());
    step(steps, HUGE_VAL, HUGE_VAL);
  }

  std::vector<double> time_loops(const std::function<void()>& take_steps) override {
    std::vector<double> shares(PARAISO_FUNCTION(paraiso_loop_count)(solver_.get()));
    check(PARAISO_FUNCTION(paraiso_start_loop_timers)(solver_.get()));
    take_steps();
    PARAISO_FUNCTION(paraiso_stop_loop_timers)(solver_.get(), shares.data());
    return shares;
  }

  [[nodiscard]] Moment now() const override {
    const paraiso_clock clock = PARAISO_FUNCTION(paraiso_get_clock)(solver_.get());
    return {clock.time, clock.step_count, clock.last_time_step};
  }

  void set_clock(const Moment& moment) override {
    PARAISO_FUNCTION(paraiso_set_clock)
    (solver_.get(), {moment.time, moment.last_time_step, 0, moment.step_count});
  }

  [[nodiscard]] Region own(int component) const override {
    paraiso_box box{};
    check(PARAISO_FUNCTION(paraiso_own_box)(solver_.get(), component, &box));
    return {std::to_array(box.begin), std::to_array(box.end)};
  }

  [[nodiscard]] std::vector<Scalar> get(int component, const Region& region) const override {
    std::vector<Scalar> values(region.size());
    const paraiso_box box = box_of(region);
    check(PARAISO_FUNCTION(paraiso_get_box)(solver_.get(), component, &box,
                                            reinterpret_cast<paraiso_scalar*>(values.data())));
    return values;
  }

  void set(int component, const Region& region, std::span<const Scalar> values) override {
    const paraiso_box box = box_of(region);
    check(PARAISO_FUNCTION(paraiso_set_box)(solver_.get(), component, &box,
                                            reinterpret_cast<const paraiso_scalar*>(values.data())));
  }

  void gather_points() const override {
    if (program().sets.empty()) return;
    meet();
    check_shared(PARAISO_FUNCTION(paraiso_gather_points)(solver_.get()), vvm::BlockId::Output);
  }

  void keep_traces() override { PARAISO_FUNCTION(paraiso_keep_traces)(solver_.get(), 1); }

  [[nodiscard]] std::vector<runtime::TraceRow> take_traces() override {
    std::vector<runtime::TraceRow> rows;
    meet();
    check_shared(PARAISO_FUNCTION(paraiso_take_traces)(solver_.get(), runtime::add_trace_row, &rows),
                 vvm::BlockId::Probes);
    return rows;
  }

  void share(std::int64_t parts, const std::function<void(std::int64_t)>& work) const override {
    std::exception_ptr failure;
    std::once_flag failed;
    auto caught = [&](std::int64_t part) noexcept {
      try {
        work(part);
      } catch (const std::exception&) {
        std::call_once(failed, [&] { failure = std::current_exception(); });
      }
    };
    const auto call = [](void* context, std::int64_t part) {
      (*static_cast<decltype(&caught)>(context))(part);
    };
    check(PARAISO_FUNCTION(paraiso_share)(solver_.get(), parts, call, &caught));
    if (failure) std::rethrow_exception(failure);
  }

  [[nodiscard]] bool is_surely_finite(int component) const override {
    int answer = 0;
    check(PARAISO_FUNCTION(paraiso_is_finite)(solver_.get(), component, &answer));
    return answer != 0;
  }

  [[nodiscard]] double device_seconds() const override {
    return PARAISO_FUNCTION(paraiso_device_seconds)(solver_.get());
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const {
    void* address = dlsym(library_, name);
    if (address == nullptr) throw InternalError(fmt::format("the compiled solver lacks {}", name));
    return address;
  }

  /// After a call in which ranks talk. All get the same status, unless one lacks memory or its GPU.
  void check_shared(paraiso_status status, vvm::BlockId block) const {
    if (is_the_machines(status)) comm().abort(PARAISO_FUNCTION(paraiso_message)());
    if (status == PARAISO_FAILED) {
      const paraiso_failure failure = PARAISO_FUNCTION(paraiso_get_failure)(solver_.get());
      const vvm::Extents cell = {failure.cell[0], failure.cell[1], failure.cell[2]};
      report({failure.site, failure.step_count, failure.has_cell != 0 ? std::optional(cell) : std::nullopt,
              failure.value},
             block);
    }
    if (status == PARAISO_BAD_TIME_STEP)
      refuse_time_step(PARAISO_FUNCTION(paraiso_get_clock)(solver_.get()).next_time_step);
    check(status);
  }

  void check(paraiso_status status) const {
    if (status == PARAISO_OK) return;
    const char* message = PARAISO_FUNCTION(paraiso_message)();
    if (is_the_machines(status)) throw EnvironmentError(message);
    throw InputError(message);
  }

  void* library_;
  std::unique_ptr<paraiso_solver, void (*)(paraiso_solver*)> solver_{nullptr, nullptr};
};

}  // namespace

void load_externs(const std::filesystem::path& library, const vvm::Program& program, vvm::Problem& problem,
                  Communicator& comm) {
  const auto* table = static_cast<double (*const*)(const double*)>(
      dlsym(open_library(library, comm), backends::kExternTable));
  problem.externs.assign(table, table + program.externs.size());
}

std::unique_ptr<Solver> load_solver(const std::filesystem::path& library, const vvm::Program& program,
                                    const vvm::Problem& problem, const vvm::Plan& plan, int threads,
                                    Communicator& comm) {
  return std::make_unique<CompiledSolver>(library, program, problem, plan, threads, comm);
}

}  // namespace paraiso::runner
