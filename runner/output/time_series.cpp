// diagnostics.csv and probes.csv.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runner/field_shapes.hpp"
#include "runner/output/writer.hpp"
#include "vvm/math/grid.hpp"

namespace paraiso::runner {
namespace {

using Cells = std::vector<std::string>;
using vvm::Scalar;

Cells with_clock(Cells columns) {
  columns.insert(columns.begin(), {"step", "time"});
  return columns;
}

class SeriesWriter : public Writer {
 public:
  SeriesWriter(const Desk& desk, const std::string& name, Cells columns, const Json& mark,
               std::function<Cells()> measure)
      : solver_(desk.solver), measure_(std::move(measure)) {
    if (desk.folder != nullptr) log_.emplace(*desk.folder, name, with_clock(std::move(columns)), mark);
  }

  void write() override {
    Cells row = measure_();
    row.insert(row.begin(), {fmt::to_string(solver_.now().step_count), fmt::to_string(solver_.now().time)});
    if (log_) log_->add_row(row);
  }

  Json mark() override { return log_ ? log_->mark() : Json(); }

 private:
  const Solver& solver_;
  std::function<Cells()> measure_;
  std::optional<Log> log_;
};

/// One of the entries around a point.
struct Corner {
  int component = 0;
  vvm::Extents entry{};
  double weight = 1;

  [[nodiscard]] Region region() const { return {entry, {entry[0] + 1, entry[1] + 1, entry[2] + 1}}; }
};

/// Between the last entry and a wall, the line through the last two goes on.
std::vector<Corner> corners_around(const Solver& solver, int component, const vvm::Point& point) {
  const vvm::Problem& problem = solver.problem();
  const vvm::Component& declared = solver.program().components[component];
  std::vector<Corner> corners = {{component}};
  for (int axis = 0; axis < solver.program().axes; ++axis) {
    const std::int64_t entries = solver.entries(component)[axis];
    if (entries == 1) continue;
    const double position = (point[axis] - problem.low[axis]) / (problem.high[axis] - problem.low[axis]) *
                                static_cast<double>(problem.cells[axis]) -
                            (declared.staggered[axis] != 0 ? 0 : 0.5);
    auto below = static_cast<std::int64_t>(std::floor(position));
    if (!solver.program().periodic[axis]) below = std::clamp<std::int64_t>(below, 0, entries - 2);
    const double share = position - static_cast<double>(below);
    for (Corner corner : std::exchange(corners, {})) {
      const double weight = corner.weight;
      for (const int side : {0, 1}) {
        corner.entry[axis] = math::wrapped(below + side, entries);
        corner.weight = weight * (side == 0 ? 1 - share : share);
        if (corner.weight != 0) corners.push_back(corner);
      }
    }
  }
  return corners;
}

/// The leader adds the corners up in one order, so the sums do not depend on which ranks hold them.
class Prober {
 public:
  Prober(const Solver& solver, const vvm::Recording::Probes& probes) : solver_(solver) {
    for (const vvm::Field& field : probes.values) {
      for (std::size_t slot = 0; slot < field.components.size(); ++slot) {
        for (std::size_t point = 0; point < probes.points.size(); ++point) {
          columns.push_back(fmt::format("{}@{}", label_of(field, slot), point));
          std::ranges::copy(corners_around(solver, field.components[slot], probes.points[point]),
                            std::back_inserter(corners_));
          ends_.push_back(corners_.size());
        }
      }
    }
    for (std::size_t place = 0; place < corners_.size(); ++place) {
      if (corners_[place].region().within(solver.own(corners_[place].component)).size() == 1)
        own_.push_back({place});
    }
  }

  Cells operator()() {
    for (Reading& reading : own_) {
      const Corner& corner = corners_[reading.corner];
      reading.value = solver_.get(corner.component, corner.region())[0].as_double(
          solver_.program().components[corner.component].type);
    }
    std::vector<double> values(corners_.size());
    for (const std::string& message :
         solver_.team().gather({reinterpret_cast<const char*>(own_.data()), own_.size() * sizeof(Reading)})) {
      for (std::size_t byte = 0; byte < message.size(); byte += sizeof(Reading)) {
        Reading reading;
        std::memcpy(&reading, &message[byte], sizeof reading);
        values[reading.corner] = reading.value;
      }
    }
    Cells row;
    for (std::size_t place = 0;
         const std::size_t end : solver_.team().leads() ? std::span(ends_) : std::span<std::size_t>()) {
      double sum = 0;
      for (; place < end; ++place) sum += corners_[place].weight * values[place];
      row.push_back(number_text(Scalar::of_real(sum), vvm::Type::Float64));
    }
    return row;
  }

  Cells columns;

 private:
  struct Reading {
    std::size_t corner = 0;
    double value = 0;
  };

  const Solver& solver_;
  std::vector<Corner> corners_;
  std::vector<std::size_t> ends_;  ///< Of each column's corners.
  std::vector<Reading> own_;
};

}  // namespace

std::unique_ptr<Writer> diagnostics_writer(const Desk& desk, const Json& mark) {
  const vvm::Program& program = desk.solver.program();
  Cells columns = diagnostic_labels(program);
  // A log that was begun without the counts goes on without them, so that it stays in one piece.
  const Cells others(columns.begin(),
                     columns.end() - std::ranges::count(program.diagnostics, true, &vvm::Reading::is_count));
  if (has_columns(mark, with_clock(others))) columns = others;
  return std::make_unique<SeriesWriter>(
      desk, "diagnostics.csv", columns, mark, [&solver = desk.solver, width = columns.size()] {
        const vvm::Block& block = solver.program().block(vvm::BlockId::Diagnostics);
        const std::vector<Scalar> results = solver.run_block(vvm::BlockId::Diagnostics);
        Cells row;
        for (const vvm::Reading& reading : solver.program().diagnostics) {
          for (const int result : reading.results)
            row.push_back(number_text(results[result], block.graph[block.results[result]].type));
        }
        row.resize(width);
        return row;
      });
}

std::unique_ptr<Writer> probes_writer(const Desk& desk, const vvm::Recording::Probes& probes,
                                      const Json& mark) {
  const Prober prober(desk.solver, probes);
  return std::make_unique<SeriesWriter>(desk, "probes.csv", prober.columns, mark, prober);
}

}  // namespace paraiso::runner
