// A program's state on one grid, whether compiled code or the interpreter advances it.
#pragma once

#include <cmath>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/errors.hpp"
#include "runner/ranks/communicator.hpp"
#include "runtime/plan/traces.hpp"
#include "vvm/graph/program.hpp"
#include "vvm/plan.hpp"

namespace paraiso::runner {

/// The entries from `begin` up to, but not including, `end`.
struct Region {
  vvm::Extents begin{};
  vvm::Extents end{};

  [[nodiscard]] std::int64_t size() const {
    return (end[0] - begin[0]) * (end[1] - begin[1]) * (end[2] - begin[2]);
  }

  [[nodiscard]] Region within(const Region& other) const {
    Region common;
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
      common.begin[axis] = std::clamp(begin[axis], other.begin[axis], other.end[axis]);
      common.end[axis] = std::clamp(end[axis], common.begin[axis], other.end[axis]);
    }
    return common;
  }
  /// Of an entry, with x fastest.
  [[nodiscard]] std::int64_t position(const vvm::Extents& entry) const {
    return entry[0] - begin[0] +
           (end[0] - begin[0]) * (entry[1] - begin[1] + (end[1] - begin[1]) * (entry[2] - begin[2]));
  }

  /// Covers it in order, x fastest, with parts of one plane that are small enough to copy at once.
  [[nodiscard]] std::vector<Region> portions() const;

  /// Calls `visit(entry)` with x fastest.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t k = begin[2]; k < end[2]; ++k) {
      for (std::int64_t j = begin[1]; j < end[1]; ++j) {
        for (std::int64_t i = begin[0]; i < end[0]; ++i) visit(vvm::Extents{i, j, k});
      }
    }
  }
};

struct Moment {
  double time = 0;
  std::int64_t step_count = 0;
  double last_time_step = 0;
};

/// A false `assert`, or a loop that took too many passes. It leaves the fields spoilt.
struct SiteError : RunError {
  SiteError(const std::string& text, const vvm::Failure& what) : RunError(text), failure(what) {}

  vvm::Failure failure;
};

using PortionWork = std::function<void(const Region& portion, const std::vector<vvm::Scalar>& values)>;

/// The program and the problem must outlive it. Its fields start as zero. All ranks of its communicator make
/// the same calls, but for `get` and `set`.
class Solver {
 public:
  Solver(const vvm::Program& program, const vvm::Problem& problem, std::int64_t time_block = 1,
         const vvm::Extents& split = {1, 1, 1}, Communicator& comm = solo())
      : program_(program), problem_(problem), time_block_(time_block), split_(split), comm_(comm) {}
  virtual ~Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Any block but the step. This and `step` may throw SiteError.
  virtual std::vector<vvm::Scalar> run_block(vvm::BlockId block) = 0;
  /// Takes `steps` steps, or fewer if the time reaches `until` or `pause`. No step is shortened for `pause`.
  /// Throws RunError at a bad time step.
  virtual void step(std::int64_t steps, double until, double pause = HUGE_VAL) = 0;
  [[nodiscard]] virtual Moment now() const = 0;
  virtual void set_clock(const Moment& moment) = 0;

  /// The entries that this rank holds.
  [[nodiscard]] virtual Region own(int component) const { return {{}, entries(component)}; }
  /// Of those. Values come and go with x fastest. If any rank sets some, all must.
  [[nodiscard]] virtual std::vector<vvm::Scalar> get(int component, const Region& region) const = 0;
  virtual void set(int component, const Region& region, std::span<const vvm::Scalar> values) = 0;
  /// Gives every rank all points, which can then be got and set until the next step or block.
  virtual void gather_points() const {}
  /// From now on, each run of the probes' block adds a row, and so does each step if the program says so.
  virtual void keep_traces() = 0;
  /// Every rank gets all the rows since it last asked.
  [[nodiscard]] virtual std::vector<runtime::TraceRow> take_traces() = 0;

  /// Calls `work` for each part, on the solver's threads. Of the solver, `work` may only get entries.
  virtual void share(std::int64_t parts, const std::function<void(std::int64_t)>& work) const {
    for (std::int64_t part = 0; part < parts; ++part) work(part);
  }
  /// Whether its own entries are known to be finite without getting them.
  [[nodiscard]] virtual bool is_surely_finite(int /*component*/) const { return false; }
  /// How long the last `step` took by a GPU's own clock, or else 0.
  [[nodiscard]] virtual double device_seconds() const { return 0; }
  /// Takes steps, and adds to `seconds` the time of each part, as the C interface numbers them.
  virtual void step_in_parts(std::int64_t steps, std::vector<double>& /*seconds*/) { step(steps, HUGE_VAL); }

  /// Calls `take_steps`, and gives each row loop's share of that time, as the C interface numbers them.
  virtual std::vector<double> time_loops(const std::function<void()>& take_steps) {
    take_steps();
    return {};
  }

  [[nodiscard]] const vvm::Program& program() const { return program_; }
  [[nodiscard]] const vvm::Problem& problem() const { return problem_; }
  /// Any number of steps may be asked for, but multiples of this are the fastest.
  [[nodiscard]] std::int64_t time_block() const { return time_block_; }
  [[nodiscard]] vvm::Extents entries(int component) const;
  [[nodiscard]] Communicator& comm() const { return comm_; }
  /// The ranks along each axis.
  [[nodiscard]] const vvm::Extents& split() const { return split_; }
  /// Shares out `work` on portions of the rank's own entries of a component that lie within `region`.
  void share_portions(int component, const Region& region, const PortionWork& work) const;
  /// The ranks meet before a block or a step, in case one has failed. In `work`, none may fail alone.
  void without_meetings(const std::function<void()>& work);
  /// Calls `read` while the entries on walls are as their rules give them.
  void while_settled(const std::function<void()>& read);

 protected:
  void meet() const;
  [[noreturn]] static void refuse_time_step(double time_step);
  [[noreturn]] void report(const vvm::Failure& failure, vvm::BlockId block) const;

 private:
  const vvm::Program& program_;
  const vvm::Problem& problem_;
  std::int64_t time_block_;
  vvm::Extents split_;
  Communicator& comm_;
  bool meets_ = true;
};

[[nodiscard]] std::unique_ptr<Solver> make_reference_solver(const vvm::Program& program,
                                                            const vvm::Problem& problem);

/// Gives the problem its `externs`, from the leader's library of backends::emit_extern_table.
void load_externs(const std::filesystem::path& library, const vvm::Program& program, vvm::Problem& problem,
                  Communicator& comm = solo());

/// `library` was built from this program and plan. It is driven through its C interface alone. Only the
/// communicator's leader needs the file.
[[nodiscard]] std::unique_ptr<Solver> load_solver(const std::filesystem::path& library,
                                                  const vvm::Program& program, const vvm::Problem& problem,
                                                  const vvm::Plan& plan, int threads,
                                                  Communicator& comm = solo());

}  // namespace paraiso::runner
