// Fits a solver's settings to its grid: this rank's subdomain, what it holds, and its passes' depth.
#pragma once

#include <string>
#include <utility>

#include "runtime/plan/run_plan.hpp"
#include "runtime/plan/subdomain.hpp"

namespace paraiso::runtime {

/// Why a solver cannot do what it was asked.
struct Refusal {
  paraiso_status status;
  std::string message;
};

constexpr Index kPage = 4096;

/// Adds a cache line to a stride that would map neighbouring rows or planes to a few cache sets.
constexpr Index skewed(Index bytes) { return bytes % (kPage / 4) == 0 ? bytes + kCacheLine : bytes; }

inline std::string why_unsplit(int axis) {
  return std::string("ranks cannot share ") + "xyz"[axis] + ", since 'slide' may read any cell along it";
}

class Decomposition {
 public:
  /// It follows `settings.split`, and uses no network. Throws a Refusal of the settings.
  Decomposition(const Description& description, const paraiso_settings& settings, int rank);

  [[nodiscard]] const Description& description() const { return description_; }
  /// With no more stages, steps, skew and halo than the recipe and the parts allow.
  [[nodiscard]] const paraiso_settings& settings() const { return settings_; }
  [[nodiscard]] const Subdomain& subdomain() const { return subdomain_; }
  [[nodiscard]] Index cells(int axis) const { return settings_.cells[axis]; }
  [[nodiscard]] Interval whole_axis(const Margins& box, int axis) const {
    return Interval{0, cells(axis)}.widened(box, axis);
  }
  /// All the entries that an array has.
  [[nodiscard]] Interval whole_axis(int axis) const { return whole_axis(description_.margins, axis); }
  /// Those that this rank owns of a value with n + extra along each axis.
  [[nodiscard]] Region own_entries(const int* extra) const {
    Region box{};
    for (int axis = 0; axis < 3; ++axis) {
      const Interval own = subdomain_.own(axis);
      box.begin[axis] = own.begin;
      box.end[axis] = own.end + (own.end == cells(axis) ? extra[axis] : 0);
    }
    return box;
  }
  /// The entries of an axis that one vector of a folded kernel takes together.
  [[nodiscard]] Index fold(int axis) const { return axis == 1 ? description_.fold : 1; }
  /// Widened to whole folds.
  [[nodiscard]] Interval folded(const Interval& entries, int axis) const {
    return {round_down(entries.begin, fold(axis)), -round_down(-entries.end, fold(axis))};
  }
  /// Those that have memory: the held ones, in whole folds.
  [[nodiscard]] Intervals stored(int axis) const {
    Intervals entries;
    for (const Interval& each : held_[axis]) add(entries, folded(each, axis));
    return entries;
  }
  /// The entries along each axis that any routine may touch on this rank.
  [[nodiscard]] const std::array<Intervals, 3>& held() const { return held_; }
  /// How far those reach beyond its own cells, on every rank.
  [[nodiscard]] const Margins& depth() const { return depth_; }
  /// Of an array with so many entries along x.
  [[nodiscard]] Index row_bytes(Pool pool, Index entries) const {
    const Index bytes = description_.entry_bytes(pool);
    return skewed(round_up(entries * bytes, kCacheLine)) + settings_.pad * bytes;
  }
  /// Whether the array's pages are never touched, and so take no memory.
  [[nodiscard]] bool is_spared(int array) const {
    return settings_.skew > 0 && array < description_.arrays.size() && description_.arrays[array].is_spared;
  }

  /// Uniform values have a slot for each step of a time block, and then for each depth of loops or refills.
  [[nodiscard]] int uniform_slots() const { return settings_.time_block + loop_depth_; }
  [[nodiscard]] Index uniform_stride() const { return uniform_stride_; }
  /// Parameters, uniform fields and results.
  [[nodiscard]] int scalar_count() const;

 private:
  /// Gives the depth of all that any routine may touch, rubbish included, or why the parts are too thin.
  [[nodiscard]] std::pair<Margins, std::string> measure_halos() const;
  [[nodiscard]] Margins narrow_to_fit();

  const Description& description_;
  paraiso_settings settings_;
  Subdomain subdomain_;
  Margins depth_{};
  std::array<Intervals, 3> held_;
  int loop_depth_ = 1;
  Index uniform_stride_ = 0;
};

}  // namespace paraiso::runtime
