#include "runtime/gpu/storage.hpp"

#include <utility>

#include "runtime/plan/tasks.hpp"

namespace paraiso::device {
namespace {

constexpr Index kRowAlignment = 32;

Index deepest_ghosts(const Decomposition& grid, int axis) {
  Index depth = 0;
  const auto deepen = [&](const RoutineInfo& routine, int /*loops*/) {
    for (const Task& task : routine.tasks) {
      const MarchInfo* fused = task.kernel == nullptr ? nullptr : task.kernel->march->fused;
      if (fused != nullptr && leaves_no_rim(*fused, grid)) depth = std::max<Index>(depth, fused->rim[axis]);
    }
  };
  for (const RoutineInfo& routine : grid.description().routines) for_each_routine(routine, deepen);
  return depth;
}

Placing placing_for(const Decomposition& grid, int axis) {
  const Margins& margins = grid.description().margins;
  const Index guard = std::max<Index>({-margins.low[axis], margins.high[axis], deepest_ghosts(grid, axis)});
  const runtime::Interval all{-guard, grid.subdomain().split().cells[axis] + guard};
  runtime::Intervals runs;
  for (const runtime::Interval& held : grid.held()[axis])
    add(runs, runtime::Interval{held.begin - guard, held.end + guard}.within(all));
  if (runs.size() == 2) return {runs[1].begin, all.size(), all.size() - (runs[1].begin - runs[0].end)};
  return {runs.front().begin, all.size(), runs.back().end - runs.front().begin};
}

}  // namespace

Storage::Storage(const Decomposition& grid, cudaStream_t stream)
    : ArrayList(grid.description()), description_(grid.description()) {
  for (int axis = 0; axis < 3; ++axis) placings_[axis] = placing_for(grid, axis);
  const Index own = placings_[0].place(grid.subdomain().own(0).begin);
  lead_ = runtime::round_up(own, kRowAlignment) - own;
  pitch_ = runtime::round_up(lead_ + placings_[0].count, kRowAlignment) + grid.settings().pad;
  require_device_memory(allocation_bytes(Pool::Real) * positions(Pool::Real) / description_.interleaved[0] +
                        allocation_bytes(Pool::Int) * positions(Pool::Int) / description_.interleaved[1]);
  for (int pool = 0; pool < 2; ++pool) {
    const Index sharers = description_.interleaved[pool];
    strides_[pool] = {description_.layout == runtime::Layout::Aos ? sharers : 1, sharers * pitch_,
                      sharers * pitch_ * placings_[1].count};
  }
  for (const runtime::ArrayInfo& info : description_.arrays) {
    allocate(static_cast<int>(origins.size()));
    if (info.position < 0 || std::ssize(origins) > description_.components.size()) continue;
    const int pool = static_cast<int>(info.pool);
    check(cudaMemsetAsync(allocations_[pool][info.position / description_.interleaved[pool]].get(), 0,
                          static_cast<std::size_t>(allocation_bytes(info.pool)), stream));
  }
}

/// A double, so that nothing overflows before a refusal.
double Storage::allocation_bytes(Pool pool) const {
  return static_cast<double>(description_.entry_bytes(pool) *
                             description_.interleaved[static_cast<int>(pool)] * pitch_) *
         static_cast<double>(placings_[1].count) * static_cast<double>(placings_[2].count);
}

void Storage::allocate(int array) {
  const Pool pool = this->pool(array);
  const int position = this->position(array);
  char* origin = nullptr;
  if (position >= 0) {
    const int sharers = description_.interleaved[static_cast<int>(pool)];
    std::vector<DeviceMemory>& allocations = allocations_[static_cast<int>(pool)];
    allocations.resize(std::max<std::size_t>(allocations.size(), position / sharers + 1));
    DeviceMemory& allocation = allocations[position / sharers];
    if (!allocation) {
      require_device_memory(allocation_bytes(pool));
      allocation = device_memory(static_cast<Index>(allocation_bytes(pool)));
    }
    const Index lane = description_.layout == runtime::Layout::Aos ? 1 : pitch_;
    origin = allocation.get() +
             (position % sharers * lane + lead_ * strides(pool)[0]) * description_.entry_bytes(pool);
  }
  origins.push_back(origin);
}

Index Storage::offset(Pool pool, const Index* entry) const {
  Index sum = 0;
  for (int axis = 0; axis < 3; ++axis) sum += placings_[axis].place(entry[axis]) * strides(pool)[axis];
  return sum;
}

View Storage::view(int array, const Index* entry) const {
  const std::array<Index, 3>& steps = strides(pool(array));
  const Index shift =
      offset(pool(array), entry) - entry[0] * steps[0] - entry[1] * steps[1] - entry[2] * steps[2];
  return {origins[array] + shift * description_.entry_bytes(pool(array)), steps[1], steps[2]};
}

Transfer packing_of(const char* first, const std::array<Index, 3>& strides, Index entry_bytes,
                    const Region& box, char* buffer) {
  Transfer job{.from = first, .to = buffer, .entry_bytes = entry_bytes};
  for (int axis = 0; axis < 3; ++axis) {
    job.extents[axis] = box.end[axis] - box.begin[axis];
    job.from_strides[axis] = strides[axis] * entry_bytes;
    job.to_strides[axis] = axis == 0 ? entry_bytes : job.to_strides[axis - 1] * job.extents[axis - 1];
  }
  return job;
}

Transfer reversed(Transfer job) {
  job.to = const_cast<char*>(std::exchange(job.from, job.to));
  std::swap(job.from_strides, job.to_strides);
  return job;
}

Transfer Storage::packing(int array, const Region& box, char* buffer) const {
  return packing_of(origins[array] + offset(pool(array), box.begin) * entry_bytes(array),
                    strides(pool(array)), entry_bytes(array), box, buffer);
}

Transfer Storage::copying(int from, const Index* source, int to, const Region& box) const {
  Transfer job =
      unpacking(to, box, origins[from] + offset(pool(from), source) * description_.entry_bytes(pool(from)));
  std::copy_n(job.to_strides, 3, job.from_strides);
  return job;
}

std::vector<int> Storage::spares_for(const List<int>& arrays) {
  std::vector<int> chosen;
  std::array<std::size_t, 2> used{};
  for (const int array : arrays) {
    const int kind = static_cast<int>(pool(array));
    if (used[kind] == spares_[kind].size()) {
      allocate(spares_[kind].emplace_back(add_spare(pool(array))));
    }
    chosen.push_back(spares_[kind][used[kind]++]);
  }
  return chosen;
}

}  // namespace paraiso::device
