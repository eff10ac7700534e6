// What both kinds of sweep share: the threads' memory, and their totals.
#include "runtime/cpu/sweep.hpp"

#include "runtime/plan/tiles/workspace.hpp"

namespace paraiso::runtime {

static_assert(sizeof(Window) == kWindowHeadBytes);

void Sweep::reserve_workspaces(const PassPlan& pass) const {
  const WorkspaceSize size = workspace_size(resources_.description, pass);
  const Index totals_bytes = totals_ == nullptr ? 0 : totals_->bytes;
  for (Workspace& workspace : resources_.workspaces) {
    workspace.slabs.reserve(size.slab_bytes);
    workspace.windows.reserve(size.window_bytes);
    workspace.totals.reserve(totals_bytes);
    workspace.discarded_totals.reserve(totals_bytes);
    workspace.views.reserve(size.views);
    workspace.patches.reserve(size.patches);
    workspace.first_patch.reserve(pass.flow.ops.size() + 1);
    workspace.spans.reserve(size.fetched_rows);
  }
}

void Sweep::start_totals() const {
  for (const Workspace& workspace : resources_.workspaces) {
    if (totals_ == nullptr) break;
    totals_->start(workspace.totals.data());
    totals_->start(workspace.discarded_totals.data());
  }
}

void Sweep::conclude(char* uniforms) {
  void* all = resources_.workspaces[0].totals.data();
  for (const Workspace& other : std::span(resources_.workspaces).subspan(1))
    totals_->merge(all, other.totals.data());
  if (const paraiso_network* network = resources_.grid.settings().network)
    network->combine(network->context, all, totals_->bytes, totals_->merge);
  totals_->conclude(all, uniforms);
}

}  // namespace paraiso::runtime
