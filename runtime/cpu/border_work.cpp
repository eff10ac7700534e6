// The fills and copies between passes, on whole arrays.
#include <algorithm>
#include <cstring>

#include "runtime/cpu/resources.hpp"
#include "runtime/math/grid.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace paraiso::runtime {
namespace {

/// Copies whole cache lines past the cache, and the ends plainly.
void stream_bytes(char* to, const char* from, Index bytes) {
  Index done = 0;
#ifdef __SSE2__
  done = std::min(bytes, -reinterpret_cast<Index>(to) & (kCacheLine - 1));
  std::memcpy(to, from, done);
  for (const Index end = done + round_down(bytes - done, kCacheLine); done < end; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

/// One of `parts` slabs of the box, cut along `axis`, as far as it lies within the margins.
Region slab_of(const Decomposition& grid, const Region& box, const Margins& margins, int axis, Index part,
               Index parts) {
  Region slab = box;
  slab.begin[axis] = box.begin[axis] + (box.end[axis] - box.begin[axis]) * part / parts;
  slab.end[axis] = box.begin[axis] + (box.end[axis] - box.begin[axis]) * (part + 1) / parts;
  for (int each = 0; each < 3; ++each) {
    const Interval range = Interval{slab.begin[each], slab.end[each]}.within(grid.whole_axis(margins, each));
    if (range.is_empty()) return {};
    slab.begin[each] = range.begin;
    slab.end[each] = range.end;
  }
  return slab;
}

/// Where x is split, a ghost and its source are in different runs of a row.
void wrap_across_runs(const Resources& resources, int array, const Region& slab) {
  const Index cells = resources.grid.cells(0);
  const Pool pool = resources.arrays.pool(array);
  for (const Interval& ghosts : {Interval{slab.begin[0], 0}, Interval{cells, slab.end[0]}}) {
    const Interval range = ghosts.within({slab.begin[0], slab.end[0]});
    if (range.is_empty()) continue;
    const Index source = math::wrapped(range.begin, cells);
    View from = resources.arrays.view(array, source);
    from.origin += (source - range.begin) * resources.description.entry_stride(pool);
    Region region = slab;
    region.begin[0] = range.begin;
    region.end[0] = range.end;
    copy_region(resources.description, from, resources.arrays.view(array, range.begin), pool, region, false);
  }
}

/// Each thread takes the same lines along their axis in all of them, so none waits for another.
void run_fills(const Resources& resources, std::span<const Task> tasks, const Region& box,
               const void* uniforms) {
  const int axis = tasks[0].fill->axis;
  if (box.begin[axis] > 0 && box.end[axis] <= resources.grid.cells(axis)) return;
  const Index parts =
      resources.threads.parts_for(volume(box) / (box.end[axis] - box.begin[axis]) * std::ssize(tasks));
  const int across = axis == 2 || resources.description.axes < 3 ? (axis == 1 ? 0 : 1) : 2;
  const bool splits_rows = axis == 0 && resources.grid.settings().split[0] > 1;
  std::vector<View>& views = resources.workspaces[0].views;
  views.clear();
  for (const Task& task : tasks) {
    for (const int array : task.fill->arrays) views.push_back(resources.arrays.view(array, box.begin[0]));
  }
  resources.threads.share(parts, [&](Index part, int) {
    const View* own_views = views.data();
    for (auto task = tasks.begin(); task != tasks.end(); own_views += task++->fill->arrays.size()) {
      const FillInfo& fill = *task->fill;
      const Region slab = slab_of(resources.grid, box, fill.box, across, part, parts);
      if (volume(slab) == 0) continue;
      splits_rows&& fill.bound == Bound::Wrap ? wrap_across_runs(resources, fill.arrays[0], slab)
                                              : fill.run(resources.solver, uniforms, own_views, slab);
    }
  });
}

void run_copy(const Resources& resources, const Task& task, const Region& box) {
  const Index parts = resources.threads.parts_for(volume(box));
  resources.threads.share(parts, [&](Index part, int) {
    copy_region(resources.description, resources.arrays.view(task.from, box.begin[0]),
                resources.arrays.view(task.to, box.begin[0]), resources.arrays.pool(task.to),
                slab_of(resources.grid, box, resources.description.margins, resources.description.axes - 1,
                        part, parts),
                false);
  });
}

}  // namespace

void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

void copy_region(const Description& description, const View& from, const View& to, Pool pool,
                 const Region& region, bool stream) {
  const Index stride = description.entry_stride(pool);
  const Index bytes = description.entry_bytes(pool);
  const Index run = stride == bytes ? region.end[0] - region.begin[0] : 1;
  for (Index k = region.begin[2]; k < region.end[2]; ++k) {
    for (Index j = region.begin[1]; j < region.end[1]; ++j) {
      for (Index i = region.begin[0]; i < region.end[0]; i += run) {
        char* target = to.row(j, k) + i * stride;
        const char* source = from.row(j, k) + i * stride;
        if (target == source) break;  // a copy in a skewed pass may take the place of its source
        stream ? stream_bytes(target, source, run * bytes) : void(std::memcpy(target, source, run * bytes));
      }
    }
  }
}

void run_box_work_on(const Resources& resources, const BoxWork& work, const Region& box, Index x,
                     const void* uniforms) {
  std::vector<View> views;
  for (const int array : work.arrays) views.push_back(resources.arrays.view(array, x));
  const Index wanted = resources.threads.parts_for(volume(box));
  int across = 2;
  while (across > 0 && (across == work.axis || box.end[across] - box.begin[across] < wanted)) --across;
  const Index length = box.end[across] - box.begin[across];
  const Index parts = across == work.axis ? 1 : wanted;
  resources.threads.share(parts, [&](Index part, int) {
    Region own = box;
    own.begin[across] += length * part / parts;
    own.end[across] = box.begin[across] + length * (part + 1) / parts;
    work.run(resources.solver, uniforms, views.data(), own);
  });
}

void run_borders_on(const Resources& resources, std::span<const Task> tasks, const Region& box,
                    const void* uniforms) {
  tasks[0].kind == Task::Kind::Fill ? run_fills(resources, tasks, box, uniforms)
                                    : run_copy(resources, tasks[0], box);
}

}  // namespace paraiso::runtime
