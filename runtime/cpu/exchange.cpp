// An exchange of halos between arrays in the processor's memory.
#include <cstring>
#include <utility>

#include "runtime/cpu/resources.hpp"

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

CpuExchange::CpuExchange(const std::vector<Halo>& halos, const Resources& resources, Buffer& outbox,
                         Buffer& inbox)
    : resources_(resources),
      sent_(resources.description, resources.grid.subdomain(), halos, true),
      received_(resources.description, resources.grid.subdomain(), halos, false),
      outbox_(outbox),
      inbox_(inbox) {
  outbox.reserve(sent_.bytes);
  inbox.reserve(received_.bytes);
}

/// A row's thread follows from its coordinates.
void CpuExchange::copy(const Messages& messages, char* buffer, bool packs) const {
  const Description& description = resources_.description;
  const Index parts = resources_.threads.parts_for(messages.bytes / kCacheLine);
  resources_.threads.share(parts, [&](Index part, int) {
    for (const auto& [array, region, offset] : messages.strips) {
      const Pool pool = resources_.arrays.pool(array);
      const View view = resources_.arrays.view(array, region.begin[0]);
      const auto copy_row =
          description.entry_bytes(pool) == sizeof(double) ? copy_entries<double> : copy_entries<float>;
      const Index stride = description.entry_stride(pool);
      const Index row_bytes = length(region, 0) * description.entry_bytes(pool);
      const auto row = [&, x = region.begin[0]](Index j, Index k) { return view.row(j, k) + x * stride; };
      char* packed = buffer + offset;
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
          copy_row(packed, row(j, k), length(region, 0), stride, packs);
        }
      }
    }
  });
}

void CpuExchange::start() {
  // A buffer moves when another of its users makes it grow.
  if (const std::array now = {inbox_.data(), outbox_.data()}; std::exchange(addresses_, now) != now)
    prepared_.reset(prepare_exchange(network_, received_, now[0], sent_, now[1]));
  copy(sent_, outbox_.data(), true);
  network_.start(prepared_.get());
}

void CpuExchange::finish() {
  network_.finish(prepared_.get());
  copy(received_, inbox_.data(), false);
}

}  // namespace paraiso::runtime
