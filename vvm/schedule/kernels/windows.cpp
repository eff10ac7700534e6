#include <algorithm>
#include <tuple>

#include "vvm/schedule/steps.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

void skew_loops(const Graph& graph, std::vector<RowLoop>& row_loops) {
  constexpr int kLeastSkewedWork = 100;  // that pays for the loads that then straddle cache lines
  int saved = 0;
  for (const RowLoop& row_loop : row_loops)
    saved += row_loop.box.low[0] < 0 && row_loop.box.high[0] > 0 ? work_of(graph, row_loop).operations : 0;
  for (RowLoop& row_loop : row_loops)
    row_loop.is_skewed = row_loop.box.low[0] < 0 && saved >= kLeastSkewedWork;
}

}  // namespace

void lay_out_windows(const Graph& graph, Kernel& kernel) {
  skew_loops(graph, kernel.row_loops);
  std::map<std::pair<int, int>, Offset> depths;  // by row loop and value
  for (const RowLoop& reader : kernel.row_loops) {
    for (const Instruction& load : reader.body) {
      if (load.from.storage != Storage::Window) continue;
      Offset& depth = depths[{load.from.index, load.from.row}];
      depth = greatest(depth, -load.offset);
    }
  }
  std::map<std::tuple<int, int, bool>, int> rings;
  for (RowLoop& maker : kernel.row_loops) {
    for (const Output& output : maker.outputs) {
      if (output.to.storage != Storage::Window) continue;
      const Offset depth = depths[{output.to.index, output.to.row}];
      // Beside a whole plane, a few rows more do not matter.
      const auto [ring, is_new] = rings.try_emplace({depth[2], depth[2] > 0 ? 0 : depth[1], maker.is_skewed},
                                                    static_cast<int>(rings.size()));
      if (is_new) kernel.windows.push_back({.planes_back = depth[2], .is_skewed = maker.is_skewed});
      Window& window = kernel.windows[ring->second];
      window.rows_back = std::max(window.rows_back, depth[1]);
      maker.kept.resize(std::max<std::size_t>(maker.kept.size(), output.to.row + 1));
      maker.kept[output.to.row] = {ring->second, window.values++};
    }
  }
}

}  // namespace paraiso::vvm
