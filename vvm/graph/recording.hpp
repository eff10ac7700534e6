// What a run writes down, and when.
#pragma once

#include <set>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

/// Every so many steps, or so much simulated time, or at exactly some times. With none, never.
struct Cadence {
  std::int64_t steps = 0;
  double interval = 0;
  std::vector<double> times;  ///< Rising.

  [[nodiscard]] bool is_periodic() const { return steps > 0 || interval > 0; }
};

using Point = std::array<double, kMaxAxes>;

struct Recording {
  enum class Format : std::uint8_t { VtkHdf, Npy, Png, Csv, Vtp };
  static constexpr std::array<std::string_view, 5> kFormats = {"vtkhdf", "npy", "png", "csv", "vtp"};

  struct Output {
    Format format = Format::VtkHdf;
    std::string name;  ///< For its files. It may be empty.
    /// Where the format cannot show a value at its own place, that is averaged to the cell centres here, and
    /// VTKHDF also keeps it as it is in `staggered`.
    std::vector<Field> values;
    std::vector<Field> staggered;
    Cadence cadence;
    std::array<std::optional<std::int64_t>, kMaxAxes> slice;  ///< The one cell to show along an axis.
    std::string colormap;
    std::optional<std::array<double, 2>> range;
    bool is_log = false;
    bool is_annotated = false;
    /// If its values are all of one set's points, as csv or vtp. The latter's first is their position in
    /// space.
    SetId set = kNoSet;
  };

  struct Probes {
    std::vector<Field> values;   ///< Their components are traced, in this order.
    std::vector<Field> on_grid;  ///< Only for a library, which also gives them whole.
    SetId set = kNoSet;
    std::vector<Point> points;  ///< Unless that is one of the recipe's own.
    Cadence cadence;
    double resample = 0;  ///< If not 0, rows are this far apart in time.
    bool is_npy = false;
  };

  struct Checkpoints {
    std::int64_t steps = 0;
    double minutes = 0;
  };

  std::vector<Output> outputs;
  std::optional<Probes> probes;
  std::optional<Checkpoints> checkpoints;
  Cadence log;  ///< Of diagnostics.
  /// Only for a caller who may ask for them: those of each stretched axis's cells, and then of its faces.
  std::array<std::vector<Field>, kMaxAxes> coordinates;

  /// The times at which a step must end, rising.
  [[nodiscard]] std::vector<double> landings() const {
    std::set<double> all;
    for (const Output& output : outputs) all.insert(output.cadence.times.begin(), output.cadence.times.end());
    return {all.begin(), all.end()};
  }

  [[nodiscard]] bool is_asked_for() const {
    return !outputs.empty() || probes || checkpoints || log.is_periodic();
  }
};

}  // namespace paraiso::vvm
