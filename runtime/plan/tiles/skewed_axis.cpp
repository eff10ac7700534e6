#include "runtime/plan/tiles/skewed_axis.hpp"

#include <algorithm>
#include <map>

#include "runtime/math/grid.hpp"
#include "runtime/plan/tiles/pass_plan.hpp"

namespace paraiso::runtime {
namespace {

struct Turn {
  int band;
  int round;

  bool operator==(const Turn&) const = default;
};

constexpr Turn kBeforeAll = {-1, 0};
constexpr Turn kAfterAll = {-2, 0};

bool precedes(const Bands& bands, const Turn& a, const Turn& b) {
  if (a == kBeforeAll || b == kAfterAll) return true;
  if (a.band < 0 || b.band < 0) return false;
  if (a.band == b.band) return a.round <= b.round;
  return a.band == bands.after(b.band) && a.round < bands.head && b.round >= bands.tail;
}

/// The first turn that comes before neither.
Turn latest(const Bands& bands, const Turn& a, const Turn& b) {
  const auto tail_of = [&](const Turn& turn) {
    return Turn{turn.band, std::max(turn.round, static_cast<int>(bands.tail))};
  };
  for (const Turn& each : {a, b, tail_of(a), tail_of(b)}) {
    if (precedes(bands, a, each) && precedes(bands, b, each)) return each;
  }
  return kAfterAll;
}

/// Of an op: how far into a band it starts, and how far it trails.
struct Slant {
  Index start = 0;
  Index lag = 0;
};

std::vector<Slant> slants_of(const Dataflow& flow, int axis) {
  std::vector<Slant> slants;
  std::vector<Slant> readers(flow.versions.size());  // what an op needs that overwrites it with no drift
  for (const Op& op : flow.ops) {
    Slant own;
    const auto follow = [&](const Slant& other, Index start, Index lag) {
      own = {std::max(own.start, other.start + start), std::max(own.lag, other.lag + lag)};
    };
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
      if (const int maker = op.inputs[input].after; maker != kNone)
        follow(slants[maker], -op.footprint(input).low[axis], op.footprint(input).high[axis]);
    }
    for (const int output : op.outputs) {
      const Version& version = flow.versions[output];
      if (version.follows == kNone || readers[version.follows].lag + readers[version.follows].start == 0)
        continue;
      const int drift = version.drift[axis] - flow.versions[version.follows].drift[axis];
      follow(readers[version.follows], drift, -drift);
    }
    for (std::size_t input = 0; input < op.inputs.size() && op.fill == nullptr; ++input) {
      Slant& others = readers[op.inputs[input].version];
      others = {std::max(others.start, own.start + op.footprint(input).high[axis]),
                std::max(others.lag, own.lag - op.footprint(input).low[axis])};
    }
    slants.push_back(own);
  }
  return slants;
}

/// What happens to one entry of a version.
struct Life {
  Turn born = kBeforeAll;
  Turn written = kBeforeAll;
  Turn touched = kBeforeAll;
  int first_op = kNone;
  int last_op = kNone;
};

class AxisSkewer {
 public:
  AxisSkewer(const Dataflow& flow, const Decomposition& grid, const AxisCut& cut)
      : flow_(flow), grid_(grid), cut_(cut) {
    for (const Interval& each : cut.own) cells_ += each.size();
    // On a rank at a periodic seam, the cells at the far end come first.
    first_cell_ = cut.own.back().begin;
  }

  SkewedAxis run() {
    Index widest = 0;
    for (const Slant& slant : slants_) widest = std::max(widest, slant.start + slant.lag);
    Bands& bands = plan_.bands;
    bands.is_ring = grid_.description().periodic[axis_] && cells_ == grid_.cells(axis_);
    bands.head = widest / cut_.thickness + 1;
    bands.count = static_cast<int>(std::clamp<Index>(cells_ / (bands.head * cut_.thickness), 1, cut_.bands));
    // In one band, all turns are in order, so this ends.
    for (;; bands.count /= 2) {
      bands.tail = cells_ / bands.count / cut_.thickness;
      if (time_ops()) break;
    }
    place_versions();
    return std::move(plan_);
  }

 private:
  struct Tenant {
    int version = kNone;
    Index entry = 0;
  };

  [[nodiscard]] Index band_start(Index band) const { return cells_ * band / plan_.bands.count; }

  [[nodiscard]] Turn wanted_turn(int op, Index entry) const {
    const auto [start, lag] = slants_[op];
    Index along = entry - first_cell_;
    if (grid_.description().periodic[axis_]) {
      const Index first = plan_.bands.is_ring ? start : (cells_ - grid_.cells(axis_)) / 2;
      along = first + math::wrapped(along - first, grid_.cells(axis_));
    }
    const Index band =
        std::clamp<Index>(((along - start + 1) * plan_.bands.count - 1) / cells_, 0, plan_.bands.count - 1);
    return {static_cast<int>(band),
            static_cast<int>(std::max<Index>(along - band_start(band) + lag, 0) / cut_.thickness)};
  }

  Life& life(int version, Index entry) {
    lives_[version].resize(cut_.ring);
    return lives_[version][positions_[entry]];
  }

  /// Calls `visit(life, writes)` for all that the op touches when it acts on the entry.
  template <class Visit>
  void for_each_access(const Op& op, Index entry, const Visit& visit) {
    for (const int version : op.outputs) visit(life(version, entry), true);
    if (op.fill != nullptr) visit(life(op.inputs[0].version, entry), true);
    Interval read{entry, entry + 1};
    if (op.fill != nullptr && op.fill->axis == axis_) {
      const Index source = math::wrapped(entry, grid_.cells(axis_));
      read = op.fill->bound == Bound::Wrap ? Interval{source, source + 1}
                                           : rule_sources(grid_, *op.fill, entry > 0);
    }
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
      const Interval all = read.widened(op.footprint(input), axis_).within(grid_.whole_axis(axis_));
      for (Index each = all.begin; each < all.end; ++each) visit(life(op.inputs[input].version, each), false);
    }
  }

  [[nodiscard]] Intervals entries_of(int index) const {
    const FillInfo* fill = flow_.ops[index].fill;
    if (fill == nullptr || fill->axis != axis_) return footprint_.ops[index];
    Intervals ends;
    for (const Interval& each : footprint_.ops[index]) {
      for (const bool high : {false, true}) add(ends, each.within(filled_entries(grid_, *fill, high)));
    }
    return ends;
  }

  /// The slant only suggests a turn. An op waits for whatever it depends on, and a fill for no more.
  bool time_entry(int index, Index entry) {
    const Op& op = flow_.ops[index];
    Turn turn = op.fill != nullptr ? kBeforeAll : wanted_turn(index, entry);
    for_each_access(op, entry, [&](const Life& life, bool writes) {
      turn = latest(plan_.bands, turn, writes ? life.touched : life.written);
    });
    if (turn == kAfterAll) return false;
    if (turn == kBeforeAll) turn = wanted_turn(index, entry);
    for_each_access(op, entry, [&](Life& life, bool writes) {
      if (life.first_op == kNone) life = {.born = writes ? turn : kBeforeAll, .first_op = index};
      if (writes) life.written = turn;
      life.touched = latest(plan_.bands, life.touched, turn);
      life.last_op = index;
    });

    std::vector<SkewedAxis::Round>& rounds = plan_.rounds[turn.band];
    if (turn.round >= std::ssize(rounds)) rounds.resize(turn.round + 1);
    SkewedAxis::Round& acts = rounds[turn.round];
    if (acts.empty() || acts.back().op != index || acts.back().entries.end != entry)
      acts.push_back({index, {entry, entry}});
    ++acts.back().entries.end;
    return true;
  }

  bool time_ops() {
    lives_.assign(flow_.versions.size(), {});
    plan_.rounds.assign(plan_.bands.count,
                        std::vector<SkewedAxis::Round>(std::max<Index>(plan_.bands.tail, 1)));
    for (int index = 0; index < std::ssize(flow_.ops); ++index) {
      for (const Interval& each : entries_of(index)) {
        for (Index entry = each.begin; entry < each.end; ++entry) {
          if (!time_entry(index, entry)) return false;
        }
      }
    }
    return true;
  }

  /// The entry of the version before that the same op may still be reading when it writes this one.
  [[nodiscard]] Tenant replaced_by(const Tenant& next) const {
    const Version& version = flow_.versions[next.version];
    if (version.follows == kNone) return {};
    return {version.follows,
            next.entry - version.drift[axis_] + flow_.versions[version.follows].drift[axis_]};
  }

  bool gives_way(const Tenant& old, const Tenant& next) {
    if (old.version == kNone) return true;
    const Life& ending = life(old.version, old.entry);
    const Life& starting = life(next.version, next.entry);
    const Tenant replaced = replaced_by(next);
    const bool is_replaced = old.version == replaced.version && old.entry == replaced.entry;
    return old.version != next.version && precedes(plan_.bands, ending.touched, starting.born) &&
           ending.last_op < starting.first_op + (is_replaced ? 1 : 0);
  }

  Index spare_for(const Tenant& next, std::vector<Tenant>& tenants) {
    const auto spares = tenants.begin() + cut_.ring;
    auto found = std::find_if(spares, tenants.end(), [&](const Tenant& old) { return gives_way(old, next); });
    if (found == tenants.end()) found = tenants.emplace(found);
    return found - tenants.begin();
  }

  void place_versions() {
    std::map<int, std::vector<Tenant>> homes;
    plan_.places.resize(flow_.versions.size());
    plan_.place_count = cut_.ring;
    for (int number = 0; number < std::ssize(flow_.versions); ++number) {
      const Version& version = flow_.versions[number];
      if (lives_[number].empty() && flow_.is_initial(number)) continue;
      std::vector<Tenant>& tenants = homes.try_emplace(version.home, cut_.ring).first->second;
      AxisTable<Index>& places = plan_.places[number] =
          own_places(grid_, axis_, cut_.ring, version.drift[axis_]);
      for (const Interval& held : grid_.held()[axis_]) {
        for (Tenant next{number, held.begin}; next.entry < held.end; ++next.entry) {
          if (life(number, next.entry).first_op == kNone) continue;
          Index& place = places[next.entry];
          if (!gives_way(tenants[place], next)) place = spare_for(next, tenants);
          tenants[place] = next;
        }
      }
      plan_.place_count = std::max(plan_.place_count, std::ssize(tenants));
    }
  }

  const Dataflow& flow_;
  const Decomposition& grid_;
  const AxisCut& cut_;
  const int axis_ = cut_.axis;
  const TileFootprint footprint_ = tile_footprint(flow_, grid_, axis_, cut_.own);
  const std::vector<Slant> slants_ = slants_of(flow_, axis_);
  const AxisTable<Index> positions_ = own_places(grid_, axis_, cut_.ring, 0);
  Index cells_ = 0;
  Index first_cell_ = 0;
  std::vector<std::vector<Life>> lives_;  ///< By version, and by position among the entries that are held.
  SkewedAxis plan_;
};

}  // namespace

SkewedAxis skew_axis(const Dataflow& flow, const Decomposition& grid, const AxisCut& cut) {
  return AxisSkewer(flow, grid, cut).run();
}

AxisTable<Index> own_places(const Decomposition& grid, int axis, Index ring, Index drift) {
  const Intervals& held = grid.held()[axis];
  AxisTable<Index> places(table_entries(grid, axis, {held.front().begin, held.back().end}), 0);
  Index place = math::wrapped(-drift, ring);
  for (const Interval& each : held) {
    for (Index entry = each.begin; entry < each.end; ++entry)
      places[entry] = std::exchange(place, place + 1 < ring ? place + 1 : 0);
  }
  return places;
}

}  // namespace paraiso::runtime
