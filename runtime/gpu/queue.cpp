#include "runtime/gpu/queue.hpp"

#include <utility>

#include "runtime/math/grid.hpp"

namespace paraiso::device {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 8;
/// Beyond so many waves of blocks, each takes several tiles, so that fewer add to the totals.
constexpr int kMostWaves = 8;

Cell cell_of(const Index* entry) {
  return {static_cast<int>(entry[0]), static_cast<int>(entry[1]), static_cast<int>(entry[2])};
}

}  // namespace

Queue::Queue(const Decomposition& grid, const Storage& storage, State& state, cudaStream_t stream)
    : settings_(grid.settings()),
      storage_(storage),
      state_(state),
      stream_(stream),
      multiprocessors_(attribute_of_gpu(cudaDevAttrMultiProcessorCount)),
      launch_{.solver = state.device(), .uniform_stride = grid.uniform_stride()},
      told_(kModule.looks_up_arrays ? grid.description().arrays.size() : 0) {
  Region own{};
  std::array<Index, 3> is_last{};
  for (int axis = 0; axis < 3; ++axis) {
    own.begin[axis] = grid.subdomain().own(axis).begin;
    own.end[axis] = grid.subdomain().own(axis).end;
    is_last[axis] = own.end[axis] == grid.cells(axis) ? 1 : 0;
    for (int pool = 0; pool < 2; ++pool) launch_.strides[pool][axis] = state.host().strides[pool][axis];
  }
  launch_.own_begin = cell_of(own.begin);
  launch_.own_end = cell_of(own.end);
  launch_.is_last = cell_of(is_last.data());
}

void Queue::push() {
  std::copy_n(state_.on_host(state_.host().whole_arrays), told_.size(), told_.begin());
  state_.push();
}

void Queue::pull() {
  flush();
  state_.pull();
}

unsigned Queue::blocks_for(Index entries) const {
  return std::clamp<Index>(divide_up(entries, kThreads), 1, kBlocksPerMultiprocessor * multiprocessors_);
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
  if (!waves_.empty() || scalar_tasks_.count == ScalarTasks::kCapacity) flush();
  scalar_tasks_.items[scalar_tasks_.count++] = scalar_task;
}

void Queue::flush_scalar_tasks() {
  if (scalar_tasks_.count == 0) return;
  check(launch_kernel(kModule.run_scalar_tasks, 1, 1, 0, stream_, state_.device(), scalar_tasks_));
  scalar_tasks_.count = 0;
  if (kModule.slices > 0) {
    check(launch_kernel(kModule.copy_slices, dim3(multiprocessors_, kModule.slices), kThreads, 0, stream_,
                        state_.device()));
  }
}

void Queue::flush() {
  flush_scalar_tasks();
  for (const Wave& wave : std::exchange(waves_, {})) {
    launch_transfers(wave.transfers);
    launch_rules(wave);
  }
}

/// The first that comes after all work on the same arrays. A rule may look up any array.
Queue::Wave& Queue::wave_for(const List<int>& read, int written) {
  const auto has = [&](const std::vector<const char*>& origins, int array) {
    return std::find(origins.begin(), origins.end(), storage_.origins[array]) != origins.end();
  };
  const auto conflicts = [&](const Wave& wave) {
    return kModule.looks_up_arrays || has(wave.read, written) || has(wave.written, written) ||
           std::any_of(read.begin(), read.end(), [&](int array) { return has(wave.written, array); });
  };
  const auto place = waves_.rend() - std::find_if(waves_.rbegin(), waves_.rend(), conflicts);
  Wave& wave = place == std::ssize(waves_) ? waves_.emplace_back() : waves_[place];
  for (const int array : read) wave.read.push_back(storage_.origins[array]);
  wave.written.push_back(storage_.origins[written]);
  return wave;
}

void Queue::add_border_work(const Task& task, const Boxes& boxes, const char* uniforms) {
  tell_of_moved_arrays();
  if (task.fill != nullptr) {
    Wave& wave = wave_for(task.fill->arrays, task.fill->arrays[0]);
    for (const Region& box : boxes) add_fill(*task.fill, box, uniforms, wave);
    return;
  }
  const int source[] = {task.from};  // NOLINT(modernize-avoid-c-arrays): a List is made of one
  Wave& wave = wave_for(source, task.to);
  for (const Region& box : boxes)
    wave.transfers.push_back(storage_.copying(task.from, box.begin, task.to, box));
}

void Queue::add_fill(const FillInfo& fill, Region box, const char* uniforms, Wave& wave) const {
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] = std::max<Index>(box.begin[axis], fill.box.low[axis]);
    box.end[axis] = std::min(box.end[axis], settings_.cells[axis] + fill.box.high[axis]);
  }
  if (runtime::is_empty(box) ||
      (box.begin[fill.axis] > 0 && box.end[fill.axis] <= settings_.cells[fill.axis]))
    return;
  if (fill.bound == runtime::Bound::Wrap) return add_wrap(fill, box, wave);
  if (fill.arrays.size() > Views::kCapacity)
    throw runtime::Refusal{PARAISO_BAD_ARGUMENT, "a boundary rule reads too many components for a GPU"};
  std::vector<View> views;
  for (const int array : fill.arrays) views.push_back(storage_.view(array, box.begin));
  wave.rules.emplace_back(RuleJob{fill.rules, fill.axis, 0, uniforms, box}, std::move(views));
}

/// A rank that does not hold a ghost's source does not need the ghost.
void Queue::add_wrap(const FillInfo& fill, const Region& box, Wave& wave) const {
  const int axis = fill.axis;
  const Index cells = settings_.cells[axis];
  for (Index ghost = box.begin[axis]; ghost < box.end[axis];) {
    if (ghost >= 0 && ghost < cells) {
      ghost = cells;
      continue;
    }
    Region ghosts = box;
    Region sources = box;
    ghosts.begin[axis] = ghost;
    sources.begin[axis] = math::wrapped(ghost, cells);
    ghost = ghosts.end[axis] = std::min(box.end[axis], ghost + cells - sources.begin[axis]);
    if (storage_.holds(axis, sources.begin[axis]) && storage_.holds(axis, math::wrapped(ghost - 1, cells)))
      wave.transfers.push_back(storage_.copying(fill.arrays[0], sources.begin, fill.arrays[0], ghosts));
  }
}

void Queue::launch_transfers(const std::vector<Transfer>& jobs) const {
  for (auto next = jobs.begin(); next != jobs.end();) {
    Transfers batch{};
    Index most = 0;
    for (; next != jobs.end() && batch.count < Transfers::kCapacity; ++next) {
      batch.items[batch.count++] = *next;
      most = std::max(most, next->count());
    }
    check(launch_kernel(kModule.transfer, dim3(blocks_for(most), batch.count), kThreads, 0, stream_,
                        state_.device(), batch));
  }
}

void Queue::launch_rules(const Wave& wave) const {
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
      most = std::max(most,
                      runtime::volume(job.region) / (job.region.end[job.axis] - job.region.begin[job.axis]));
    }
    check(launch_kernel(kModule.apply_rules, dim3(blocks_for(most), jobs.count), kThreads, 0, stream_,
                        state_.device(), jobs, views));
  }
}

void Queue::look_for_non_finite(const Transfer& box) const {
  check(launch_kernel(kModule.look_for_non_finite, blocks_for(box.count()), kThreads, 0, stream_,
                      state_.device(), box));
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

void Queue::add_march(const MarchInfo& march, const std::vector<char*>& origins, const Boxes& boxes,
                      const char* uniforms) {
  if (boxes.empty()) return;
  tell_of_moved_arrays();
  flush();
  const Index resident = resident_blocks(march);
  launch_.uniforms = uniforms;
  for (auto box = boxes.begin(); box != boxes.end();) {
    launch_.blocks = 0;
    for (int piece = 0; box != boxes.end() && piece < Launch::kMostPieces; ++box, ++piece) {
      const std::array size = {box->end[0] - box->begin[0], box->end[1] - box->begin[1],
                               box->end[2] - box->begin[2]};
      const Tiles tiles = cut_into_tiles(march.limits, size.data(), settings_.tile, resident);
      launch_.blocks += tiles.blocks;
      launch_.pieces[piece] = {
          launch_.blocks,
          cell_of(box->begin),
          cell_of(size.data()),
          cell_of(tiles.size),
          cell_of(tiles.counts),
          {storage_.offset(Pool::Real, box->begin), storage_.offset(Pool::Int, box->begin)}};
    }
    check(march.launch(launch_, origins.data(), std::min(launch_.blocks, kMostWaves * resident),
                       march.shared_bytes, stream_));
  }
}

}  // namespace paraiso::device
