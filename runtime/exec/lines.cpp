#include "runtime/exec/lines.hpp"

namespace paraiso::runtime {
namespace {

/// Receives the values that this rank's part of a scan starts from, or sends those that it has ended with.
void pass_on(const Decomposition& grid, Engine& engine, const LinesInfo& info, bool sends) {
  const int axis = info.work.axis;
  const Split& split = grid.subdomain().split();
  const int step = sends != info.starts_high ? 1 : -1;
  const Index neighbour = grid.subdomain().position(axis) + step;
  if (neighbour < 0 || neighbour >= split.parts[axis]) return;

  Region plane = grid.own_entries(info.extra);
  plane.begin[axis] = step > 0 ? plane.end[axis] - 1 : plane.begin[axis];
  plane.end[axis] = plane.begin[axis] + 1;
  std::vector<paraiso_scalar> values(info.results * volume(plane));
  const auto values_of = [&](int result) { return values.data() + result * volume(plane); };
  engine.pull();
  for (int result = 0; sends && result < info.results; ++result)
    engine.get_box(info.work.arrays[result], plane, values_of(result));

  Index ranks_apart = 1;
  for (int faster = 0; faster < axis; ++faster) ranks_apart *= split.parts[faster];
  const paraiso_network& network = *grid.settings().network;
  const paraiso_parcel parcel{static_cast<int>(grid.subdomain().rank() + step * ranks_apart), sends ? 1 : 0,
                              values.data(), std::ssize(values) * Index{sizeof(paraiso_scalar)}};
  const std::unique_ptr<void, void (*)(void*)> request(network.prepare(network.context, &parcel, 1),
                                                       network.release);
  network.start(request.get());
  network.finish(request.get());
  for (int result = 0; !sends && result < info.results; ++result)
    engine.set_box(info.work.arrays[result], plane, values_of(result));
}

}  // namespace

void run_lines(const Decomposition& grid, Engine& engine, const LinesInfo& info, const char* uniforms) {
  const bool is_scan = info.work.axis >= 0;
  if (is_scan) pass_on(grid, engine, info, false);
  engine.run_box_work(info.work, grid.own_entries(info.extra), uniforms);
  if (is_scan) pass_on(grid, engine, info, true);
}

}  // namespace paraiso::runtime
