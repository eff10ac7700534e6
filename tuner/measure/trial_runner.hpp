// One plan put to the test: compiled, checked and timed.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "toolchain/compiler.hpp"
#include "tuner/workload.hpp"

namespace paraiso::tuner {

enum class Verdict : std::uint8_t {
  Correct,
  Wrong,      ///< Its bits differ from the reference's, which is a bug in Paraiso.
  Failed,     ///< It did not compile, crashed, hung or lacked memory.
  OutOfTime,  ///< The budget ended first.
};

/// Where the first rank's time goes, numbered as in the C interface.
struct Profile {
  std::vector<double> parts;  ///< In seconds.
  std::vector<double> loops;  ///< As shares.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, parts, loops)

struct Measurement {
  Verdict verdict = Verdict::Failed;
  double cell_updates_per_second = 0;
  std::string fault;
  Profile profile;
};

/// A correct plan gives the interpreter's bits on a small odd grid, and the first plan's on the real one.
[[nodiscard]] Measurement judge(bool agrees_on_small_grid, bool agrees_with_first);

class TrialRunner {
 public:
  TrialRunner() = default;
  TrialRunner(const TrialRunner&) = delete;
  virtual ~TrialRunner() = default;

  /// Times a short batch of steps. A failure of the first plan is not the plan's fault, so it is thrown.
  [[nodiscard]] virtual Measurement measure(const vvm::Plan& plan, base::Deadline deadline) = 0;
  /// Lets the next plan take this one's memory at once. Fresh memory can take seconds to touch.
  virtual void retire(const vvm::Plan& plan) = 0;
  /// False if the recipe fails on the small grid, so that comparing there proves little.
  [[nodiscard]] virtual bool small_grid_is_finite() const = 0;
};

// A child process says what it has found in lines of JSON, among any other output.
void report(const nlohmann::json& news);
[[nodiscard]] std::optional<nlohmann::json> next_report(base::Process& process, base::Deadline deadline,
                                                        std::string* other_lines = nullptr);
/// The seconds after which a trial has hung, or is hopeless, if the first took so long to start.
[[nodiscard]] double patience_after(double first_seconds);

/// The bytes of the machine's memory, or of its GPU's.
[[nodiscard]] double memory_for_solvers(const Workload& workload);
/// A generous guess at what one rank's solver takes of that.
[[nodiscard]] double solver_bytes(const Workload& workload, const vvm::Plan& plan);

}  // namespace paraiso::tuner
