#include "runtime/plan/run_plan.hpp"

#include <utility>

namespace paraiso::runtime {
namespace {

template <class T>
void rename_forward(std::vector<T>& by_array, const std::vector<int>& renaming) {
  const std::vector<T> before = by_array;
  for (std::size_t array = 0; array < renaming.size(); ++array) by_array[array] = before[renaming[array]];
}

/// Cuts one run of the routine into moves, as yet without exchanges.
class MoveCutter {
 public:
  MoveCutter(const Outline& outline, const Choices& choices)
      : jobs_(outline.jobs), choices_(choices), fuses_(outline.fuses) {}

  [[nodiscard]] std::vector<Move> cut() const {
    std::vector<Move> moves;
    for (int first = 0, step = 0; first < size();) {
      const Job& job = jobs_[first];
      Move move{.first = first, .last = first, .step = step};
      if (job.kind == Job::Kind::Kernel) {
        move.kind = Move::Kind::Pass;
        move.last = end_of_pass(first);
        step = std::max(choices_.steps - 1, 0);
      } else if (job.kind == Job::Kind::Loop) {
        move.kind = Move::Kind::Loop;
      } else if (job.kind != Job::Kind::Uniforms) {
        move.kind = Move::Kind::Borders;
        while (job.kind == Job::Kind::Fill && is_fill(move.last + 1) && jobs_[move.last + 1].axis == job.axis)
          ++move.last;
      }
      first = move.last + 1;
      if (move.kind != Move::Kind::Uniforms || choices_.steps == 0) moves.push_back(move);
    }
    return moves;
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(jobs_.size()); }
  [[nodiscard]] bool is_fill(int job) const { return job < size() && jobs_[job].kind == Job::Kind::Fill; }

  [[nodiscard]] int end_of_pass(int first) const {
    int stages_left = choices_.steps > 0 ? size() + 1 : fuses_ ? choices_.stages : 1;
    const bool fuses = stages_left > 1;
    int last = first;
    for (int job = first; job < size() && stages_left > 0; ++job) {
      if (jobs_[job].kind != Job::Kind::Kernel) continue;
      last = job;
      if (jobs_[job].ends_stage) --stages_left;
      if (!fuses || jobs_[job].reduces) break;
    }
    while (choices_.whole_rows && is_fill(last + 1) && jobs_[last + 1].follows_rows) ++last;
    return last;
  }

  const std::vector<Job>& jobs_;
  const Choices& choices_;
  bool fuses_;
};

class RunPlanner {
 public:
  RunPlanner(const Outline& outline, const Choices& choices) : outline_(outline), choices_(choices) {}

  RunPlan plan() {
    const std::vector<Move> moves = MoveCutter(outline_, choices_).cut();
    if (choices_.split == Axes{}) return {{moves}};
    place_exchanges(moves);
    for (std::vector<Move>& turn : run_plan_.turns) offer_halos(turn);
    needs_.resize(outline_.arrays);
    for (auto turn = run_plan_.turns.rbegin(); turn != run_plan_.turns.rend(); ++turn) {
      rename_back();
      std::for_each(turn->rbegin(), turn->rend(), [&](Move& move) { work_back(move); });
      std::erase_if(*turn,
                    [](const Move& move) { return move.kind == Move::Kind::Exchange && move.halos.empty(); });
      if (choices_.overlap) mark_overlaps(*turn);
    }
    for (int axis = 0; axis < 3; ++axis)
      run_plan_.least_part[axis] =
          std::max({run_plan_.least_part[axis], -run_plan_.depth.low[axis], run_plan_.depth.high[axis], 1});
    return std::move(run_plan_);
  }

 private:
  /// A move's jobs in order. Null stands for the renaming between two steps.
  [[nodiscard]] std::vector<const Job*> jobs_of(const Move& move) const {
    std::vector<const Job*> jobs;
    if (move.kind == Move::Kind::Exchange) return jobs;
    const std::vector<Job>& all = move.kind == Move::Kind::Refill ? outline_.refills : outline_.jobs;
    const int steps = move.kind == Move::Kind::Pass ? std::max(choices_.steps, 1) : 1;
    for (int step = 0; step < steps; ++step) {
      if (step > 0) jobs.push_back(nullptr);
      const int last = step + 1 == steps ? move.last : static_cast<int>(all.size()) - 1;
      for (int job = step == 0 ? move.first : 0; job <= last; ++job) jobs.push_back(&all[job]);
    }
    return jobs;
  }

  [[nodiscard]] int count_jobs(const Move& move, bool (*test)(const Job&)) const {
    const std::vector<const Job*> jobs = jobs_of(move);
    return static_cast<int>(std::count_if(jobs.begin(), jobs.end(),
                                          [&](const Job* job) { return job != nullptr && test(*job); }));
  }

  /// Each exchange serves as many passes as `halo` allows. The cycle ends where one would open a run.
  void place_exchanges(const std::vector<Move>& moves) {
    int served = 0;
    while (static_cast<int>(run_plan_.turns.size()) < choices_.halo) {
      std::vector<Move> turn;
      std::size_t gap = 0;  // after the last pass or loop
      bool starts_stage = true;
      if (choices_.split[0] && !outline_.refills.empty())
        turn.push_back({.kind = Move::Kind::Refill, .last = static_cast<int>(outline_.refills.size()) - 1});
      for (const Move& move : moves) {
        const int stages = count_jobs(move, [](const Job& job) { return job.ends_stage; });
        if (move.kind == Move::Kind::Pass && starts_stage && served > 0 &&
            served + std::max(stages, 1) > choices_.halo) {
          if (gap == 0) return;
          turn.insert(turn.begin() + gap, {.kind = Move::Kind::Exchange});
          served = 0;
        }
        turn.push_back(move);
        served += stages;
        if (move.kind == Move::Kind::Loop) {
          turn.push_back({.kind = Move::Kind::Exchange});
          served = 0;
        }
        if (move.kind == Move::Kind::Pass) starts_stage = stages > 0;
        if (move.kind == Move::Kind::Pass || move.kind == Move::Kind::Loop) gap = turn.size();
      }
      if (run_plan_.turns.empty()) turn.insert(turn.begin(), {.kind = Move::Kind::Exchange});
      run_plan_.turns.push_back(std::move(turn));
    }
  }

  /// Lists at each exchange the arrays that it could serve. One that has been wrapped along a split axis
  /// holds ghosts that its owner could not work out alone, so it must have been served before.
  void offer_halos(std::vector<Move>& turn) const {
    struct Contents {
      Margins beyond;
      bool is_wrapped;
    };
    // The ghosts along x may be carried from step to step, and whole rows are the quickest to copy.
    Margins rows{};
    if (!choices_.split[0]) rows = {{choices_.margins.low[0]}, {choices_.margins.high[0]}};
    std::vector<Contents> contents(outline_.arrays, {outline_.extra, false});
    for (Move& move : turn) {
      for (int array = 0; move.kind == Move::Kind::Exchange && array < outline_.arrays; ++array) {
        if (!contents[array].is_wrapped)
          move.halos.push_back({array, {}, joined(contents[array].beyond, rows)});
      }
      for (const Job* job : jobs_of(move)) {
        if (job == nullptr) rename_forward(contents, outline_.renaming);
        for (const int array : job == nullptr ? std::vector<int>{} : job->writes) {
          const bool keeps = job->kind == Job::Kind::Fill || job->kind == Job::Kind::Copy;
          const Contents before = keeps ? contents[job->reads[0].array] : Contents{};
          contents[array] = {joined(before.beyond, job->box),
                             before.is_wrapped || (job->bound == Bound::Wrap && choices_.split[job->axis])};
        }
      }
    }
  }

  void rename_back() {
    const std::vector<Reach> after = needs_;
    for (std::size_t array = 0; array < outline_.renaming.size(); ++array)
      needs_[outline_.renaming[array]] = after[array];
  }

  /// The hull of what is needed afterwards of the arrays that the jobs change.
  [[nodiscard]] Margins region_of(const std::vector<const Job*>& jobs) const {
    std::vector<char> changed(outline_.arrays);
    for (const Job* job : jobs) {
      if (job == nullptr) rename_forward(changed, outline_.renaming);
      for (const int array : job == nullptr ? std::vector<int>{} : job->writes) changed[array] = 1;
    }
    Margins region{};
    for (int array = 0; array < outline_.arrays; ++array) {
      if (changed[array] != 0) region = joined(region, needs_[array].hull());
    }
    return region;
  }

  void work_back(const Job& job, const Margins& alignment, Move& move) {
    Reach where;
    for (const int array : job.writes) where.add(std::exchange(needs_[array], {}));
    const bool aligns = outline_.may_fail && job.kind == Job::Kind::Kernel;
    if (outline_.may_fail)
      where = Reach(added(joined(where.hull(), move.region), aligns ? alignment : Margins{}));
    Margins widest{};
    for (const Job::Read& read : job.reads) {
      const Reach reach = (outline_.may_fail ? Reach(read.reach.hull()) : read.reach).along(choices_.split);
      needs_[read.array].add(where.widened(reach));
      widest = joined(widest, reach.hull());
    }
    move.reach = added(added(move.reach, widest), aligns ? alignment : Margins{});
    if (job.kind == Job::Kind::Fill && job.bound != Bound::Wrap)
      run_plan_.least_part[job.axis] = std::max(run_plan_.least_part[job.axis], job.depth);
  }

  void work_back(Move& move) {
    for (Halo& halo : move.halos) {
      halo.reach = std::exchange(needs_[halo.array], {});
      run_plan_.depth = joined(run_plan_.depth, halo.reach.hull());
    }
    std::erase_if(move.halos, [](const Halo& halo) { return halo.reach.boxes().empty(); });
    const std::vector<const Job*> jobs = jobs_of(move);
    move.region = region_of(jobs);
    run_plan_.depth = joined(run_plan_.depth, move.region);
    const bool is_fused = count_jobs(move, [](const Job& job) { return job.kind == Job::Kind::Kernel; }) > 1;
    const Margins alignment = {{is_fused && choices_.split[0] ? 1 - kWidestVector : 0}, {}};
    for (auto job = jobs.rbegin(); job != jobs.rend(); ++job)
      *job == nullptr ? rename_back() : work_back(**job, alignment, move);
    move.reach = joined(move.reach, choices_.margins);
  }

  /// The fills between the two are done on the rank's own entries first, and on the halos later. That order
  /// must not matter, which it could if a wrap came before something that changes the entries that it reads.
  void mark_overlaps(std::vector<Move>& turn) const {
    Move* exchange = nullptr;
    bool has_wrapped = false;
    for (Move& move : turn) {
      if (move.kind == Move::Kind::Exchange) has_wrapped = false;
      if (move.kind == Move::Kind::Pass && exchange != nullptr) exchange->overlaps = move.overlaps = true;
      if (move.kind == Move::Kind::Exchange || move.kind == Move::Kind::Pass || move.kind == Move::Kind::Loop)
        exchange = move.kind == Move::Kind::Exchange ? &move : nullptr;
      for (const Job* job : exchange == nullptr ? std::vector<const Job*>{} : jobs_of(move)) {
        if (has_wrapped && (job->kind == Job::Kind::Copy || job->bound == Bound::Wall)) exchange = nullptr;
        has_wrapped = has_wrapped || (job->bound == Bound::Wrap && choices_.split[job->axis]);
      }
    }
  }

  const Outline& outline_;
  const Choices& choices_;
  std::vector<Reach> needs_;  ///< By array, at the point that the walk back has reached.
  RunPlan run_plan_;
};

}  // namespace

RunPlan plan_runs(const Outline& outline, const Choices& choices) {
  return RunPlanner(outline, choices).plan();
}

}  // namespace paraiso::runtime
