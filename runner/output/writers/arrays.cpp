// npy and csv, whose entries have x slowest.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/npy.hpp"
#include "runner/fields.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::runner {
namespace {

constexpr std::int64_t kRowsInUnit = 4096;

std::string csv_rows(const vvm::Program& program, const vvm::Problem& problem, const SharedArray& array,
                     const Span& rows, const char* entries) {
  const Region& shown = array.shown;
  const std::int64_t height = shown.end[1] - shown.begin[1];
  const std::int64_t depth = shown.end[2] - shown.begin[2];
  std::string text;
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    const vvm::Extents at = {row / depth / height, row / depth % height, row % depth};
    for (int axis = 0; axis < program.axes; ++axis)
      text += fmt::format("{},", math::coordinate(problem.low[axis], problem.high[axis], problem.cells[axis],
                                                  shown.begin[axis] + at[axis], false));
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
  const int axes = grid_axes(solver.program(), field);
  Shape shape = file_shape(solver.program(), solver.problem(), field);
  const Region shown = axes == 0 ? Region{{}, {1, 1, 1}} : shown_cells(output, grid_part(shape, axes));
  for (int axis = axes - 1; axis >= 0; --axis) {
    if (output.slice[axis]) shape.erase(shape.begin() + axis);
  }
  write_shared(solver, sink.spool, sink.file, {field.name, field.components, shown, true}, 0,
               data::npy_header(first_of(solver.program(), field).type, field.is_complex, shape));
}

void write_csv(const Solver& solver, const Sink& sink, const vvm::Recording::Output& output) {
  const vvm::Program& program = solver.program();
  const vvm::Problem& problem = solver.problem();
  std::string head = fmt::format("{}", fmt::join(std::span(vvm::kAxisNames).first(program.axes), ","));
  SharedArray array{.shown = shown_cells(output, problem.cells), .x_is_slowest = true};
  for (const vvm::Field& field : output.values) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) head += "," + label_of(field, slot);
    array.components.insert(array.components.end(), field.components.begin(), field.components.end());
  }
  const std::int64_t rows = array.shown.size();
  const auto rows_of = [rows](std::int64_t unit) {
    return Span{unit * kRowsInUnit, std::min((unit + 1) * kRowsInUnit, rows)};
  };
  const auto encode = [&program, &problem, array, rows_of](std::int64_t unit, const char* entries) {
    return Encoding::Unit{csv_rows(program, problem, array, rows_of(unit), entries)};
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
