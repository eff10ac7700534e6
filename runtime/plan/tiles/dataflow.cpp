// Turns a stretch of tasks, which overwrite and rename arrays, into ops on versions that are made once.
#include "runtime/plan/tiles/dataflow.hpp"

#include <algorithm>

namespace paraiso::runtime {
namespace {

class Tracer {
 public:
  Tracer(const Description& description, const Stretch& stretch, const ArrayList& arrays)
      : description_(description), stretch_(stretch), arrays_(arrays) {
    for (int array = 0; array < arrays.size(); ++array) {
      held_.push_back(add_version({arrays.pool(array), array, kNone, description.margins}));
      histories_.back().frozen = true;
    }
  }

  Dataflow run() {
    const List<Task>& tasks = stretch_.routine->tasks;
    for (int position = 0; position < stretch_.first && stretch_.steps > 1; ++position) {
      if (const FillInfo* fill = tasks[position].fill) note_fill(held_[fill->arrays[0]], *fill);
    }
    for (const auto& [task, step] : stretch_.items()) task == nullptr ? end_step() : add_task(*task, step);
    for (int array = 0; array < arrays_.size(); ++array)
      flow_.ends.push_back(is_live_after(description_, stretch_, array) ? held_[array] : kNone);
    return std::move(flow_);
  }

 private:
  struct History {
    bool frozen = false;  ///< Others may still read it as it is, so a fill must work on a copy.
    bool read_by_rule = false;
    std::vector<const FillInfo*> fills;
  };

  int add_version(const Version& version) {
    flow_.versions.push_back(version);
    histories_.emplace_back();
    return static_cast<int>(flow_.versions.size()) - 1;
  }
  [[nodiscard]] int next_op() const { return static_cast<int>(flow_.ops.size()); }

  [[nodiscard]] Input input(int version) const { return {version, flow_.versions[version].last_op}; }

  int add_copy(int source) {
    histories_[source].frozen = true;
    histories_.emplace_back();
    return flow_.add_copy(source);
  }

  void add_kernel(const KernelInfo& kernel, int step) {
    Op op{.kernel = &kernel, .step = step, .box = {{}, {kernel.extra[0], kernel.extra[1], kernel.extra[2]}}};
    for (const ArrayRead& read : kernel.reads) {
      op.inputs.push_back(input(held_[read.array]));
      histories_[held_[read.array]].frozen = true;
    }
    for (const int array : kernel.writes) {
      held_[array] = add_version({arrays_.pool(array), kNone, next_op(), op.box});
      op.outputs.push_back(held_[array]);
    }
    flow_.ops.push_back(std::move(op));
  }

  void note_fill(int version, const FillInfo& fill) {
    std::vector<const FillInfo*>& fills = histories_[version].fills;
    std::erase_if(fills, [&](const FillInfo* earlier) {
      return earlier->axis > fill.axis ||
             (earlier->axis == fill.axis && (earlier->bound != Bound::Wall || fill.bound == Bound::Wall));
    });
    fills.push_back(&fill);
  }

  void add_fill(const FillInfo& fill, int step) {
    int& own = held_[fill.arrays[0]];
    const std::vector<const FillInfo*>& done = histories_[own].fills;
    // A wall's rule reads the entry that it changes, so a second time may differ.
    if (fill.timeless && fill.bound != Bound::Wall &&
        std::find(done.begin(), done.end(), &fill) != done.end())
      return;
    if (histories_[own].frozen) own = add_copy(own);
    Op op{.fill = &fill, .step = step, .box = fill.box};
    for (const int array : fill.arrays) {
      op.inputs.push_back(input(held_[array]));
      histories_[held_[array]].read_by_rule |= array != fill.arrays[0];
    }
    note_fill(own, fill);
    flow_.versions[own].last_op = next_op();
    flow_.versions[own].valid = joined(flow_.versions[own].valid, fill.box);
    flow_.ops.push_back(std::move(op));
  }

  void add_task(const Task& task, int step) {
    if (task.kernel != nullptr) {
      add_kernel(*task.kernel, step);
    } else if (task.fill != nullptr) {
      add_fill(*task.fill, step);
    } else {
      held_[task.to] = add_copy(held_[task.from]);
    }
  }

  void end_step() {
    rename_forward(held_, stretch_.routine->renaming);
    for (History& history : histories_) history.frozen |= history.read_by_rule;
  }

  const Description& description_;
  const Stretch& stretch_;
  const ArrayList& arrays_;
  Dataflow flow_;
  std::vector<History> histories_;  ///< By version.
  std::vector<int> held_;           ///< For each array, the version that it holds by now.
};

}  // namespace

int Dataflow::add_copy(int source) {
  const Version from = versions[source];
  const int copy = static_cast<int>(versions.size());
  versions.push_back({from.pool, kNone, static_cast<int>(ops.size()), from.valid});
  ops.push_back({.inputs = {{source, from.last_op}}, .outputs = {copy}, .box = from.valid});
  return copy;
}

Dataflow trace(const Description& description, const Stretch& stretch, const ArrayList& arrays) {
  return Tracer(description, stretch, arrays).run();
}

}  // namespace paraiso::runtime
