#include "runtime/gpu/queue.hpp"

#include <utility>

#include "runtime/math/grid.hpp"

namespace paraiso::device {
namespace {

constexpr int kBlocksPerMultiprocessor = 8;
/// Beyond so many waves of blocks, each takes several tiles. One that reduces has a single wave, so that few
/// blocks add to the totals.
constexpr int kMostWaves = 8;
#ifndef PARAISO_LONGEST_OFFSET
#define PARAISO_LONGEST_OFFSET (1 << 30)
#endif
/// Of one launch of a march, in entries. It leaves room for a halo within 32 bits.
constexpr Index kLongestOffset = PARAISO_LONGEST_OFFSET;

Cell cell_of(const Index* entry) {
  return {static_cast<int>(entry[0]), static_cast<int>(entry[1]), static_cast<int>(entry[2])};
}

/// Cuts it along its slowest axes until each part is within reach of its own corner.
void add_within_reach(const Region& box, const std::array<Index, 3>& strides, Boxes& parts) {
  int axis = 2;
  while (axis > 0 && box.end[axis] - box.begin[axis] == 1) --axis;
  const Index length = box.end[axis] - box.begin[axis];
  if (length == 1 || length * strides[axis] <= kLongestOffset) return parts.push_back(box);
  Region low = box;
  Region high = box;
  low.end[axis] = high.begin[axis] = box.begin[axis] + length / 2;
  add_within_reach(low, strides, parts);
  add_within_reach(high, strides, parts);
}

}  // namespace

Queue::Queue(const Decomposition& grid, const Storage& storage, State& state, Replays& replays)
    : settings_(grid.settings()),
      storage_(storage),
      state_(state),
      replays_(replays),
      multiprocessors_(attribute_of_gpu(cudaDevAttrMultiProcessorCount)),
      launch_{.solver = state.device(), .uniform_stride = grid.uniform_stride()},
      told_(kModule.looks_up_arrays ? grid.description().arrays.size() : 0) {
  Region own{};
  std::array<Index, 3> is_last{};
  for (int axis = 0; axis < 3; ++axis) {
    own.begin[axis] = grid.subdomain().own(axis).begin;
    own.end[axis] = grid.subdomain().own(axis).end;
    is_last[axis] = own.end[axis] == grid.cells(axis) ? 1 : 0;
    for (int pool = 0; pool < 2 && axis < grid.description().axes; ++pool) {
      const Index stride = state.host().strides[pool][axis];
      const Margins& margins = grid.description().margins;
      if (stride * (1 + margins.high[axis] - margins.low[axis]) > INT32_MAX / 2)
        throw runtime::Refusal{PARAISO_BAD_ARGUMENT,
                               "a row or plane is too large for a GPU; make the last axis the longest"};
      launch_.strides[pool][axis] = static_cast<int>(stride);
    }
  }
  launch_.own_begin = cell_of(own.begin);
  launch_.own_end = cell_of(own.end);
  launch_.is_last = cell_of(is_last.data());
}

void Queue::push() {
  std::copy_n(state_.on_host(state_.host().whole_arrays), told_.size(), told_.begin());
  state_.push();
}

void Queue::submit() {
  flush();
  replays_.submit();
}

void Queue::pull() {
  submit();
  state_.pull();
}

unsigned Queue::blocks_for(Index entries) const {
  return std::clamp<Index>(divide_up(entries, kBorderThreads), 1,
                           kBlocksPerMultiprocessor * multiprocessors_);
}

void Queue::tell_of_moved_arrays() {
  const std::array<Index, 3> zero{};
  for (int array = 0; array < std::ssize(told_); ++array) {
    char* origin = storage_.origins[array] == nullptr ? nullptr : storage_.view(array, zero.data()).origin;
    if (std::exchange(told_[array], origin) != origin)
      add_scalar_task({ScalarTask::Kind::MoveArray, array, 0, origin});
  }
}

void Queue::add_scalar_task(const ScalarTask& scalar_task) {
  if (scalar_task.kind == ScalarTask::Kind::Generated) tell_of_moved_arrays();
  const bool only_wraps =
      waves_.empty() || (waves_.size() == 1 && waves_[0].transfers.empty() && waves_[0].rules.empty());
  if (!only_wraps || scalar_tasks_.count == ScalarTasks::kCapacity) flush();
  scalar_tasks_.items[scalar_tasks_.count++] = scalar_task;
}

/// The scalar tasks go with the first batch.
void Queue::launch_wraps(const WrapSet& wraps) {
  std::vector<Wraps> batches = wraps.batches(storage_);
  if (batches.empty() && scalar_tasks_.count > 0) batches.emplace_back();
  for (const Wraps& batch : batches) {
    Index most = 0;
    for (const WrapJob& job : std::span(batch.jobs.items, batch.jobs.count))
      most = std::max(most, Index{job.extents[0]} * job.extents[1] * job.extents[2]);
    const ScalarTasks tasks = std::exchange(scalar_tasks_, {});
    replays_.launch(kModule.run_scalar_tasks_and_wraps, dim3(blocks_for(most), 1 + batch.jobs.count),
                    most > 0 ? kBorderThreads : 1, state_.device(), tasks, batch);
    if (kModule.slices > 0 && tasks.count > 0)
      replays_.launch(kModule.copy_slices, dim3(multiprocessors_, kModule.slices), kBorderThreads,
                      state_.device());
  }
}

void Queue::flush() {
  if (waves_.empty()) launch_wraps({});
  for (const Wave& wave : std::exchange(waves_, {})) {
    launch_wraps(wave.wraps);
    launch_transfers(wave.transfers);
    launch_rules(wave);
  }
}

/// A rule may look up any array.
std::size_t Queue::first_free_wave(const List<int>& read, int written, bool minds_wraps) const {
  const auto has = [&](const std::vector<const char*>& origins, int array) {
    return std::find(origins.begin(), origins.end(), storage_.origins[array]) != origins.end();
  };
  const auto conflicts = [&](const Wave& wave) {
    const auto changes = [&](int array) {
      return has(wave.written, array) || (minds_wraps && wave.wraps.has(storage_.origins[array]));
    };
    return (kModule.looks_up_arrays && !wave.written.empty()) || has(wave.read, written) ||
           changes(written) || std::any_of(read.begin(), read.end(), changes);
  };
  return waves_.rend() - std::find_if(waves_.rbegin(), waves_.rend(), conflicts);
}

Queue::Wave& Queue::wave_at(std::size_t place) {
  return place == waves_.size() ? waves_.emplace_back() : waves_[place];
}

Queue::Wave& Queue::wave_for(const List<int>& read, int written) {
  Wave& wave = wave_at(first_free_wave(read, written, true));
  for (const int array : read) wave.read.push_back(storage_.origins[array]);
  wave.written.push_back(storage_.origins[written]);
  return wave;
}

void Queue::add_border_work(const Task& task, const Boxes& boxes, const char* uniforms) {
  tell_of_moved_arrays();
  if (task.fill != nullptr) return add_fill(*task.fill, boxes, uniforms);
  const int source[] = {task.from};  // NOLINT(modernize-avoid-c-arrays): a List is made of one
  Wave& wave = wave_for(source, task.to);
  for (const Region& box : boxes)
    wave.transfers.push_back(storage_.copying(task.from, box.begin, task.to, box));
}

void Queue::add_fill(const FillInfo& fill, const Boxes& boxes, const char* uniforms) {
  if (fill.arrays.size() > Views::kCapacity)
    throw runtime::Refusal{PARAISO_BAD_ARGUMENT, "a boundary rule reads too many components for a GPU"};
  Wave* wave = fill.bound == runtime::Bound::Wrap ? nullptr : &wave_for(fill.arrays, fill.arrays[0]);
  for (Region box : boxes) {
    for (int axis = 0; axis < 3; ++axis) {
      box.begin[axis] = std::max<Index>(box.begin[axis], fill.box.low[axis]);
      box.end[axis] = std::min(box.end[axis], settings_.cells[axis] + fill.box.high[axis]);
    }
    if (runtime::is_empty(box) ||
        (box.begin[fill.axis] > 0 && box.end[fill.axis] <= settings_.cells[fill.axis]))
      continue;
    if (wave == nullptr) {
      add_wrap(fill.arrays[0], fill.axis, box);
      continue;
    }
    std::vector<View> views;
    for (const int array : fill.arrays) views.push_back(storage_.view(array, box.begin));
    wave->rules.emplace_back(RuleJob{fill.rules, fill.axis, 0, uniforms, box}, std::move(views));
  }
}

/// They join the array's latest wraps if they can.
void Queue::add_ghosts(int array, const WrapSet::Copy& copy) {
  const std::size_t after_wraps = first_free_wave({}, array, true);
  std::size_t place = after_wraps > first_free_wave({}, array, false) ? after_wraps - 1 : after_wraps;
  while (!wave_at(place).wraps.add(storage_.origins[array], storage_.pool(array), copy)) ++place;
}

/// A rank that does not hold a ghost's source does not need the ghost.
void Queue::add_wrap(int array, int axis, const Region& box) {
  const Index cells = settings_.cells[axis];
  for (Index ghost = box.begin[axis]; ghost < box.end[axis];) {
    if (ghost >= 0 && ghost < cells) {
      ghost = cells;
      continue;
    }
    const Index source = math::wrapped(ghost, cells);
    WrapSet::Copy copy{box, {}};
    copy.shift[axis] = source - ghost;
    copy.ghosts.begin[axis] = ghost;
    ghost = copy.ghosts.end[axis] = std::min(box.end[axis], ghost + cells - source);
    if (storage_.holds(axis, source) && storage_.holds(axis, math::wrapped(ghost - 1, cells)))
      add_ghosts(array, copy);
  }
}

void Queue::add_wraps(int array, const Margins& ghosts) {
  Region box{{}, {settings_.cells[0], settings_.cells[1], settings_.cells[2]}};
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] += ghosts.low[axis];
    box.end[axis] += ghosts.high[axis];
    add_wrap(array, axis, box);
  }
}

void Queue::launch_transfers(const std::vector<Transfer>& jobs) {
  for (auto next = jobs.begin(); next != jobs.end();) {
    Transfers batch{};
    Index most = 0;
    for (; next != jobs.end() && batch.count < Transfers::kCapacity; ++next) {
      batch.items[batch.count++] = *next;
      most = std::max(most, next->count());
    }
    replays_.launch(kModule.transfer, dim3(blocks_for(most), batch.count), kBorderThreads, state_.device(),
                    batch);
  }
}

void Queue::launch_rules(const Wave& wave) {
  for (auto next = wave.rules.begin(); next != wave.rules.end();) {
    RuleJobs jobs{};
    Views views{};
    Index most = 0;
    for (; next != wave.rules.end() && jobs.count < RuleJobs::kCapacity &&
           views.count + std::ssize(next->second) <= Views::kCapacity;
         ++next) {
      RuleJob& job = jobs.items[jobs.count++] = next->first;
      job.first_view = views.count;
      for (const View& view : next->second) views.items[views.count++] = view;
      const Index line = job.axis < 0 ? 1 : job.region.end[job.axis] - job.region.begin[job.axis];
      most = std::max(most, runtime::volume(job.region) / line);
    }
    replays_.launch(kModule.apply_rules, dim3(blocks_for(most), jobs.count), kBorderThreads, state_.device(),
                    jobs, views);
  }
}

void Queue::add_box_work(const runtime::BoxWork& work, const Region& box, const Region& near,
                         const char* uniforms) {
  if (work.arrays.size() > Views::kCapacity)
    throw runtime::Refusal{PARAISO_BAD_ARGUMENT, "a scan or a sample reads too many components for a GPU"};
  tell_of_moved_arrays();
  flush();
  std::vector<View> views;
  for (const int array : work.arrays) views.push_back(storage_.view(array, near.begin));
  launch_rules({.rules = {{RuleJob{work.rules, work.axis, 0, uniforms, box}, views}}});
}

void Queue::add_to_totals(const CollectJob& job) {
  constexpr int kWarp = 32;
  constexpr Index kEntriesPerWarp = 2048;
  constexpr Index kMostRows = 65535;
  Index entries = 1;  // for each result
  for (int axis = 0; axis < 3; ++axis) entries *= (job.axes >> axis & 1) != 0 ? 1 : job.source.extents[axis];
  const dim3 blocks(divide_up(entries, kEntriesPerWarp),
                    job.axes == 0 ? 1 : std::min(job.results.count(), kMostRows));
  flush();
  replays_.launch(kModule.add_to_totals, blocks, kWarp, state_.device(), job);
}

void Queue::store_totals(const CollectJob& job) {
  replays_.launch(kModule.store_totals, blocks_for(job.results.count()), kBorderThreads, state_.device(),
                  job);
}

void Queue::resample(const ResampleJob& job) {
  flush();
  replays_.launch(kModule.resample, blocks_for(job.box.count()), kBorderThreads, state_.device(), job);
}

void Queue::look_for_non_finite(const Transfer& box) {
  replays_.launch(kModule.look_for_non_finite, blocks_for(box.count()), kBorderThreads, state_.device(), box);
}

Index Queue::resident_blocks(const MarchInfo& march) {
  if (const auto known = resident_.find(&march); known != resident_.end()) return known->second;
  const int room = attribute_of_gpu(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (march.shared_bytes > room) {
    throw runtime::Refusal{PARAISO_NO_DEVICE, "the plan needs " + std::to_string(march.shared_bytes) +
                                                  " bytes of shared memory in a block, and this GPU has " +
                                                  std::to_string(room) + "; choose a plan for it"};
  }
  int each = 0;
  check(march.prepare(march.shared_bytes, &each));
  return resident_[&march] = Index{std::max(each, 1)} * multiprocessors_;
}

void Queue::launch_march(const MarchInfo& march, const std::vector<int>& arrays,
                         std::span<const Region> boxes) {
  const Index resident = resident_blocks(march);
  const auto base = [&](Pool pool) {
    return storage_.entries(pool) > kLongestOffset ? storage_.offset(pool, boxes[0].begin) : 0;
  };
  Launch launch = launch_;
  for (int piece = 0; const Region& box : boxes) {
    const std::array size = {box.end[0] - box.begin[0], box.end[1] - box.begin[1], box.end[2] - box.begin[2]};
    const Tiles tiles = cut_into_tiles(march.limits, size.data(), settings_.tile, resident);
    const auto corner = [&](Pool pool) {
      return static_cast<int>(storage_.offset(pool, box.begin) - base(pool));
    };
    launch.blocks += static_cast<int>(tiles.blocks);
    launch.pieces[piece++] = {launch.blocks,         cell_of(box.begin),
                              cell_of(size.data()),  cell_of(tiles.size),
                              cell_of(tiles.counts), {corner(Pool::Real), corner(Pool::Int)}};
  }
  std::vector<char*> origins;
  for (const int array : arrays)
    origins.push_back(storage_.origins[array] + base(storage_.pool(array)) * storage_.entry_bytes(array));
  if (origins.empty()) origins.push_back(nullptr);  // a kernel's list of them cannot be empty
  const Index most = (march.conclusion >= 0 ? 1 : kMostWaves) * resident;
  replays_.launch(march, launch, origins, std::min<Index>(launch.blocks, most));
}

void Queue::add_march(const MarchInfo& march, const std::vector<int>& arrays, const Boxes& boxes,
                      const char* uniforms) {
  if (boxes.empty()) return;
  tell_of_moved_arrays();
  flush();
  launch_.uniforms = uniforms;
  const Pool larger = storage_.entries(Pool::Real) < storage_.entries(Pool::Int) ? Pool::Int : Pool::Real;
  Boxes parts;
  for (const Region& box : boxes) add_within_reach(box, storage_.strides(larger), parts);
  const std::size_t together = storage_.entries(larger) > kLongestOffset ? 1 : Launch::kMostPieces;
  for (std::size_t first = 0; first < parts.size(); first += together)
    launch_march(march, arrays, std::span(parts).subspan(first, std::min(together, parts.size() - first)));
}

}  // namespace paraiso::device
