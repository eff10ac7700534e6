// probes.csv and probes.npy.
#include <fmt/format.h>

#include <cstring>

#include "data/npy.hpp"
#include "runner/fields.hpp"
#include "runner/output/writers/log_writer.hpp"

namespace paraiso::runner {
namespace {

using runtime::TraceRow;

template <class T>
void append_bytes(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// The solver keeps what is read until that is collected.
class ProbesWriter : public LogWriter {
 public:
  ProbesWriter(const WriterContext& context, const vvm::Recording::Probes& probes, const Json& mark)
      : LogWriter(context), probes_(probes) {
    solver().keep_traces();
    if (probes.resample > 0) even_times_.emplace(probes.resample);
    if (!solver().comm().leads()) return;
    probes.is_npy ? open_array(context, mark)
                  : open_csv(kProbesLog, labels(), 0, mark, even_times_.has_value());
  }

  void write() override {
    asked_step_ = solver().now().step_count;
    if (solver().comm().size() == 1) collect();
  }

  void collect() override {
    std::vector<TraceRow> rows = solver().take_traces();
    if (!solver().comm().leads()) return;
    // A row that was passed over may yet be asked for, as the last of a run is.
    if (passed_over_) rows.insert(rows.begin(), *std::exchange(passed_over_, {}));
    for (TraceRow& row : rows) {
      if (even_times_) {
        add_evenly(row);
      } else if (row.step == asked_step_ || (row.step != resumed_step_ && is_due(row.step))) {
        add(row);
      } else if (&row == &rows.back()) {
        passed_over_ = std::move(row);
      }
    }
    if (probes_.is_npy && !rows.empty()) log().replace_heading(heading(count_));
  }

 private:
  void add_evenly(const TraceRow& row) {
    try {
      for (const TraceRow& even : even_times_->rows_up_to(row)) add(even);
    } catch (const std::invalid_argument& fault) {
      throw InputError(fault.what());
    }
  }

  [[nodiscard]] bool is_due(std::int64_t step) const {
    return !solver().program().probes_in_step || step % probes_.cadence.steps == 0;
  }

  [[nodiscard]] Cells labels() const {
    Cells all;
    for (const vvm::Field& field : probes_.values) {
      for (std::size_t slot = 0; slot < field.components.size(); ++slot) {
        for (std::int64_t point = 0; point < points_; ++point)
          all.push_back(fmt::format("{}@{}", label_of(field, slot), point));
      }
    }
    return all;
  }

  [[nodiscard]] std::string heading(std::int64_t rows) const {
    std::vector<data::NpyMember> members = {{"step", vvm::Type::Int64}, {"time"}};
    for (const vvm::Field& field : probes_.values) {
      const bool is_taken = field.name == "step" || field.name == "time";
      members.push_back({field.name + (is_taken ? "@" : ""), solver().program().real, field.is_complex,
                         file_shape(solver().program(), solver().problem(), field)});
    }
    return data::npy_header(members, rows);
  }

  [[nodiscard]] std::string record_of(const TraceRow& row) const {
    std::string bytes;
    append_bytes(bytes, row.step);
    append_bytes(bytes, row.time);
    const bool is_single = solver().program().real == vvm::Type::Float32;
    const double* first = row.values.data();
    for (const vvm::Field& field : probes_.values) {
      for (std::int64_t point = 0; point < points_; ++point) {
        for (std::int64_t slot = 0; slot < std::ssize(field.components); ++slot) {
          const double value = first[slot * points_ + point];
          is_single ? append_bytes(bytes, static_cast<float>(value)) : append_bytes(bytes, value);
        }
      }
      first += std::ssize(field.components) * points_;
    }
    return bytes;
  }

  /// The marks vouch for the heading of no rows, since the file's own changes.
  void open_array(const WriterContext& context, const Json& mark) {
    const std::string empty = heading(0);
    const std::string old = mark.is_null() ? "" : context.folder->contents(kProbesArray);
    const std::size_t length = record_of({.values = std::vector<double>(labels().size())}).size();
    OldRows parts = {{-1, empty}};
    LogMark reached;
    reached.pass(empty);
    bool is_marked = !mark.is_null() && reached.json() == mark.at("writer");
    for (std::size_t place = empty.size(); place + length <= old.size(); place += length) {
      std::int64_t step = 0;
      std::memcpy(&step, &old[place], sizeof step);
      if (step < parts.back().first || step > context.last_kept_step) break;
      reached.pass(parts.emplace_back(step, old.substr(place, length)).second);
      is_marked = is_marked || reached.json() == mark.at("writer");
    }
    if (!is_marked) parts.resize(1);
    if (!is_marked && !mark.is_null()) announce_fresh_start(kProbesArray, false);
    count_ = std::ssize(parts) - 1;
    const std::string rows = count_ > 0 ? old.substr(empty.size(), count_ * length) : "";
    open(kProbesArray, heading(count_) + rows, std::move(parts));
  }

  void add(const TraceRow& row) {
    if (probes_.is_npy) {
      count_ += add_bytes(row.step, record_of(row)) ? 1 : 0;
      return;
    }
    Cells cells;
    for (const double value : row.values)
      cells.push_back(number_text(vvm::Scalar::of_real(value), vvm::Type::Float64));
    add_cells(row.step, row.time, std::move(cells));
  }

  const vvm::Recording::Probes& probes_;
  const std::int64_t points_ = extents_of(solver().program(), solver().problem(), probes_.set)[0];
  const std::int64_t resumed_step_ = solver().now().step_count > 0 ? solver().now().step_count : -1;
  std::optional<runtime::EvenTimes> even_times_;
  std::optional<TraceRow> passed_over_;
  std::int64_t asked_step_ = -1;
  std::int64_t count_ = 0;  ///< Of the array's rows.
};

}  // namespace

bool is_array_of_traces(std::string_view bytes) {
  return bytes.starts_with(data::kNpyMagic) &&
         bytes.find("{'descr': [('step', ") == data::kNpyMagic.size() + 4;
}

std::unique_ptr<Writer> probes_writer(const WriterContext& context, const vvm::Recording::Probes& probes,
                                      const Json& mark) {
  return std::make_unique<ProbesWriter>(context, probes, mark);
}

}  // namespace paraiso::runner
