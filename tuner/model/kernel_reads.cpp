#include "tuner/model/kernel_reads.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "toolchain/machine.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::tuner {
namespace {

/// In first caches. Beyond it, a row is gone before the next loop reads it.
constexpr double kRowReuseReach = 1.5;

}  // namespace

vvm::Offset reach_of(const vvm::Kernel& kernel) {
  vvm::Box box;
  for (const runtime::ArrayRead& read : kernel.info->reads) box = box.joined(vvm::box_of(read.footprint));
  return box.high - box.low;
}

vvm::Offset spread_of(const vvm::Kernel& kernel) {
  vvm::Offset spread;
  for (const runtime::ArrayRead& read : kernel.info->reads)
    spread = greatest(spread, vvm::box_of(read.offsets).high - vvm::box_of(read.offsets).low);
  return spread;
}

double slabs_held(const vvm::Kernel& kernel, int slab_axis) {
  double slabs = 0;
  for (const vvm::Window& window : kernel.windows)
    slabs += window.values * (slab_axis == 2 ? window.planes_back : window.rows_back);
  for (const runtime::ArrayRead& read : kernel.info->reads)
    slabs += read.offsets.high[slab_axis] - read.offsets.low[slab_axis] + kernel.block[slab_axis];
  return slabs;
}

double rows_fetched(const vvm::Kernel& kernel, double fold, double row_bytes, bool is_skewed) {
  std::set<std::tuple<vvm::Storage, int, int, int>> planes;
  std::set<std::tuple<vvm::Storage, int, int, double, int>> rows;
  for (const vvm::VectorLoop& loop : kernel.main_loops()) {
    for (const vvm::Instruction& load : loop.whole.body) {
      const vvm::Location& from = load.from;
      if (from.storage == vvm::Storage::None || from.storage == vvm::Storage::Profile || load.is_rare)
        continue;
      for (const double row : {std::floor(load.offset[1] / fold), std::ceil(load.offset[1] / fold)})
        rows.insert({from.storage, from.index, from.row, row, load.offset[2]});
      if (from.storage == vvm::Storage::Array || load.offset[2] != 0)
        planes.insert({from.storage, from.index, from.row, load.offset[2]});
    }
  }
  // A line that is stored to comes in first, unless it has just been read.
  const auto written = static_cast<double>(2 * kernel.row_loops.back().outputs.size() -
                                           (is_skewed ? kernel.replacements.size() : 0));
  const bool rows_fit = static_cast<double>(rows.size()) * fold * row_bytes <
                        kRowReuseReach * static_cast<double>(toolchain::this_machine().first_cache_bytes);
  return written + (rows_fit ? static_cast<double>(planes.size()) / kernel.block[2]
                             : static_cast<double>(rows.size()) / (kernel.block[1] * kernel.block[2]));
}

}  // namespace paraiso::tuner
