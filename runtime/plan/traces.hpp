// What probes read, and which of that is kept. Runs and libraries share this.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

namespace paraiso::runtime {

struct TraceRow {
  std::int64_t step = 0;
  double time = 0;
  std::vector<double> values;  ///< By component, and then by point.
};

/// A paraiso_trace_reader, whose context is a vector of rows.
inline void add_trace_row(void* rows, std::int64_t step, double time, const double* values,
                          std::int64_t count) {
  static_cast<std::vector<TraceRow>*>(rows)->push_back({step, time, {values, values + count}});
}

/// A sum of time steps that should reach a multiple of an interval may fall short of it by rounding.
constexpr double kEarly = 1 - 1e-9;

/// The first multiple of the interval that a time has not yet reached.
inline double next_multiple_after(double time, double interval) {
  interval *= kEarly;
  const double count = std::floor(time / interval);
  const double next =
      (count * interval > time ? count : count + ((count + 1) * interval > time ? 1 : 2)) * interval;
  return next > time && std::isfinite(next) ? next : std::nextafter(time, HUGE_VAL);
}

/// Turns a row for each step into rows at the multiples of an interval, on the line between two steps. Each
/// has the number of the later step.
class EvenTimes {
 public:
  explicit EvenTimes(double interval) : interval_(interval) {}

  /// Throws std::invalid_argument if the interval is so short that the rows would fill the memory.
  [[nodiscard]] std::vector<TraceRow> rows_up_to(const TraceRow& row) {
    constexpr double kMostInAStep = 1e5;
    if (last_ && row.time - last_->time > kMostInAStep * interval_)
      throw std::invalid_argument(
          "the probes' 'resample' asks for over 100,000 rows in one step; make it longer");
    std::vector<TraceRow> rows;
    if (!last_ && row.step == 0) rows.push_back(row);
    for (double count = last_ ? std::floor(last_->time / (interval_ * kEarly)) + 1 : HUGE_VAL;
         count <= std::floor(row.time / (interval_ * kEarly)); ++count) {
      TraceRow& even = rows.emplace_back(TraceRow{row.step, count * interval_, row.values});
      const double share = std::fmax((row.time - even.time) / (row.time - last_->time), 0);
      for (std::size_t each = 0; each < even.values.size(); ++each)
        even.values[each] += share * (last_->values[each] - row.values[each]);
    }
    last_ = row;
    return rows;
  }

 private:
  double interval_;
  std::optional<TraceRow> last_;
};

}  // namespace paraiso::runtime
