#include "runtime/cpu/exchange.hpp"

#include <cstring>
#include <utility>

namespace paraiso::runtime {
namespace {

constexpr Index kRowsInTurn = 8;
constexpr Index kPlanesAhead = 2;

Index length(const Region& region, int axis) { return region.end[axis] - region.begin[axis]; }

template <class Entry>
void copy_entries(char* packed, char* row, Index count, Index stride, bool packs) {
  if (stride == sizeof(Entry) && count > 8) {
    std::memcpy(packs ? packed : row, packs ? row : packed, count * stride);
    return;
  }
  for (Index entry = 0; entry < count; ++entry, packed += sizeof(Entry), row += stride)
    std::memcpy(packs ? packed : row, packs ? row : packed, sizeof(Entry));
}

}  // namespace

Exchange::Exchange(const std::vector<Halo>& halos, const Subdomain& part, const paraiso_network& network,
                   const Arrays& arrays, Threads& threads, Buffer& outbox, Buffer& inbox)
    : network_(network),
      arrays_(arrays),
      threads_(threads),
      sent_{outbox},
      received_{inbox},
      prepared_(nullptr, network.release) {
  for (const bool is_sent : {false, true}) {
    Side& side = is_sent ? sent_ : received_;
    for (const int rank : part.neighbours()) {
      const Index before = side.bytes;
      add_pieces(halos, is_sent ? Subdomain(part.split(), rank) : part, is_sent ? network.rank : rank, side);
      if (side.bytes > before) parcels_.push_back({rank, is_sent ? 1 : 0, nullptr, side.bytes - before});
    }
    side.buffer.reserve(side.bytes);
  }
}

/// A buffer moves when another of its users makes it grow.
void Exchange::address_parcels() {
  std::array next = {received_.buffer.data(), sent_.buffer.data()};
  bool has_moved = !prepared_;
  for (paraiso_parcel& parcel : parcels_) {
    has_moved = has_moved || parcel.data != next[parcel.is_sent];
    parcel.data = std::exchange(next[parcel.is_sent], next[parcel.is_sent] + parcel.bytes);
  }
  if (has_moved)
    prepared_.reset(network_.prepare(network_.context, parcels_.data(), static_cast<int>(parcels_.size())));
}

void Exchange::add_pieces(const std::vector<Halo>& halos, const Subdomain& receiver, int sender,
                          Side& side) const {
  for (const Halo& halo : halos) {
    for (const auto& [rank, region] : receiver.strips(halo)) {
      if (rank != sender) continue;
      side.pieces.push_back({halo.array, region, side.bytes});
      side.bytes +=
          length(region, 0) * length(region, 1) * length(region, 2) * entry_bytes(arrays_.pool(halo.array));
    }
  }
}

/// Pieces may overlap, so a row's thread follows from its coordinates.
void Exchange::copy(const Side& side, bool packs) const {
  const Index parts = threads_.parts_for(side.bytes / kCacheLine);
  threads_.share(parts, [&](Index part, int) {
    for (const auto& [array, region, offset] : side.pieces) {
      const Pool pool = arrays_.pool(array);
      const View view = arrays_.view(array, region.begin[0]);
      const auto copy_row = entry_bytes(pool) == sizeof(double) ? copy_entries<double> : copy_entries<float>;
      const Index row_bytes = length(region, 0) * entry_bytes(pool);
      const auto row = [&, x = region.begin[0]](Index j, Index k) {
        return view.row(j, k) + x * entry_stride(pool);
      };
      char* packed = side.buffer.data() + offset;
      for (Index k = region.begin[2]; k < region.end[2]; ++k) {
        for (Index j = region.begin[1]; j < region.end[1]; ++j, packed += row_bytes) {
          if (parts > 1 &&
              static_cast<std::uint64_t>(j / kRowsInTurn + k) % parts != static_cast<std::uint64_t>(part))
            continue;
          // A few rows of each plane are too little for the processor to see a pattern in.
          for (Index byte = 0;
               byte < row_bytes && length(region, 1) < kRowsInTurn && k + kPlanesAhead < region.end[2];
               byte += kCacheLine)
            __builtin_prefetch(row(j, k + kPlanesAhead) + byte);
          copy_row(packed, row(j, k), length(region, 0), entry_stride(pool), packs);
        }
      }
    }
  });
}

void Exchange::start() {
  address_parcels();
  copy(sent_, true);
  network_.start(prepared_.get());
}

void Exchange::finish() const {
  network_.finish(prepared_.get());
  copy(received_, false);
}

}  // namespace paraiso::runtime
