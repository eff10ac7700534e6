// Turns a stretch of tasks, which overwrite and rename arrays, into ops on versions that are made once.
#include <algorithm>

#include "runtime/plan/tiles/pass_plan.hpp"

namespace paraiso::runtime {
namespace {

class Tracer {
 public:
  Tracer(const Description& description, const Stretch& stretch, ArrayList& arrays)
      : description_(description), stretch_(stretch), arrays_(arrays) {
    for (int array = 0; array < arrays.size(); ++array) {
      held_.push_back(add_version({arrays.pool(array), array, kNone, description.margins}));
      histories_.back().frozen = true;
    }
  }

  Dataflow run(bool tiles_span_rows) {
    const List<Task>& tasks = stretch_.routine->tasks;
    for (int position = 0; position < stretch_.first && stretch_.steps > 1; ++position) {
      if (const FillInfo* fill = tasks[position].fill) note_fill(held_[fill->arrays[0]], *fill);
    }
    for (const auto& [task, step] : stretch_.items()) task == nullptr ? end_step() : add_task(*task, step);
    choose_direct_kernels(tiles_span_rows);
    give_homes();
    return std::move(flow_);
  }

 private:
  struct History {
    bool frozen = false;  ///< Others may still read it as it is, so a fill must work on a copy.
    bool read_by_rule = false;
    bool read = false;
    std::vector<const FillInfo*> fills;
  };

  int add_version(const Version& version) {
    flow_.versions.push_back(version);
    histories_.emplace_back();
    return static_cast<int>(flow_.versions.size()) - 1;
  }
  [[nodiscard]] int next_op() const { return static_cast<int>(flow_.ops.size()); }

  Input input(int version) {
    histories_[version].read = true;
    return {version, flow_.versions[version].last_op};
  }

  int add_copy(int source) {
    histories_[source].frozen = true;
    const Version from = flow_.versions[source];
    const int copy = add_version({from.pool, kNone, next_op(), from.valid});
    flow_.ops.push_back({.inputs = {input(source)}, .outputs = {copy}, .box = from.valid});
    return copy;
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

  /// A kernel writes whole arrays if nothing in the pass reads its results but its own row fills.
  void choose_direct_kernels(bool tiles_span_rows) {
    std::vector<char> needed_in_slabs(flow_.versions.size());
    for (const Op& op : flow_.ops) {
      if (op.fill != nullptr && op.fill->follows_rows && tiles_span_rows) continue;
      for (const Input& each : op.inputs) needed_in_slabs[each.version] = 1;
    }
    for (Op& op : flow_.ops) {
      op.direct =
          op.kernel != nullptr && std::none_of(op.outputs.begin(), op.outputs.end(),
                                               [&](int version) { return needed_in_slabs[version] != 0; });
    }
  }

  int take_array(std::vector<char>& taken, Pool pool) {
    for (int array = 0; array < arrays_.size(); ++array) {
      if (taken[array] != 0 || arrays_.pool(array) != pool || arrays_.position(array) < 0) continue;
      taken[array] = 1;
      return array;
    }
    taken.push_back(1);
    return arrays_.add_spare(pool);
  }

  void give_homes() {
    const auto kernels =
        std::count_if(flow_.ops.begin(), flow_.ops.end(), [](const Op& op) { return op.kernel != nullptr; });
    if (kernels == 1 && flow_.ops[0].direct) {
      // The schedule's own choice, which may be in place.
      const Op& op = flow_.ops[0];
      for (int output = 0; output < op.kernel->writes.size(); ++output)
        flow_.versions[op.outputs[output]].home = op.kernel->writes[output];
      return;
    }
    // Tiles read each other's entries, so results cannot replace anything that the pass reads.
    const int named = static_cast<int>(held_.size());
    std::vector<char> taken(named);
    std::vector<int> live;
    for (int array = 0; array < named; ++array) {
      if (histories_[array].read) taken[array] = 1;
      if (!is_live_after(description_, stretch_, array)) continue;
      live.push_back(array);
      if (held_[array] < named) taken[held_[array]] = 1;
    }
    for (const Op& op : flow_.ops) {
      for (const int version : op.direct ? op.outputs : std::vector<int>{}) {
        flow_.versions[version].home = take_array(taken, flow_.versions[version].pool);
      }
    }
    for (const int array : live) {
      if (flow_.versions[held_[array]].home != kNone) continue;
      held_[array] = add_copy(held_[array]);
      flow_.ops.back().direct = true;
      flow_.versions.back().home = take_array(taken, flow_.versions.back().pool);
    }
    rename(live);
  }

  void rename(const std::vector<int>& live) {
    flow_.renaming.assign(arrays_.size(), kNone);
    std::vector<char> taken(arrays_.size());
    for (const int array : live) taken[flow_.renaming[array] = flow_.versions[held_[array]].home] = 1;
    for (int array = 0; array < arrays_.size(); ++array) {
      if (flow_.renaming[array] == kNone) flow_.renaming[array] = take_array(taken, arrays_.pool(array));
    }
  }

  const Description& description_;
  const Stretch& stretch_;
  ArrayList& arrays_;
  Dataflow flow_;
  std::vector<History> histories_;  ///< By version.
  std::vector<int> held_;           ///< For each array, the version that it holds by now.
};

}  // namespace

Dataflow trace(const Description& description, const Stretch& stretch, bool tiles_span_rows,
               ArrayList& arrays) {
  return Tracer(description, stretch, arrays).run(tiles_span_rows);
}

}  // namespace paraiso::runtime
