#include "runtime/gpu/passes.hpp"

#include <algorithm>
#include <utility>

namespace paraiso::device {

using runtime::inside;
using runtime::outside;

GpuPass::GpuPass(const runtime::Action& action, const Decomposition& grid, Storage& storage, State& state,
                 Queue& queue)
    : grid_(grid),
      storage_(storage),
      state_(state),
      queue_(queue),
      routine_(*action.stretch.routine),
      kernels_(action.stretch.kernels()) {
  const runtime::Subdomain& subdomain = grid.subdomain();
  const Margins& margins = grid.description().margins;
  for (const runtime::Stretch::Item& item : action.stretch.items()) rim_tasks_.push_back({item});
  Thickness rim{};
  // A solver that has narrowed its plan, or cut a time block short, has no fused march for the pass.
  if (const MarchInfo* fused = kernels_[0]->march->fused;
      fused != nullptr && fused->steps == action.stretch.steps &&
      fused->kernels * fused->steps == std::ssize(kernels_)) {
    if (leaves_no_rim(*fused, grid)) {
      take_whole_box(*fused, action.stretch);
      return;
    }
    std::copy_n(fused->rim, 3, rim.begin());
    interior_ = inside(border_boxes(subdomain, {}, action.region, runtime::Zone::All), interior_of(rim));
    rim_ = outside(border_boxes(subdomain, margins, action.region, runtime::Zone::All), interior_of(rim));
    if (!interior_.empty()) fused_ = fused;
  }
  work_back(action.region, rim);
  // Several plain kernels would overwrite what the later part of the first must read.
  for (int axis = 0; axis < 3 && action.overlaps && (fused_ != nullptr || rim_tasks_.size() == 1); ++axis) {
    const runtime::Interval inner = subdomain.inner(axis, action.reach);
    const runtime::Interval all = inner.is_empty() ? inner : inner.with_ends(margins, axis, grid.cells(axis));
    early_.begin[axis] = all.begin;
    early_.end[axis] = all.end;
  }
  queue.resident_blocks(fused_ != nullptr ? *fused_ : *kernels_[0]->march);
  if (fused_ != nullptr) spares_ = storage.spares_for(fused_->writes);
}

void GpuPass::take_whole_box(const MarchInfo& fused, const runtime::Stretch& stretch) {
  fused_ = &fused;
  interior_ = {{{}, {grid_.cells(0), grid_.cells(1), grid_.cells(2)}}};
  std::vector<char> has_ghosts(grid_.description().arrays.size());
  for (const RimTask& each : rim_tasks_) {
    if (each.task == nullptr) {
      rename_forward(has_ghosts, routine_.renaming);
      continue;
    }
    for (const int array : accesses_of(*each.task).writes)
      has_ghosts[array] = each.task->kernel == nullptr ? 1 : 0;
  }
  for (int array = 0; array < std::ssize(has_ghosts); ++array) {
    if (has_ghosts[array] != 0 && is_live_after(grid_.description(), stretch, array))
      wrapped_after_.push_back(array);
  }
  std::erase_if(rim_tasks_, [](const RimTask& each) { return each.task != nullptr; });
  queue_.resident_blocks(fused);
  spares_ = storage_.spares_for(fused.writes);
}

/// Along an axis with no rim, it has no end.
Region GpuPass::interior_of(const Thickness& rim) const {
  Region box{};
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] = rim[axis] == 0 ? INT64_MIN : rim[axis];
    box.end[axis] = rim[axis] == 0 ? INT64_MAX : grid_.cells(axis) - rim[axis];
  }
  return box;
}

void GpuPass::work_back(const Margins& least, Thickness rim) {
  std::vector<Margins> needs(grid_.description().arrays.size());
  for (auto each = rim_tasks_.rbegin(); each != rim_tasks_.rend(); ++each) {
    if (each->task == nullptr) {
      rename_back(needs, routine_.renaming);
      continue;
    }
    const FillInfo* fill = each->task->fill;
    const runtime::Accesses accesses = accesses_of(*each->task);
    Margins region = least;
    for (const int array : accesses.writes) region = joined(region, std::exchange(needs[array], {}));
    const Margins& ends = each->task->kind == Task::Kind::Kernel ? accesses.box : grid_.description().margins;
    each->boxes = border_boxes(grid_.subdomain(), ends, region, runtime::Zone::All);
    if (fused_ != nullptr && fill == nullptr) each->boxes = outside(each->boxes, interior_of(rim));

    Margins reach{};
    for (const runtime::Accesses::Read& read : accesses.reads) {
      needs[read.array] = joined(needs[read.array], added(region, read.reach.hull()));
      reach = joined(reach, read.reach.hull());
    }
    for (int axis = 0; axis < 3; ++axis) rim[axis] += std::max(-reach.low[axis], reach.high[axis]);
    if (fill != nullptr) rim[fill->axis] = std::max<Index>(rim[fill->axis], fill->depth + 1);
  }
}

void GpuPass::march(const MarchInfo& info, const Boxes& boxes, const char* uniforms) {
  std::vector<int> arrays(info.reads.begin(), info.reads.end());
  for (int each = 0; each < info.writes.size(); ++each)
    arrays.push_back(&info == fused_ ? spares_[each] : info.writes[each]);
  queue_.add_march(info, arrays, boxes, uniforms);
}

void GpuPass::start(char* uniforms, const runtime::Exchange* /*travelling*/) {
  if (fused_ != nullptr) return march(*fused_, inside(interior_, early_), uniforms);
  march(*kernels_[0]->march, inside(rim_tasks_[0].boxes, early_), uniforms);
}

void GpuPass::finish(char* uniforms) {
  if (fused_ != nullptr && leaves_no_rim(*fused_, grid_)) {
    const int* rim = fused_->rim;
    for (const int array : fused_->reads)
      queue_.add_wraps(array, {{-rim[0], -rim[1], -rim[2]}, {rim[0], rim[1], rim[2]}});
  }
  if (fused_ != nullptr) march(*fused_, outside(interior_, early_), uniforms);
  for (const RimTask& each : rim_tasks_) {
    const char* own = uniforms + each.step * grid_.uniform_stride();
    if (each.task == nullptr) {
      storage_.rename(routine_.renaming);
    } else if (each.task->kind == Task::Kind::Kernel) {
      march(*each.task->kernel->march, fused_ == nullptr ? outside(each.boxes, early_) : each.boxes, own);
    } else {
      queue_.add_border_work(*each.task, each.boxes, own);
    }
  }
  for (int each = 0; each < std::ssize(spares_); ++each) {
    const int array = fused_->writes[each];
    queue_.add_border_work({.kind = Task::Kind::Copy, .from = array, .to = spares_[each]}, rim_, nullptr);
    std::swap(storage_.origins[array], storage_.origins[spares_[each]]);
  }
  for (const int array : wrapped_after_) queue_.add_wraps(array, grid_.description().margins);
}

void GpuPass::conclude(char* uniforms) {
  const KernelInfo& last = *kernels_.back();
  if (const paraiso_network* network = grid_.settings().network)
    state_.combine_totals(*last.totals, *network);
  queue_.add_scalar_task({ScalarTask::Kind::Generated, last.march->conclusion, 0, uniforms});
}

}  // namespace paraiso::device
