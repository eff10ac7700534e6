#include "runtime/cpu/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace paraiso::runtime {
namespace {

/// Allocations start this much further into a huge page each, so that equal entries fall in different
/// cache sets.
constexpr Index kStagger = 67 * kCacheLine;
constexpr Index kStaggerPeriod = 61;

/// Runs along x that are closer than twice this are held as one.
constexpr Index kNear = 64;

}  // namespace

Buffer::Buffer(Index bytes) : allocation_(nullptr, std::free), bytes_(bytes) {
  const Index slack = kCacheLine * std::max(entry_stride(Pool::Real), entry_stride(Pool::Int));
  const Index alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  allocation_.reset(std::calloc(bytes + alignment + 2 * slack, 1));
  if (!allocation_) throw OutOfMemory{static_cast<double>(bytes), 0};
  char* start = static_cast<char*>(allocation_.get()) + slack;
  data_ = start + (-reinterpret_cast<std::intptr_t>(start) & (alignment - 1));
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(data_, bytes, MADV_HUGEPAGE);
#endif
}

void Buffer::reserve(Index bytes) {
  // What is reserved is swept all the time, so it gets whole huge pages unless it is tiny.
  if (bytes > bytes_) *this = Buffer(bytes > kHugePage / 16 ? round_up(bytes, kHugePage) : bytes);
}

Arrays::Arrays(const Solver& solver, Index pad, const std::array<Intervals, 3>& held)
    : solver_(solver),
      pad_(pad),
      held_(held),
      infos_(kDescription.arrays.begin(), kDescription.arrays.end()) {
  lay_out_rows();
  for (const ArrayInfo& info : infos_) {
    const int interleaved = kDescription.interleaved[static_cast<int>(info.pool)];
    int& positions = pools_[static_cast<int>(info.pool)].positions;
    positions = std::max(positions, static_cast<int>(round_up(info.position + 1, interleaved)));
  }
  require_memory();
  for (const Pool pool : {Pool::Real, Pool::Int}) lay_out(pool);
}

/// Each run keeps its place within a cache line.
void Arrays::lay_out_rows() {
  for (const Interval& each : held_[0]) {
    if (!runs_.empty() && each.begin - runs_.back().end < 2 * kNear) {
      runs_.back().end = each.end;
      continue;
    }
    const Index start = runs_.empty() ? 0 : round_up(runs_.back().end + runs_.back().shift, kWidestVector);
    runs_.push_back({each.end, start - round_down(std::max<Index>(each.begin, 0), kWidestVector)});
  }
}

Index Arrays::extent(int axis) const {
  if (axis == 0) return runs_.back().end + runs_.back().shift - std::min<Index>(held_[0][0].begin, 0);
  Index count = 0;
  for (const Interval& each : held_[axis]) count += each.size();
  return count;
}

/// Reckons in doubles, so that nothing overflows before the refusal.
void Arrays::require_memory() const {
  double bytes = 0;
  for (const Pool pool : {Pool::Real, Pool::Int}) {
    const auto row = static_cast<double>((extent(0) + pad_) * entry_bytes(pool) + kCacheLine);
    bytes += row * pools_[static_cast<int>(pool)].positions;
  }
  bytes *= static_cast<double>(extent(1)) * static_cast<double>(extent(2));
  const double available =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > available) throw OutOfMemory{bytes, available};
}

void Arrays::lay_out(Pool pool) {
  Geometry& geometry = pools_[static_cast<int>(pool)];
  geometry.row = skewed(round_up(extent(0) * entry_bytes(pool), kCacheLine)) + pad_ * entry_bytes(pool);
  const Index row_stride = geometry.row * kDescription.interleaved[static_cast<int>(pool)];
  const Index plane_stride = skewed(row_stride * extent(1));
  geometry.strides = {entry_stride(pool), row_stride, plane_stride};
  // A row or plane that is not held is found at the first that is.
  const int* low = kDescription.margins.low;
  const auto places = [&](int axis) {
    AxisTable<Index> table(with_margins(solver_, axis), low[axis] * geometry.strides[axis]);
    Index place = low[axis];
    for (const Interval& each : held_[axis]) {
      for (Index entry = each.begin; entry < each.end; ++entry)
        table[entry] = place++ * geometry.strides[axis];
    }
    return table;
  };
  geometry.rows = places(1);
  geometry.planes = places(2);

  // Entry 0 of a row starts a cache line. Its low ghosts share a line with the row before.
  const Index lead = round_up(-low[0] * entry_stride(pool), kCacheLine);
  geometry.origin = lead - low[1] * row_stride - low[2] * plane_stride;
  geometry.bytes = lead + plane_stride * extent(2);
}

View Arrays::view(int array, Index x) const {
  auto run = runs_.begin();
  while (run + 1 != runs_.end() && x >= run->end + kNear) ++run;
  const Geometry& geometry = pools_[static_cast<int>(pool(array))];
  return {origins_[array] + run->shift * entry_stride(pool(array)), geometry.rows.origin(),
          geometry.planes.origin()};
}

int Arrays::add_spare(Pool pool) {
  infos_.push_back({pool, pools_[static_cast<int>(pool)].positions++});
  return size() - 1;
}

std::vector<int> Arrays::allocate() {
  std::vector<int> fresh;
  if (static_cast<int>(origins_.size()) < size()) require_memory();
  for (int array = static_cast<int>(origins_.size()); array < size(); ++array) {
    const ArrayInfo info = infos_[array];
    if (info.position < 0) {
      origins_.push_back(nullptr);
      continue;
    }
    Geometry& geometry = pools_[static_cast<int>(info.pool)];
    const int interleaved = kDescription.interleaved[static_cast<int>(info.pool)];
    geometry.allocations.resize(geometry.positions);
    char*& allocation = geometry.allocations[info.position / interleaved];
    if (allocation == nullptr) {
      const Index stagger =
          geometry.bytes < kHugePage ? 0 : static_cast<Index>(buffers_.size()) % kStaggerPeriod * kStagger;
      allocation = buffers_.emplace_back(stagger + geometry.bytes).data() + stagger;
    }
    const Index lane = kDescription.layout == Layout::Aos ? entry_bytes(info.pool) : geometry.row;
    origins_.push_back(allocation + geometry.origin + info.position % interleaved * lane);
    fresh.push_back(array);
  }
  renamed_.resize(origins_.size());
  return fresh;
}

void Arrays::rename(const int* renaming, int count) {
  std::copy_n(origins_.begin(), count, renamed_.begin());
  for (int array = 0; array < count; ++array) origins_[array] = renamed_[renaming[array]];
}

}  // namespace paraiso::runtime
