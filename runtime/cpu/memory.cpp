#include "runtime/cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>

#include "runtime/math/grid.hpp"
#include "runtime/plan/allowance.hpp"

namespace paraiso::runtime {
namespace {

/// Each allocation starts this much further into a huge page, so equal entries fall in other cache sets.
constexpr Index kStagger = 67 * kCacheLine;
constexpr Index kStaggerPeriod = 61;

/// Runs along x that are closer than twice this are held as one.
constexpr Index kNear = 64;

std::string gigabytes(double bytes) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%.1f GB", bytes / 1e9);
  return text.data();
}

}  // namespace

Buffer::Buffer(Index bytes, Index stride) : allocation_(nullptr, std::free), bytes_(bytes), stride_(stride) {
  const Index slack = kCacheLine * stride;
  const Index alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  allocation_.reset(std::calloc(bytes + alignment + 2 * slack, 1));
  if (!allocation_)
    throw Refusal{PARAISO_NO_MEMORY,
                  "the system refused another " + gigabytes(static_cast<double>(bytes)) + " of memory"};
  char* start = static_cast<char*>(allocation_.get()) + slack;
  data_ = start + (-reinterpret_cast<std::intptr_t>(start) & (alignment - 1));
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(data_, bytes, MADV_HUGEPAGE);
#endif
}

void Buffer::reserve(Index bytes) {
  if (bytes > bytes_) *this = Buffer(reserved_bytes(bytes), stride_);
}

Arrays::Arrays(const Decomposition& grid) : ArrayList(grid.description()), grid_(grid) {
  lay_out_rows();
  require_memory();  // before any planning for a grid that is far too large
  room_ = room_for(grid);
  for (const Pool pool : {Pool::Real, Pool::Int}) lay_out(pool);
}

/// Each run keeps its place within a cache line.
void Arrays::lay_out_rows() {
  for (const Interval& each : grid_.held()[0]) {
    if (!runs_.empty() && each.begin - runs_.back().end < 2 * kNear) {
      runs_.back().end = each.end;
      continue;
    }
    const Index start = runs_.empty() ? 0 : round_up(runs_.back().end + runs_.back().shift, kWidestVector);
    runs_.push_back({each.end, start - round_down(std::max<Index>(each.begin, 0), kWidestVector)});
  }
}

Index Arrays::extent(int axis) const {
  if (axis == 0) return runs_.back().end + runs_.back().shift - std::min<Index>(grid_.held()[0][0].begin, 0);
  return room_.places[axis];
}

Index Arrays::offset_of(Pool pool, int axis, Index place) const {
  const Index fold = grid_.fold(axis);
  const Index first = round_down(description_.margins.low[axis], fold);
  return (first + place - place % fold) * pools_[static_cast<int>(pool)].strides[axis] +
         place % fold * description_.entry_bytes(pool);
}

/// Reckons in doubles, so that nothing overflows before the refusal.
void Arrays::require_memory() const {
  double bytes = 0;
  for (const Pool pool : {Pool::Real, Pool::Int}) {
    const auto row = static_cast<double>((extent(0) + pad_) * description_.entry_bytes(pool) + kCacheLine);
    bytes += row * positions(pool);
    for (int array = 0; array < size(); ++array)
      bytes -= grid_.is_spared(array) && this->pool(array) == pool ? row : 0;
  }
  bytes *= static_cast<double>(extent(1)) * static_cast<double>(extent(2));
  const double available = allowed_memory_bytes();
  if (bytes > available)
    throw Refusal{PARAISO_NO_MEMORY, "the grid needs " + gigabytes(bytes) +
                                         " of memory, and this machine allows " + gigabytes(available)};
}

void Arrays::lay_out(Pool pool) {
  Geometry& geometry = pools_[static_cast<int>(pool)];
  geometry.row = grid_.row_bytes(pool, extent(0));
  const Index row_stride = geometry.row * description_.interleaved[static_cast<int>(pool)];
  const Index plane_stride = skewed(row_stride * extent(1));
  geometry.strides = {description_.entry_stride(pool), row_stride, plane_stride};
  // A row or plane that is not held is found at the first that is.
  for (const int axis : {1, 2}) {
    AxisTable<Index>& table =
        geometry.offsets[axis] = {grid_.folded(grid_.whole_axis(axis), axis), offset_of(pool, axis, 0)};
    for (Index place = 0; const Interval& each : grid_.stored(axis)) {
      for (Index entry = each.begin; entry < each.end; ++entry) table[entry] = offset_of(pool, axis, place++);
    }
  }

  // Entry 0 of a row starts a cache line. Its low ghosts share a line with the row before.
  const Index lead = round_up(-description_.margins.low[0] * description_.entry_stride(pool), kCacheLine);
  geometry.origin = lead - offset_of(pool, 1, 0) - offset_of(pool, 2, 0);
  geometry.bytes = lead + plane_stride * extent(2);
}

void Arrays::locate(int array, int axis, const AxisTable<Index>& places, AxisTable<Index>& offsets) const {
  const auto drift = drifts_.find(origins[array]);
  const Index drifted = drift == drifts_.end() ? 0 : drift->second.places[axis];
  const Index ring = room_.ring[axis];
  const Index first = offset_of(pool(array), axis, 0);
  const Index stride = pools_[static_cast<int>(pool(array))].strides[axis];
  for (const Interval& each : grid_.held()[axis]) {
    for (Index entry = each.begin; entry < each.end; ++entry) {
      const Index place = places[entry];
      offsets[entry] = first + (place < ring ? math::wrapped(place - drifted, ring) : place) * stride;
    }
  }
}

void Arrays::drift(int array, const std::array<int, 3>& by) {
  if (by == std::array<int, 3>{}) return;
  const auto [known, is_new] = drifts_.try_emplace(origins[array]);
  Drift& drift = known->second;
  if (is_new) drift.offsets = pools_[static_cast<int>(pool(array))].offsets;
  for (const int axis : {1, 2}) {
    drift.places[axis] = math::wrapped(drift.places[axis] + by[axis], room_.ring[axis]);
    locate(array, axis, own_places(grid_, axis, room_.ring[axis], 0), drift.offsets[axis]);
  }
}

View Arrays::view(int array, Index x) const {
  auto run = runs_.begin();
  while (run + 1 != runs_.end() && x >= run->end + kNear) ++run;
  const auto drift = drifts_.find(origins[array]);
  const Offsets& offsets =
      drift == drifts_.end() ? pools_[static_cast<int>(pool(array))].offsets : drift->second.offsets;
  return {origins[array] + run->shift * description_.entry_stride(pool(array)), offsets[1].origin(),
          offsets[2].origin()};
}

std::vector<int> Arrays::allocate() {
  std::vector<int> fresh;
  if (static_cast<int>(origins.size()) < size()) require_memory();
  for (int array = static_cast<int>(origins.size()); array < size(); ++array) {
    const ArrayInfo info{pool(array), position(array)};
    if (info.position < 0) {
      origins.push_back(nullptr);
      continue;
    }
    Geometry& geometry = pools_[static_cast<int>(info.pool)];
    const int interleaved = description_.interleaved[static_cast<int>(info.pool)];
    geometry.allocations.resize(positions(info.pool));
    char*& allocation = geometry.allocations[info.position / interleaved];
    if (allocation == nullptr) {
      const Index stagger =
          geometry.bytes < kHugePage ? 0 : static_cast<Index>(buffers_.size()) % kStaggerPeriod * kStagger;
      allocation =
          buffers_.emplace_back(stagger + geometry.bytes, description_.widest_stride()).data() + stagger;
    }
    const Index lane =
        description_.layout == Layout::Aos ? description_.entry_bytes(info.pool) : geometry.row;
    origins.push_back(allocation + geometry.origin + info.position % interleaved * lane);
    if (!grid_.is_spared(array)) fresh.push_back(array);
  }
  return fresh;
}

}  // namespace paraiso::runtime
