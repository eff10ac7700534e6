#include "runtime/exec/resampling.hpp"

#include "runtime/exec/resampled_rows.hpp"

namespace paraiso::runtime {
namespace {

Region own_cells(const Decomposition& grid, int rank) {
  const Subdomain subdomain(grid.subdomain().split(), grid.settings().network == nullptr ? 0 : rank);
  Region box{};
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] = subdomain.own(axis).begin;
    box.end[axis] = subdomain.own(axis).end;
  }
  return box;
}

Region moved(Region box, const Cells& by, Index times = 1) {
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] += times * by[axis];
    box.end[axis] += times * by[axis];
  }
  return box;
}

}  // namespace

GridTransfer::GridTransfer(Resampler resampler, const GridInUse& from, const GridInUse& to)
    : resampler_(resampler), from_(from), to_(to) {
  const int rank = (network_ == nullptr ? to : from).grid.subdomain().rank();
  const Region core = core_of(rank);
  if (!is_empty(core)) {
    Stencils taps = taps_for(core);
    for (int axis = 0; axis < 3; ++axis) {
      if (from.grid.description().periodic[axis])
        taps[axis] = wrapped_taps(taps[axis], from.grid.cells(axis));
    }
    core_ = to.engine.prepare_resampling(from.engine, taps, core);
  }
  rims_ = rims_of(rank);
  if (network_ != nullptr) prepare_messages();
}

Stencils GridTransfer::taps_for(const Region& targets) const {
  Stencils taps;
  for (int axis = 0; axis < 3; ++axis)
    taps[axis] = taps_along(resampler_, from_.grid.cells(axis), to_.grid.cells(axis),
                            {targets.begin[axis], targets.end[axis]});
  return taps;
}

/// With the ghosts at walls, and with what wraps along an axis that is not split.
Region GridTransfer::owned_sources(int rank) const {
  Region box = own_cells(from_.grid, rank);
  const Split& split = from_.grid.subdomain().split();
  for (int axis = 0; axis < 3; ++axis) {
    if (split.periodic[axis] && split.parts[axis] > 1) continue;
    if (box.begin[axis] == 0) --box.begin[axis];
    if (box.end[axis] == split.cells[axis]) ++box.end[axis];
  }
  return box;
}

Region GridTransfer::core_of(int rank) const {
  const Region owned = owned_sources(rank);
  Region core = own_cells(to_.grid, rank);
  const Stencils taps = taps_for(core);
  for (int axis = 0; axis < 3; ++axis) {
    for (const math::Taps& each : taps[axis]) {
      if (each.entries[0] < owned.begin[axis]) ++core.begin[axis];
      if (each.entries[each.count - 1] >= owned.end[axis]) --core.end[axis];
    }
  }
  return core;
}

std::vector<GridTransfer::Rim> GridTransfer::rims_of(int rank) const {
  std::vector<Rim> rims;
  for (const Region& targets : outside({own_cells(to_.grid, rank)}, core_of(rank))) {
    Rim& rim = rims.emplace_back(Rim{targets, {}, taps_for(targets)});
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<math::Taps>& taps = rim.taps[axis];
      const int first = taps.front().entries[0];
      rim.sources.begin[axis] = first;
      rim.sources.end[axis] = taps.back().entries[taps.back().count - 1] + 1;
      for (math::Taps& each : taps) {
        for (int& entry : each.entries) entry -= first;
      }
    }
  }
  return rims;
}

/// Those of the rims' sources that `owner` has, with room for them in the buffer and a parcel for `partner`.
void GridTransfer::add_pieces(const std::vector<Rim>& rims, int owner, int partner,
                              std::vector<Piece>& pieces) {
  constexpr int kImages = 27;
  const Split& split = from_.grid.subdomain().split();
  const Index before = std::ssize(buffer_);
  Region owned = owned_sources(owner);
  for (int axis = 0; axis < 3; ++axis) {
    if (!split.periodic[axis]) continue;
    owned.begin[axis] = std::max<Index>(owned.begin[axis], 0);
    owned.end[axis] = std::min(owned.end[axis], split.cells[axis]);
  }
  for (int image = 0; image < kImages; ++image) {
    Cells shift = {image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
    bool exists = true;
    for (int axis = 0; axis < 3; ++axis) {
      exists = exists && (shift[axis] == 0 || split.periodic[axis]);
      shift[axis] *= split.cells[axis];
    }
    for (std::size_t rim = 0; exists && rim < rims.size(); ++rim) {
      const Region part = common_part(owned, moved(rims[rim].sources, shift, -1));
      if (is_empty(part)) continue;
      pieces.push_back({partner, rim, part, shift, std::ssize(buffer_)});
      buffer_.resize(buffer_.size() + volume(part));
    }
  }
  if (partner != network_->rank && std::ssize(buffer_) > before)
    parcels_.push_back({partner, owner == network_->rank ? 1 : 0, nullptr,
                        (std::ssize(buffer_) - before) * Index{sizeof(paraiso_scalar)}});
}

void GridTransfer::prepare_messages() {
  const Cells& parts = from_.grid.subdomain().split().parts;
  const int own = network_->rank;
  for (int rank = 0; rank < parts[0] * parts[1] * parts[2]; ++rank) {
    if (rank == own) continue;
    add_pieces(rims_, rank, rank, received_);
    add_pieces(rims_of(rank), own, rank, sent_);
  }
  add_pieces(rims_, own, own, received_);
  for (char* next = reinterpret_cast<char*>(buffer_.data()); paraiso_parcel & parcel : parcels_)
    parcel.data = std::exchange(next, next + parcel.bytes);
  exchange_ = {network_->prepare(network_->context, parcels_.data(), static_cast<int>(parcels_.size())),
               network_->release};
}

template <class T>
void GridTransfer::compute_rim(std::size_t number, int to) {
  const Rim& rim = rims_[number];
  const Region& box = rim.sources;
  std::vector<T> sources(volume(box));
  const auto row = [&](Index j, Index k) {
    return sources.data() + (j + k * (box.end[1] - box.begin[1])) * (box.end[0] - box.begin[0]);
  };
  for (const Piece& piece : received_) {
    if (piece.rim != number) continue;
    const Region part = moved(moved(piece.owned, piece.shift), std::to_array(box.begin), -1);
    const paraiso_scalar* next = &buffer_[piece.offset];
    for (Index k = part.begin[2]; k < part.end[2]; ++k) {
      for (Index j = part.begin[1]; j < part.end[1]; ++j) {
        for (Index i = part.begin[0]; i < part.end[0]; ++i) row(j, k)[i] = entry_of<T>(*next++);
      }
    }
  }
  RowResampler<T> resampler(rim.taps[0]);
  std::vector<T> results(rim.taps[0].size());
  std::vector<paraiso_scalar> values;
  values.reserve(volume(rim.targets));
  for (const math::Taps& z : rim.taps[2]) {
    for (const math::Taps& y : rim.taps[1]) {
      resampler.run(y, z, row, 1, results.data());
      std::ranges::transform(results, std::back_inserter(values), scalar_of<T>);
    }
  }
  to_.engine.set_box(to, rim.targets, values.data());
}

void GridTransfer::run(int from, int to) {
  if (exchange_) {
    from_.engine.pull();
    for (const Piece& piece : sent_) from_.engine.get_box(from, piece.owned, &buffer_[piece.offset]);
    network_->start(exchange_.get());
    for (const Piece& piece : received_) {
      if (piece.rank == network_->rank) from_.engine.get_box(from, piece.owned, &buffer_[piece.offset]);
    }
  }
  if (core_) core_->run(from, to);
  if (!exchange_) return;
  network_->finish(exchange_.get());
  to_.engine.pull();
  for (std::size_t rim = 0; rim < rims_.size(); ++rim)
    with_entry_type(to_.grid.description(), Pool::Real, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) compute_rim<T>(rim, to);
    });
}

}  // namespace paraiso::runtime
