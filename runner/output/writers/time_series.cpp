// diagnostics.csv and probes.csv.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runner/fields.hpp"
#include "runner/output/writers/writer.hpp"
#include "runtime/math/grid.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

using Cells = std::vector<std::string>;
using vvm::Scalar;

Cells with_clock(Cells columns) {
  columns.insert(columns.begin(), {"step", "time"});
  return columns;
}

/// The rows that a leg keeps of an earlier log, under its heading. Empty if it is not the marked one.
std::string kept_text(const WriterContext& context, const std::string& name, const Json& mark) {
  std::string text = mark.is_null() ? "" : saved_text(*context.folder, name);
  if (!text.ends_with('\n') && !mark.is_null() && text.size() + 1 == mark.at("writer").at("size"))
    text += '\n';
  if (mark.is_null() || !begins_as_marked(text, mark.at("writer"))) return "";
  const std::size_t size = mark.at("writer").at("size");
  const std::vector<std::string_view> lines = whole_lines(text);
  // Nothing vouches for the rows after the mark, in a file that has been saved again.
  const bool is_untouched = text == context.folder->contents(name);
  std::size_t end = lines[0].size() + 1;
  std::int64_t last_step = -1;
  for (const std::string_view row : std::span(lines).subspan(1)) {
    const std::int64_t step = step_at(row, 0).value_or(-1);
    const bool is_whole =
        std::ranges::count(row, ',') == std::ranges::count(lines[0], ',') && row.find('\0') == row.npos;
    if (step <= last_step || step > context.last_kept_step || !is_whole || (end >= size && !is_untouched))
      break;
    last_step = step;
    end += row.size() + 1;
  }
  text.resize(end < size ? 0 : end);
  return text;
}

class LogWriter : public Writer {
 public:
  /// A log that began without the last `optional` columns goes on without them, to stay in one piece.
  LogWriter(const WriterContext& context, const std::string& name, Cells columns, std::ptrdiff_t optional,
            const Json& mark)
      : solver_(context.solver) {
    if (context.folder == nullptr) return;
    columns = with_clock(std::move(columns));
    std::string text = kept_text(context, name, mark);
    if (text.starts_with(row_of({columns.begin(), columns.end() - optional})))
      columns.resize(columns.size() - optional);
    if (!text.starts_with(row_of(columns))) {
      if (!mark.is_null())
        context.folder->notify(
            fmt::format("{} starts afresh, because {}", name,
                        text.empty() ? "it is not as the run left it" : "its columns have changed"));
      text = row_of(columns);
    }
    width_ = columns.size();
    log_.emplace(*context.folder, name, text);
    for (const std::string_view row : whole_lines(text)) {
      last_step_ = step_at(row, 0).value_or(-1);
      old_rows_.emplace_back(last_step_, std::string(row) + '\n');
    }
    pass_old_rows(solver_.now());
  }

  [[nodiscard]] Json mark() override {
    pass_old_rows(solver_.now());
    return mark_.json();
  }

  void sync() const override { log_->sync(); }

 protected:
  void add_row(const Moment& moment, Cells row) {
    if (!log_ || moment.step_count <= last_step_) return;
    row.insert(row.begin(), {fmt::to_string(moment.step_count), fmt::to_string(moment.time)});
    row.resize(width_);
    log_->add_rows(row_of(row));
    pass_old_rows(moment);
    mark_.pass(row_of(row));
  }

  [[nodiscard]] Solver& solver() const { return solver_; }

 private:
  /// A leg that replays a killed one finds rows ahead of it, which its checkpoints must not count.
  void pass_old_rows(const Moment& moment) {
    for (; !old_rows_.empty() && old_rows_[0].first <= moment.step_count; old_rows_.pop_front())
      mark_.pass(old_rows_[0].second);
  }

  Solver& solver_;
  LogMark mark_;
  std::deque<std::pair<std::int64_t, std::string>> old_rows_;  ///< With their steps.
  std::optional<Log> log_;
  std::size_t width_ = 0;
  std::int64_t last_step_ = -1;  ///< Of the rows that earlier legs wrote.
};

class DiagnosticsWriter : public LogWriter {
 public:
  DiagnosticsWriter(const WriterContext& context, const Json& mark)
      : LogWriter(context, kDiagnosticsLog, diagnostic_labels(context.solver.program()),
                  std::ranges::count(context.solver.program().diagnostics, true, &vvm::Reading::is_count),
                  mark) {}

  void write() override {
    const vvm::Block& block = solver().program().block(vvm::BlockId::Diagnostics);
    const std::vector<Scalar> results = solver().run_block(vvm::BlockId::Diagnostics);
    Cells row;
    for (const vvm::Reading& reading : solver().program().diagnostics) {
      for (const int result : reading.results)
        row.push_back(number_text(results[result], block.graph[block.results[result]].type));
    }
    add_row(solver().now(), std::move(row));
  }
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
    const double position =
        entry_at(solver.program(), problem, axis, declared.staggered[axis] != 0, point[axis]);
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

Cells probe_labels(const vvm::Recording::Probes& probes) {
  Cells labels;
  for (const vvm::Field& field : probes.values) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) {
      for (std::size_t point = 0; point < probes.points.size(); ++point)
        labels.push_back(fmt::format("{}@{}", label_of(field, slot), point));
    }
  }
  return labels;
}

/// Each rank keeps what it reads until that is collected. The leader then adds the corners up in one order,
/// so the sums do not depend on which ranks hold them.
class ProbesWriter : public LogWriter {
 public:
  ProbesWriter(const WriterContext& context, const vvm::Recording::Probes& probes, const Json& mark)
      : LogWriter(context, kProbesLog, probe_labels(probes), 0, mark) {
    for (const vvm::Field& field : probes.values) {
      for (const int component : field.components) {
        for (const vvm::Point& point : probes.points) {
          std::ranges::copy(corners_around(solver(), component, point), std::back_inserter(corners_));
          ends_.push_back(corners_.size());
        }
      }
    }
    for (std::size_t place = 0; place < corners_.size(); ++place) {
      const int component = corners_[place].component;
      if (corners_[place].region().within(solver().own(component)).size() == 1 &&
          (solver().program().components[component].has_array() || solver().comm().leads()))
        own_.push_back(place);
    }
  }

  void write() override {
    for (const std::size_t place : own_) {
      const Corner& corner = corners_[place];
      const Reading reading{moments_.size() * corners_.size() + place,
                            solver().get(corner.component, corner.region())[0].as_double(
                                solver().program().components[corner.component].type)};
      readings_.append(reinterpret_cast<const char*>(&reading), sizeof reading);
    }
    moments_.push_back(solver().now());
    if (solver().comm().size() == 1) collect();
  }

  void collect() override {
    if (moments_.empty()) return;
    const std::vector<Moment> moments = std::exchange(moments_, {});
    const std::vector<std::string> messages = solver().comm().gather(std::exchange(readings_, {}));
    if (!solver().comm().leads()) return;
    std::vector<double> values(moments.size() * corners_.size());
    for (const std::string& message : messages) {
      for (std::size_t byte = 0; byte < message.size(); byte += sizeof(Reading)) {
        Reading reading;
        std::memcpy(&reading, &message[byte], sizeof reading);
        values[reading.place] = reading.value;
      }
    }
    auto value = values.begin();
    for (const Moment& moment : moments) {
      Cells row;
      for (std::size_t place = 0; const std::size_t end : ends_) {
        double sum = 0;
        for (; place < end; ++place) sum += corners_[place].weight * *value++;
        row.push_back(number_text(Scalar::of_real(sum), vvm::Type::Float64));
      }
      add_row(moment, std::move(row));
    }
  }

 private:
  struct Reading {
    std::size_t place = 0;  ///< Among the corners of all the moments.
    double value = 0;
  };

  std::vector<Corner> corners_;
  std::vector<std::size_t> ends_;  ///< Of each column's corners.
  std::vector<std::size_t> own_;
  std::vector<Moment> moments_;
  std::string readings_;
};

}  // namespace

std::unique_ptr<Writer> diagnostics_writer(const WriterContext& context, const Json& mark) {
  return std::make_unique<DiagnosticsWriter>(context, mark);
}

std::unique_ptr<Writer> probes_writer(const WriterContext& context, const vvm::Recording::Probes& probes,
                                      const Json& mark) {
  return std::make_unique<ProbesWriter>(context, probes, mark);
}

}  // namespace paraiso::runner
