// npy and csv, whose entries have x slowest.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/npy.hpp"
#include "runner/fields.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"
#include "runtime/math/grid.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

constexpr std::int64_t kRowsInUnit = 4096;

/// By axis, those of the cells that are shown. An axis with none has no column.
using Coordinates = std::array<std::vector<double>, vvm::kMaxAxes>;

/// One entry along all other axes.
Region only_along(const std::vector<int>& axes, const Region& whole) {
  Region region{{}, {1, 1, 1}};
  for (const int axis : axes)
    std::tie(region.begin[axis], region.end[axis]) = std::pair(whole.begin[axis], whole.end[axis]);
  return region;
}

std::string csv_rows(const vvm::Program& program, const Coordinates& coordinates, const SharedArray& array,
                     const Span& rows, const char* entries) {
  const Region& shown = array.shown;
  const std::int64_t height = shown.end[1] - shown.begin[1];
  const std::int64_t depth = shown.end[2] - shown.begin[2];
  std::string text;
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    const vvm::Extents at = {row / depth / height, row / depth % height, row % depth};
    for (int axis = 0; axis < program.axes; ++axis) {
      if (!coordinates[axis].empty()) text += fmt::format("{},", coordinates[axis][at[axis]]);
    }
    for (const int component : array.components) {
      const vvm::Type type = program.components[component].type;
      text += number_text(unpack(entries, type), type) + ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace

void write_whole_file(Communicator& comm, Spool& spool, Folder* folder, const std::string& name,
                      const std::function<void(const Sink&)>& write) {
  const std::filesystem::path place = folder != nullptr ? folder->path() / name : "";
  const std::filesystem::path draft = folder != nullptr ? base::draft_beside(place) : "";
  const std::shared_ptr<void> removes_draft(nullptr, [draft](void*) { unlink(draft.c_str()); });
  const auto file = std::make_shared<SharedFile>(comm, draft, place);
  write({spool, file});
  // On several ranks the leader's job may wait long for the others', and must hold no file open.
  if (comm.leads()) spool.add([file] { file->opened().close(); });
  spool.add_after_all([folder, draft, name, removes_draft] { folder->publish(draft, name); });
}

void write_npy(const Solver& solver, const vvm::Field& field, const Sink& sink,
               const vvm::Recording::Output& output) {
  const std::vector<int> axes = axes_of(solver.program(), first_of(solver.program(), field));
  Shape shape = file_shape(solver.program(), solver.problem(), field);
  const vvm::Extents size = grid_part(solver.program(), solver.problem(), field);
  const bool is_sliced = first_of(solver.program(), field).set == vvm::kNoSet;
  const Region shown = is_sliced ? only_along(axes, shown_cells(output, size)) : Region{{}, size};
  for (auto each = std::ssize(axes); is_sliced && each-- > 0;) {
    if (output.slice[axes[each]]) shape.erase(shape.begin() + each);
  }
  write_shared(solver, sink.spool, sink.file, {field.name, field.components, shown, true}, 0,
               data::npy_header(first_of(solver.program(), field).type, field.is_complex, shape));
}

void write_csv(const Solver& solver, const Sink& sink, const vvm::Recording::Output& output) {
  const vvm::Program& program = solver.program();
  const vvm::Problem& problem = solver.problem();
  // Uniform values alone are written for every cell.
  vvm::Component widest{.axes = 0};
  for (const vvm::Field& field : output.values)
    widest.axes |= first_of(program, field).uniform ? 0 : first_of(program, field).axes;
  const std::vector<int> axes = axes_of(program, widest.axes == 0 ? vvm::Component() : widest);
  SharedArray array{.shown = only_along(axes, shown_cells(output, problem.cells)), .x_is_slowest = true};
  std::string head;
  const auto places = std::make_shared<Coordinates>();
  for (const int axis : axes) {
    head.append(head.empty() ? "" : ",").append(vvm::kAxisNames[axis]);
    (*places)[axis] =
        coordinates(program, problem, axis, false, array.shown.begin[axis], array.shown.end[axis]);
  }
  for (const vvm::Field& field : output.values) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) head += "," + label_of(field, slot);
    array.components.insert(array.components.end(), field.components.begin(), field.components.end());
  }
  const std::int64_t rows = array.shown.size();
  const auto rows_of = [rows](std::int64_t unit) {
    return Span{unit * kRowsInUnit, std::min((unit + 1) * kRowsInUnit, rows)};
  };
  const auto encode = [&program, places, array, rows_of](std::int64_t unit, const char* entries) {
    return Encoding::Unit{csv_rows(program, *places, array, rows_of(unit), entries)};
  };
  write_encoded(solver, sink.spool, sink.file, array,
                {head + '\n', (rows + kRowsInUnit - 1) / kRowsInUnit, rows_of, encode});
}

void save_fields(Solver& solver, const std::filesystem::path& folder, const Notify& notify) {
  std::optional<Folder> results;
  if (solver.comm().leads()) results.emplace(folder, notify);
  Spool spool(solver.comm(), 2 * kRoundBytes, [] { return false; });
  solver.while_settled([&] {
    for (const vvm::Field& field : solver.program().fields) {
      if (results) results->vacate(field.name + ".npy");
      write_whole_file(solver.comm(), spool, results ? &*results : nullptr, field.name + ".npy",
                       [&](const Sink& sink) { write_npy(solver, field, sink); });
    }
  });
  spool.finish();
}

}  // namespace paraiso::runner
