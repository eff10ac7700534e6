// Chooses the whole array in which each version lives.
#include <algorithm>
#include <climits>

#include "runtime/plan/tiles/dataflow.hpp"

namespace paraiso::runtime {
namespace {

int take_array(ArrayList& arrays, std::vector<char>& taken, Pool pool) {
  for (int array = 0; array < arrays.size(); ++array) {
    if (taken[array] != 0 || arrays.pool(array) != pool || arrays.position(array) < 0) continue;
    taken[array] = 1;
    return array;
  }
  taken.push_back(1);
  return arrays.add_spare(pool);
}

/// An array that nothing reads gets back the memory that it had, once the routine has done `later` too. So
/// memory that has never been used stays unused.
void rename_to_homes(Dataflow& flow, const List<int>& later, ArrayList& arrays) {
  flow.renaming.assign(arrays.size(), kNone);
  std::vector<char> taken(arrays.size());
  for (int array = 0; array < std::ssize(flow.ends); ++array) {
    if (flow.ends[array] != kNone) taken[flow.renaming[array] = flow.versions[flow.ends[array]].home] = 1;
  }
  for (int array = 0; array < later.size(); ++array) {
    if (flow.renaming[later[array]] == kNone && taken[array] == 0)
      taken[flow.renaming[later[array]] = array] = 1;
  }
  for (int array = 0; array < arrays.size(); ++array) {
    if (flow.renaming[array] == kNone) flow.renaming[array] = take_array(arrays, taken, arrays.pool(array));
  }
}

/// A kernel writes whole arrays if nothing in the pass reads its results but its own row fills.
void choose_direct_kernels(Dataflow& flow, bool tiles_span_rows) {
  std::vector<char> needed_in_slabs(flow.versions.size());
  for (const Op& op : flow.ops) {
    if (op.fill != nullptr && op.fill->follows_rows && tiles_span_rows) continue;
    for (const Input& each : op.inputs) needed_in_slabs[each.version] = 1;
  }
  for (Op& op : flow.ops) {
    op.direct = op.kernel != nullptr &&
                std::ranges::none_of(op.outputs, [&](int version) { return needed_in_slabs[version] != 0; });
  }
}

/// For each version, the last op that touches it, or INT_MAX if it outlives the pass.
std::vector<int> last_uses(const Dataflow& flow) {
  std::vector<int> last(flow.versions.size(), kNone);
  for (int index = 0; index < std::ssize(flow.ops); ++index) {
    for (const Input& input : flow.ops[index].inputs) last[input.version] = index;
    for (const int version : flow.ops[index].outputs) last[version] = index;
  }
  for (const int version : flow.ends) {
    if (version != kNone) last[version] = INT_MAX;
  }
  return last;
}

Replacement replacement_for(const Op& op, int output, Index row_length) {
  if (op.kernel == nullptr) return {0, {}};
  const KernelInfo& kernel = *op.kernel;
  const Replacement& allowed = kernel.replacements[output];
  // A kernel that takes a row in parts would read what its earlier parts have overwritten.
  const bool takes_parts = kernel.width > 0 && row_length + kernel.extra[0] > kernel.width;
  return allowed.read >= 0 && takes_parts && kernel.reads[allowed.read].footprint != Margins{}
             ? Replacement{kNone, {}}
             : allowed;
}

}  // namespace

void give_fresh_homes(Dataflow& flow, bool tiles_span_rows, ArrayList& arrays) {
  choose_direct_kernels(flow, tiles_span_rows);
  const auto kernels = std::ranges::count_if(flow.ops, [](const Op& op) { return op.kernel != nullptr; });
  if (const Op& op = flow.ops[0]; kernels == 1 && op.direct) {
    // The schedule's own choice, which may be in place.
    for (int output = 0; output < op.kernel->writes.size(); ++output)
      flow.versions[op.outputs[output]].home = op.kernel->writes[output];
    return;
  }
  // Tiles read each other's entries, so results cannot replace anything that the pass reads.
  const std::vector<int> last = last_uses(flow);
  std::vector<char> taken;
  for (int array = 0; array < arrays.size(); ++array) taken.push_back(last[array] != kNone ? 1 : 0);
  for (const Op& op : flow.ops) {
    for (const int version : op.direct ? op.outputs : std::vector<int>{})
      flow.versions[version].home = take_array(arrays, taken, flow.versions[version].pool);
  }
  for (int& version : flow.ends) {
    if (version == kNone || flow.versions[version].home != kNone) continue;
    version = flow.add_copy(version);
    flow.ops.back().direct = true;
    flow.versions.back().home = take_array(arrays, taken, flow.versions.back().pool);
  }
  rename_to_homes(flow, {}, arrays);
}

void pass_homes_on(Dataflow& flow, const Decomposition& grid, const RoutineInfo& routine, ArrayList& arrays) {
  const std::vector<int> last = last_uses(flow);
  std::vector<int> tenants(arrays.size());
  for (int array = 0; array < arrays.size(); ++array) tenants[array] = array;
  // The array that was used last is the likeliest to be in the cache.
  const auto vacant_home = [&](int index, Pool pool) {
    int best = kNone;
    for (int home = 0; home < arrays.size(); ++home) {
      if (arrays.pool(home) != pool || arrays.position(home) < 0 || last[tenants[home]] >= index) continue;
      if (best == kNone || last[tenants[home]] > last[tenants[best]]) best = home;
    }
    if (best == kNone) tenants.push_back(kNone);
    return best == kNone ? arrays.add_spare(pool) : best;
  };
  for (int index = 0; index < std::ssize(flow.ops); ++index) {
    Op& op = flow.ops[index];
    op.direct = op.kernel != nullptr && (op.kernel->reduces || op.kernel->samples);
    for (int output = 0; output < std::ssize(op.outputs); ++output) {
      Version& version = flow.versions[op.outputs[output]];
      const Replacement allowed = replacement_for(op, output, grid.cells(0));
      const bool replaces = allowed.read >= 0 && last[op.inputs[allowed.read].version] == index;
      version.home =
          replaces ? flow.versions[op.inputs[allowed.read].version].home : vacant_home(index, version.pool);
      version.follows = std::exchange(tenants[version.home], op.outputs[output]);
      for (int axis = 0; axis < 3 && version.follows != kNone; ++axis)
        version.drift[axis] =
            flow.versions[version.follows].drift[axis] + (replaces ? allowed.drift[axis] : 0);
      op.direct = op.direct || last[op.outputs[output]] == INT_MAX;
    }
  }
  rename_to_homes(flow, routine.renaming, arrays);
}

}  // namespace paraiso::runtime
