#include "runtime/plan/tiles/workspace.hpp"

#include <algorithm>

namespace paraiso::runtime {
namespace {

template <class Measure>
Index most(const std::vector<TileFootprint>& footprints, std::size_t op, const Measure& measure) {
  Index greatest = 0;
  for (const TileFootprint& footprint : footprints) {
    Index sum = 0;
    for (const Interval& each : footprint.ops[op]) sum += measure(each);
    greatest = std::max(greatest, sum);
  }
  return greatest;
}

}  // namespace

WorkspaceSize workspace_size(const Description& description, const PassPlan& pass) {
  Index slab_count = 0;
  std::size_t most_fetches = 0;
  for (const PlaneSchedule& plan : pass.plane_schedules) {
    slab_count = std::max(slab_count, plan.slab_count);
    for (std::size_t round = 1; round < plan.rounds.size(); ++round) {
      most_fetches = std::max(most_fetches, plan.rounds[round].fetches - plan.rounds[round - 1].fetches);
    }
  }
  Index most_rows = 0;
  for (const TileFootprint& footprint : pass.rows) {
    for (const Interval& each : footprint.fetched) most_rows = std::max(most_rows, each.size());
  }

  Index window_bytes = 0;
  std::size_t views = 0;
  std::size_t patches = 0;
  for (std::size_t index = 0; index < pass.flow.ops.size(); ++index) {
    const Op& op = pass.flow.ops[index];
    const auto one = [](const Interval&) { return 1; };
    const auto spans = [&](const Interval& x) { return (x.size() - 1) / span_of(op.kernel, x) + 1; };
    const Index count = most(pass.columns, index, spans) * most(pass.rows, index, one);
    patches += count;
    views += most(pass.columns, index, one) * (op.inputs.size() + op.outputs.size());
    if (op.kernel == nullptr) continue;
    const KernelInfo& kernel = *op.kernel;
    window_bytes += count * round_up(kernel.windows.size() * kWindowHeadBytes, kCacheLine);
    const Index pitches = most(pass.columns, index, [&](const Interval& x) {
      return spans(x) * window_pitch(kernel, description.real_bytes, x.size());
    });
    for (const WindowShape& shape : kernel.windows) {
      window_bytes += shape.values * pitches * most(pass.rows, index, [&](const Interval& y) {
                        return window_rows(shape, y.size() - kernel.reach.low[1]);
                      });
    }
  }
  return {slab_count * pass.slab_bytes, window_bytes, views, patches, most_fetches * most_rows};
}

}  // namespace paraiso::runtime
