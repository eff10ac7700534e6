#include "runtime/gpu/profiles.hpp"

#include "runtime/math/exact_sum.hpp"

namespace paraiso::device {
namespace {

constexpr Index kTotalsBytes = runtime::kMostCollected * Index{sizeof(math::ExactSum)};

/// As the kernels have it: an integer that is greater for a greater entry.
struct GreatestKey {
  Word key;

  void merge(const GreatestKey& other) { key = std::max(key, other.key); }
};

DeviceMemory zeroed_memory(Index bytes, cudaStream_t stream) {
  DeviceMemory memory = device_memory(bytes);
  check(cudaMemsetAsync(memory.get(), 0, bytes, stream));
  return memory;
}

}  // namespace

Profiles::Profiles(const Decomposition& grid, const Storage& storage, State& state, Queue& queue)
    : grid_(grid), storage_(storage), state_(state), queue_(queue) {
  if (layout_.bytes() == 0) return;
  entries_ = zeroed_memory(layout_.bytes(), queue.stream());
  if (kModule.add_to_totals != nullptr) totals_ = zeroed_memory(kTotalsBytes, queue.stream());
  const std::vector<runtime::Profile> places = profiles_at(grid.description(), layout_, entries_.get());
  const Index bytes = std::ssize(places) * Index{sizeof(runtime::Profile)};
  places_ = device_memory(bytes);
  char* staged = state.staging(bytes).first;
  std::ranges::copy(places, reinterpret_cast<runtime::Profile*>(staged));
  state.upload(places_.get(), staged, bytes);
  state.host().profiles = reinterpret_cast<const runtime::Profile*>(places_.get());
  state.host().slot_mask = layout_.slots() - 1;
}

Transfer Profiles::packing(int profile, const Region& box, char* buffer) const {
  const runtime::ProfileLayout::Place& place = layout_[profile];
  return packing_of(entries_.get() + place.offset_of(box.begin), place.strides, place.entry_bytes, box,
                    buffer);
}

template <class Total>
void Profiles::combine(Index count) {
  const Index bytes = count * Index{sizeof(Total)};
  char* own = state_.staging(bytes).first;
  state_.download(own, totals_.get(), bytes);
  runtime::combine_totals(*grid_.settings().network, reinterpret_cast<Total*>(own), count);
  state_.upload(totals_.get(), own, bytes);
}

void Profiles::collect(const runtime::CollectInfo& info) {
  using Kind = runtime::CollectInfo::Kind;
  const runtime::ProfileInfo& profile = grid_.description().profiles[info.profile];
  const Region own = grid_.own_entries(profile.extra);
  const bool sums = info.kind == Kind::Sum || info.kind == Kind::Histogram;
  const Index most = sums ? runtime::kMostCollected : kTotalsBytes / Index{sizeof(GreatestKey)};
  for (const Region& portion : runtime::portions_of(layout_[info.profile].entries, most)) {
    CollectJob job{.kind = static_cast<Index>(info.kind),
                   .is_int = profile.pool == Pool::Int ? 1 : 0,
                   .axes = info.kind == Kind::Histogram ? 0 : profile.axes,
                   .source = storage_.packing(info.array, own, nullptr),
                   .weights = info.weights < 0 ? Transfer{} : storage_.packing(info.weights, own, nullptr),
                   .results = reversed(packing(info.profile, portion, nullptr)),
                   .totals = totals_.get()};
    for (int axis = 0; axis < 3; ++axis) job.corner[axis] = portion.begin[axis] - own.begin[axis];
    queue_.add_to_totals(job);
    if (grid_.settings().network != nullptr)
      sums ? combine<math::ExactSum>(job.results.count()) : combine<GreatestKey>(job.results.count());
    queue_.store_totals(job);
  }
}

}  // namespace paraiso::device
