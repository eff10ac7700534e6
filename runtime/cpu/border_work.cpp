#include "runtime/cpu/border_work.hpp"

#include "runtime/cpu/copying.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::runtime {
namespace {

/// One of `parts` slabs of the box, cut along `axis`, as far as it lies within the margins.
Region slab_of(const Solver& solver, const Region& box, const Margins& margins, int axis, Index part,
               Index parts) {
  Region slab = box;
  slab.begin[axis] = box.begin[axis] + (box.end[axis] - box.begin[axis]) * part / parts;
  slab.end[axis] = box.begin[axis] + (box.end[axis] - box.begin[axis]) * (part + 1) / parts;
  for (int each = 0; each < 3; ++each) {
    const Interval range =
        Interval{slab.begin[each], slab.end[each]}.within(whole_axis(solver, margins, each));
    if (range.is_empty()) return {};
    slab.begin[each] = range.begin;
    slab.end[each] = range.end;
  }
  return slab;
}

/// Where x is split, a ghost and its source are in different runs of a row.
void wrap_across_runs(const Grid& grid, int array, const Region& slab) {
  const Index cells = grid.solver.cells[0];
  const Pool pool = grid.arrays.pool(array);
  for (const Interval& ghosts : {Interval{slab.begin[0], 0}, Interval{cells, slab.end[0]}}) {
    const Interval range = ghosts.within({slab.begin[0], slab.end[0]});
    if (range.is_empty()) continue;
    const Index source = math::wrapped(range.begin, cells);
    View from = grid.arrays.view(array, source);
    from.origin += (source - range.begin) * entry_stride(pool);
    Region region = slab;
    region.begin[0] = range.begin;
    region.end[0] = range.end;
    copy_region(from, grid.arrays.view(array, range.begin), pool, region, false);
  }
}

/// Each thread takes the same lines along their axis in all of them, so none waits for another.
void run_fills(const Grid& grid, const Task* first, const Task* last, const Region& box,
               const void* uniforms) {
  const int axis = first->fill->axis;
  if (box.begin[axis] > 0 && box.end[axis] <= grid.solver.cells[axis]) return;
  const Index parts =
      grid.threads.parts_for(volume(box) / (box.end[axis] - box.begin[axis]) * (last + 1 - first));
  const int across = axis == 2 || kDescription.axes < 3 ? (axis == 1 ? 0 : 1) : 2;
  const bool splits_rows = axis == 0 && grid.part.split().parts[0] > 1;
  std::vector<View>& views = grid.workspaces[0].views;
  views.clear();
  for (const Task* task = first; task <= last; ++task) {
    for (const int array : task->fill->arrays) views.push_back(grid.arrays.view(array, box.begin[0]));
  }
  grid.threads.share(parts, [&](Index part, int) {
    const View* own_views = views.data();
    for (const Task* task = first; task <= last; own_views += task++->fill->arrays.size()) {
      const FillInfo& fill = *task->fill;
      const Region slab = slab_of(grid.solver, box, fill.box, across, part, parts);
      if (volume(slab) == 0) continue;
      splits_rows&& fill.bound == Bound::Wrap ? wrap_across_runs(grid, fill.arrays[0], slab)
                                              : fill.run(grid.solver, uniforms, own_views, slab);
    }
  });
}

void run_copy(const Grid& grid, const Task& task, const Region& box) {
  const Index parts = grid.threads.parts_for(volume(box));
  grid.threads.share(parts, [&](Index part, int) {
    copy_region(grid.arrays.view(task.from, box.begin[0]), grid.arrays.view(task.to, box.begin[0]),
                grid.arrays.pool(task.to),
                slab_of(grid.solver, box, kDescription.margins, kDescription.axes - 1, part, parts), false);
  });
}

}  // namespace

void run_borders(const Grid& grid, const Task* first, const Task* last, const std::vector<Region>& boxes,
                 const void* uniforms) {
  for (const Region& box : boxes)
    first->fill != nullptr ? run_fills(grid, first, last, box, uniforms) : run_copy(grid, *first, box);
}

}  // namespace paraiso::runtime
