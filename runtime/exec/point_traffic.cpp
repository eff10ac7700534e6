#include "runtime/exec/point_traffic.hpp"

#include <bit>

#include "runtime/math/grid.hpp"
#include "runtime/plan/profiles.hpp"

namespace paraiso::runtime {
namespace {

using Triple = std::array<Index, 3>;

void send_and_receive(const paraiso_network& network, const std::vector<paraiso_parcel>& parcels) {
  const std::unique_ptr<void, void (*)(void*)> request(
      network.prepare(network.context, parcels.data(), static_cast<int>(parcels.size())), network.release);
  network.start(request.get());
  network.finish(request.get());
}

Index part_with(const Split& split, int axis, Index cell) {
  return ((cell + 1) * split.parts[axis] - 1) / split.cells[axis];
}

/// Calls `visit` once for each other rank in a box of parts, which wraps on periodic axes.
template <class Visit>
void for_other_ranks(const Subdomain& subdomain, const Triple& first, const Triple& last,
                     const Visit& visit) {
  const Split& split = subdomain.split();
  std::array<Interval, 3> parts;
  for (int axis = 0; axis < 3; ++axis) {
    const Interval wanted{first[axis], last[axis] + 1};
    parts[axis] = wanted.within(split.periodic[axis] ? Interval{first[axis], first[axis] + split.parts[axis]}
                                                     : Interval{0, split.parts[axis]});
  }
  const auto at = [&](int axis, Index part) { return math::wrapped(part, split.parts[axis]); };
  for (Index k = parts[2].begin; k < parts[2].end; ++k) {
    for (Index j = parts[1].begin; j < parts[1].end; ++j) {
      for (Index i = parts[0].begin; i < parts[0].end; ++i) {
        const auto rank =
            static_cast<int>(at(0, i) + split.parts[0] * (at(1, j) + split.parts[1] * at(2, k)));
        if (rank != subdomain.rank()) visit(rank);
      }
    }
  }
}

struct Furthest {
  Index parts;
  void merge(const Furthest& other) { parts = std::max(parts, other.parts); }
};

struct Bits {
  std::uint64_t bits;
  void merge(const Bits& other) { bits |= other.bits; }
};

}  // namespace

PointRoutes::PointRoutes(const Decomposition& grid, Addressees sent, const Triple& furthest)
    : network_(grid.settings().network), sent_(std::move(sent)) {
  Triple first{};
  Triple last{};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = grid.subdomain().position(axis) - furthest[axis];
    last[axis] = grid.subdomain().position(axis) + furthest[axis];
  }
  std::map<int, Index> counts;
  std::vector<paraiso_parcel> parcels;
  for_other_ranks(grid.subdomain(), first, last, [&](int rank) {
    counts[rank] = sent_.contains(rank) ? std::ssize(sent_.at(rank)) : 0;
    parcels.push_back({rank, 0, &received_[rank], sizeof(Index)});
    parcels.push_back({rank, 1, &counts[rank], sizeof(Index)});
  });
  if (!parcels.empty()) send_and_receive(*network_, parcels);
  std::erase_if(received_, [](const auto& each) { return each.second == 0; });
}

PointRoutes PointRoutes::to_owners(const Decomposition& grid, std::span<const PointCell> cells) {
  const Subdomain& subdomain = grid.subdomain();
  const Split& split = subdomain.split();
  const std::array own = {subdomain.own(0), subdomain.own(1), subdomain.own(2)};
  Addressees sent;
  std::array<Furthest, 3> furthest{};
  for (int point = 0; grid.settings().network != nullptr && point < std::ssize(cells); ++point) {
    Index rank = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const Index cell = cells[point][axis];
      const bool stays = cell >= own[axis].begin && cell < own[axis].end;
      const Index part = stays ? subdomain.position(axis) : part_with(split, axis, cell);
      const Index apart = std::abs(part - subdomain.position(axis));
      furthest[axis].merge({split.periodic[axis] ? std::min(apart, split.parts[axis] - apart) : apart});
      rank = rank * split.parts[axis] + part;
    }
    if (rank != subdomain.rank()) sent[static_cast<int>(rank)].push_back(point);
  }
  if (grid.settings().network != nullptr) combine_totals(*grid.settings().network, furthest.data(), 3);
  return {grid, std::move(sent), {furthest[0].parts, furthest[1].parts, furthest[2].parts}};
}

PointRoutes PointRoutes::to_holders(const Decomposition& grid, std::span<const PointCell> cells, int reach) {
  const Split& split = grid.subdomain().split();
  Triple depth{};
  Triple furthest{};
  for (int axis = 0; axis < 3; ++axis) {
    // A ghost repeats an entry from as deep inside, and faces lie one further.
    const Margins held = added(grid.depth(), grid.description().margins);
    depth[axis] = std::max(-held.low[axis], held.high[axis]) + reach + 1;
    furthest[axis] = split.parts[axis] == 1 ? 0 : depth[axis] / split.thinnest(axis) + 1;
  }
  Addressees sent;
  for (int point = 0; grid.settings().network != nullptr && point < std::ssize(cells); ++point) {
    const auto parts_at = [&](int side) {
      Triple parts{};
      for (int axis = 0; axis < 3; ++axis) {
        const Index cell = cells[point][axis] + side * depth[axis];
        const Index inside = math::wrapped(cell, split.cells[axis]);
        parts[axis] =
            part_with(split, axis, inside) + (cell - inside) / split.cells[axis] * split.parts[axis];
      }
      return parts;
    };
    for_other_ranks(grid.subdomain(), parts_at(-1), parts_at(1),
                    [&](int rank) { sent[rank].push_back(point); });
  }
  return {grid, std::move(sent), furthest};
}

void PointRoutes::trade(std::span<Column> columns) const {
  if (is_idle()) return;
  std::vector<Column> messages;
  std::vector<paraiso_parcel> parcels;
  const auto post = [&](int rank, bool is_sent, Column contents) {
    Column& kept = messages.emplace_back(std::move(contents));
    parcels.push_back({rank, is_sent ? 1 : 0, kept.data(), std::ssize(kept) * Index{sizeof(double)}});
  };
  for (const auto& [rank, count] : received_) post(rank, false, Column(count * columns.size()));
  for (const auto& [rank, points] : sent_) {
    Column contents;
    for (const Column& column : columns) {
      for (const int point : points) contents.push_back(column[point]);
    }
    post(rank, true, std::move(contents));
  }
  send_and_receive(*network_, parcels);
  for (auto contents = messages.begin(); const auto& [rank, count] : received_) {
    for (auto next = contents++->begin(); Column & column : columns) {
      column.insert(column.end(), next, next + count);
      next += count;
    }
  }
}

void merge_entries(const paraiso_network* network, Column& values) {
  constexpr Index kAtOnce = Index{1} << 20;
  std::vector<Bits> part;
  for (Index first = 0; network != nullptr && first < std::ssize(values); first += kAtOnce) {
    const std::span own = std::span(values).subspan(first, std::min(kAtOnce, std::ssize(values) - first));
    part.resize(own.size());
    std::ranges::transform(own, part.begin(), [](double value) { return std::bit_cast<Bits>(value); });
    combine_totals(*network, part.data(), std::ssize(part));
    std::ranges::transform(part, own.begin(), [](Bits bits) { return std::bit_cast<double>(bits); });
  }
}

}  // namespace paraiso::runtime
