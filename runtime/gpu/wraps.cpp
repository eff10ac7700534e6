#include "runtime/gpu/wraps.hpp"

#include <algorithm>

namespace paraiso::device {
namespace {

Region moved(Region box, const std::array<Index, 3>& shift, int sign) {
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] += sign * shift[axis];
    box.end[axis] += sign * shift[axis];
  }
  return box;
}

bool meet(const Region& one, const Region& other) {
  return !runtime::is_empty(runtime::common_part(one, other));
}

}  // namespace

bool WrapSet::add(char* origin, Pool pool, const Copy& copy) {
  std::vector<Copy>& copies = arrays_.try_emplace(origin, Array{pool, {}}).first->second.copies;
  if (std::ranges::any_of(copies, [&](const Copy& earlier) {
        return meet(copy.ghosts, earlier.ghosts) ||
               meet(copy.ghosts, moved(earlier.ghosts, earlier.shift, 1));
      }))
    return false;
  Boxes direct = {copy.ghosts};
  for (std::size_t each = 0, count = copies.size(); each < count; ++each) {
    Copy through = {moved(copies[each].ghosts, copy.shift, -1), copies[each].shift};
    if (!meet(through.ghosts, copy.ghosts)) continue;
    direct = runtime::outside(direct, through.ghosts);
    through.ghosts = runtime::common_part(through.ghosts, copy.ghosts);
    for (int axis = 0; axis < 3; ++axis) through.shift[axis] += copy.shift[axis];
    copies.push_back(through);
  }
  for (const Region& box : direct) copies.push_back({box, copy.shift});
  return true;
}

std::vector<Wraps> WrapSet::batches(const Storage& storage) const {
  std::vector<Wraps> all;
  const auto start_batch = [&] {
    Wraps& batch = all.emplace_back();
    for (const Pool pool : {Pool::Real, Pool::Int})
      std::ranges::copy(storage.strides(pool), batch.strides[static_cast<int>(pool)]);
  };
  for (const auto& [origin, array] : arrays_) {
    for (const auto& [ghosts, shift] : array.copies) {
      WrapJob job{.to = storage.offset(array.pool, ghosts.begin),
                  .from = storage.offset(array.pool, moved(ghosts, shift, 1).begin),
                  .pool = static_cast<int>(array.pool)};
      for (int axis = 0; axis < 3; ++axis)
        job.extents[axis] = static_cast<int>(ghosts.end[axis] - ghosts.begin[axis]);
      if (all.empty() || all.back().jobs.count == WrapJobs::kCapacity ||
          all.back().origins.count == Origins::kCapacity)
        start_batch();
      auto& [jobs, origins, strides] = all.back();
      if (origins.count == 0 || origins.items[origins.count - 1] != origin)
        origins.items[origins.count++] = origin;
      WrapJob* same = std::find_if(jobs.items, jobs.items + jobs.count, [&](const WrapJob& other) {
        return other.to == job.to && other.from == job.from && other.pool == job.pool &&
               std::ranges::equal(other.extents, job.extents);
      });
      if (same == jobs.items + jobs.count) jobs.items[jobs.count++] = job;
      same->arrays |= Word{1} << (origins.count - 1);
    }
  }
  return all;
}

}  // namespace paraiso::device
