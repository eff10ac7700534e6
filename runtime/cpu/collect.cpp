// Reduces an array along some axes, or into bins. Sums are exact until their one rounding.
#include <array>
#include <cmath>

#include "runtime/cpu/resources.hpp"
#include "runtime/cpu/widest_vectors.hpp"
#include "runtime/math/arithmetic.hpp"
#include "runtime/math/exact_sum.hpp"

namespace paraiso::runtime {
namespace {

/// The most entries of a row that are reduced side by side, and how many are if they all go into one result.
constexpr Index kMostLanes = 256;
constexpr Index kFoldedLanes = 32;
using LaneValues = std::array<double, kMostLanes>;

/// For each lane: a sum, the rounding errors of that sum, and the size of what even those have lost.
struct LaneSums {
  LaneValues high;
  LaneValues low;
  LaneValues lost;

  /// Knuth's error-free sum, twice.
  [[gnu::always_inline]] void add(Index lane, double term) {
    const auto add_to = [](double& level, double addend) {
      const double before = std::exchange(level, level + addend);
      const double taken = level - before;
      return (before - (level - taken)) + (addend - taken);
    };
    lost[lane] += std::abs(add_to(low[lane], add_to(high[lane], term)));
  }
};

struct GreatestTotal {
  double greatest = -HUGE_VAL;

  void merge(const GreatestTotal& other) { greatest = math::sticky_max(greatest, other.greatest); }
  [[nodiscard]] double value() const { return greatest; }
};

class Collector {
 public:
  Collector(const Resources& resources, const CollectInfo& info, const ProfileLayout::Place& place,
            char* memory)
      : resources_(resources), info_(info), place_(place), memory_(memory) {}

  void collect() {
    if (info_.kind == CollectInfo::Kind::Histogram) return sum_by_bin();
    for (const Region& portion : portions_of(place_.entries, kMostCollected))
      info_.kind == CollectInfo::Kind::Sum ? collect<math::ExactSum>(portion)
                                           : collect<GreatestTotal>(portion);
  }

 private:
  [[nodiscard]] bool keeps(int axis) const { return (profile_.axes >> axis & 1) != 0; }

  /// The rank's own entries that go into these of the profile.
  [[nodiscard]] Region source_of(Region results) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!keeps(axis)) results.end[axis] = own_.end[axis];
    }
    return common_part(results, own_);
  }

  /// The entries from (i, j, k) on, as doubles side by side.
  const double* row_of(int array, const Index* first, Index count, LaneValues& room) const {
    const Pool pool = resources_.arrays.pool(array);
    const Index stride = resources_.arrays.stride(pool, 0);
    const char* row = (array == info_.array ? view_ : weights_).row(first[1], first[2]);
    if (stride == 1 && resources_.description.entry_bytes(pool) == sizeof(double))
      return reinterpret_cast<const double*>(row) + first[0];
    with_entry_type(resources_.description, pool, [&]<class T>(T) {
      for (Index lane = 0; lane < count; ++lane)
        room[lane] = reinterpret_cast<const T*>(row)[(first[0] + lane) * stride];
    });
    return room.data();
  }

  /// Calls `visit(first, terms, count)` for runs of the box's rows, which are at most `lanes` long.
  template <class Visit>
  void for_runs(const Region& box, Index lanes, const Visit& visit) const {
    LaneValues room;
    for (Index k = box.begin[2]; k < box.end[2]; ++k) {
      for (Index j = box.begin[1]; j < box.end[1]; ++j) {
        for (Index i = box.begin[0]; i < box.end[0]; i += lanes) {
          const std::array first = {i, j, k};
          const Index count = std::min(lanes, box.end[0] - i);
          visit(first.data(), row_of(info_.array, first.data(), count, room), count);
        }
      }
    }
  }

  /// Each of these two gives the `values` of one run of results, or on ranks their `totals`.
  PARAISO_WIDEST_VECTORS void reduce(const Region& source, Index results, double* values,
                                     math::ExactSum* totals) const {
    const math::SubnormalMode keeps_errors(false);
    const Index lanes = keeps(0) ? results : kFoldedLanes;
    LaneSums sums;
    for (LaneValues* each : {&sums.high, &sums.low, &sums.lost}) std::fill_n(each->begin(), lanes, 0.0);
    for_runs(source, lanes, [&](const Index*, const double* terms, Index count) {
#pragma omp simd
      for (Index lane = 0; lane < count; ++lane) sums.add(lane, terms[lane]);
    });
    for (Index lane = results; lane < lanes; ++lane) {
      sums.add(0, sums.high[lane]);
      sums.add(0, sums.low[lane]);
      sums.lost[0] += sums.lost[lane];
    }
    for (Index lane = 0; lane < results; ++lane) {
      values[lane] = sums.high[lane] + sums.low[lane];
      if (sums.lost[lane] == 0 && totals == nullptr) continue;
      math::ExactSum exact;
      if (sums.lost[lane] == 0) {
        exact.add(sums.high[lane]);
        exact.add(sums.low[lane]);
      } else {
        Region line = source;
        if (keeps(0)) line.end[0] = (line.begin[0] += lane) + 1;
        for_runs(line, kMostLanes, [&](const Index*, const double* terms, Index count) {
          for (Index each = 0; each < count; ++each) exact.add(terms[each]);
        });
      }
      totals != nullptr ? void(totals[lane] = exact) : void(values[lane] = exact.value());
    }
  }

  PARAISO_WIDEST_VECTORS void reduce(const Region& source, Index results, double* values,
                                     GreatestTotal* totals) const {
    const Index lanes = keeps(0) ? results : kFoldedLanes;
    std::fill_n(values, lanes, -HUGE_VAL);
    for_runs(source, lanes, [&](const Index*, const double* terms, Index count) {
      for (Index lane = 0; lane < count; ++lane)
        values[lane] = math::sticky_max(values[lane], sign_ * terms[lane]);
    });
    for (Index lane = results; lane < lanes; ++lane) values[0] = math::sticky_max(values[0], values[lane]);
    for (Index lane = 0; lane < results && totals != nullptr; ++lane) totals[lane] = {values[lane]};
  }

  void store(const Index* entry, double value) const {
    char* to = memory_ + place_.offset_of(entry);
    if (info_.kind == CollectInfo::Kind::Least || info_.kind == CollectInfo::Kind::Greatest)
      value = sign_ * value + 0.0;  // -0 becomes +0
    if (profile_.pool == Pool::Int) {
      *reinterpret_cast<std::int32_t*>(to) = static_cast<std::int32_t>(static_cast<Index>(value));
    } else if (place_.entry_bytes == sizeof(float)) {
      *reinterpret_cast<float*>(to) = static_cast<float>(value);
    } else {
      *reinterpret_cast<double*>(to) = value;
    }
  }

  template <class Total>
  void store_combined(const Region& portion, std::vector<Total>& totals) const {
    if (network_ != nullptr) combine_totals(*network_, totals.data(), std::ssize(totals));
    auto total = totals.begin();
    for (Index k = portion.begin[2]; k < portion.end[2]; ++k) {
      for (Index j = portion.begin[1]; j < portion.end[1]; ++j) {
        for (Index i = portion.begin[0]; i < portion.end[0]; ++i)
          store(std::array{i, j, k}.data(), total++->value());
      }
    }
  }

  /// Threads take different results, so none has to merge another's.
  template <class Total>
  void collect(const Region& portion) const {
    std::vector<Total> totals(network_ != nullptr ? volume(portion) : 0);
    const Region source = source_of(portion);
    Region results = portion;
    for (int axis = 0; axis < 3; ++axis) {
      if (keeps(axis))
        std::tie(results.begin[axis], results.end[axis]) = std::pair(source.begin[axis], source.end[axis]);
    }
    if (is_empty(results)) return store_combined(portion, totals);
    const auto length = [](const Region& box, int axis) { return box.end[axis] - box.begin[axis]; };
    const Index parts = resources_.threads.parts_for(volume(source));
    const Index rows = length(results, 1) * length(results, 2);
    const Index lanes =
        std::min(round_up((length(results, 0) * rows - 1) / parts + 1, kWidestVector), kMostLanes);
    const Index runs = (length(results, 0) - 1) / lanes + 1;
    resources_.threads.share(parts, [&](Index part, int) {
      for (Index run = rows * runs * part / parts; run < rows * runs * (part + 1) / parts; ++run) {
        const Index i = results.begin[0] + run % runs * lanes;
        const Index j = results.begin[1] + run / runs % length(results, 1);
        const Index k = results.begin[2] + run / runs / length(results, 1);
        const Index count = std::min(lanes, results.end[0] - i);
        const Index position =
            i - portion.begin[0] +
            length(portion, 0) * (j - portion.begin[1] + length(portion, 1) * (k - portion.begin[2]));
        LaneValues values;
        reduce(source_of({{i, j, k}, {i + count, j + 1, k + 1}}), count, values.data(),
               totals.empty() ? nullptr : &totals[position]);
        for (Index lane = 0; lane < count && totals.empty(); ++lane)
          store(std::array{i + lane, j, k}.data(), values[lane]);
      }
    });
    if (!totals.empty()) store_combined(portion, totals);
  }

  void sum_by_bin() const {
    const Index parts = resources_.threads.parts_for(volume(own_));
    const Boxes portions = portions_of(own_, (volume(own_) - 1) / (4 * parts) + 1);
    std::vector<std::vector<math::ExactSum>> sums(parts, std::vector<math::ExactSum>(profile_.count));
    resources_.threads.share(parts, [&](Index part, int) {
      LaneValues room;
      for (Index each = part; each < std::ssize(portions); each += parts) {
        for_runs(portions[each], kMostLanes, [&](const Index* first, const double* bins, Index count) {
          const double* weights = row_of(info_.weights, first, count, room);
          for (Index lane = 0; lane < count; ++lane) {
            if (bins[lane] >= 0 && bins[lane] < profile_.count)
              sums[part][static_cast<int>(bins[lane])].add(weights[lane]);
          }
        });
      }
    });
    for (Index part = 1; part < parts; ++part) {
      for (int bin = 0; bin < profile_.count; ++bin) sums[0][bin].merge(sums[part][bin]);
    }
    store_combined(place_.entries, sums[0]);
  }

  const Resources& resources_;
  const CollectInfo& info_;
  const ProfileLayout::Place& place_;
  char* memory_;
  const ProfileInfo& profile_ = resources_.description.profiles[info_.profile];
  const paraiso_network* network_ = resources_.grid.settings().network;
  const Region own_ = resources_.grid.own_entries(profile_.extra);
  const View view_ = resources_.arrays.view(info_.array, own_.begin[0]);
  const View weights_ = info_.weights < 0 ? View{} : resources_.arrays.view(info_.weights, own_.begin[0]);
  const double sign_ = info_.kind == CollectInfo::Kind::Least ? -1 : 1;
};

}  // namespace

void collect_profile(const Resources& resources, const CollectInfo& info, const ProfileLayout::Place& place,
                     char* memory) {
  Collector(resources, info, place, memory).collect();
}

}  // namespace paraiso::runtime
