// npy and csv, whose entries have x slowest.
#include <fmt/format.h>

#include "data/npy.hpp"
#include "runner/fields.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::runner {
namespace {

using data::NpyType;
using vvm::Scalar;
using vvm::Type;

NpyType npy_type(Type type, bool is_complex) {
  if (is_complex) return type == Type::Float32 ? NpyType::Complex64 : NpyType::Complex128;
  constexpr std::array kTypes = {NpyType::Bool, NpyType::Int32, NpyType::Int64, NpyType::Float32,
                                 NpyType::Float64};
  return kTypes[static_cast<int>(type)];
}

/// Boxes that follow each other in a file. On several ranks they must be small, and on one they are quicker
/// to copy if they are a few entries wide.
std::vector<Region> slabs_of(const Region& all, bool must_be_small) {
  constexpr std::int64_t kSlabEntries = std::int64_t{1} << 16;
  const std::int64_t depth = all.end[2] - all.begin[2];
  const std::int64_t height = all.end[1] - all.begin[1];
  const std::int64_t width = std::max<std::int64_t>(must_be_small ? 1 : 8, kSlabEntries / (height * depth));
  const std::int64_t rows = width > 1 ? height : std::max<std::int64_t>(kSlabEntries / depth, 1);
  std::vector<Region> slabs;
  for (std::int64_t i = all.begin[0]; i < all.end[0]; i += width) {
    for (std::int64_t j = all.begin[1]; j < all.end[1]; j += rows)
      slabs.push_back(Region{{i, j, all.begin[2]}, {i + width, j + rows, all.end[2]}}.within(all));
  }
  return slabs;
}

std::int64_t place_in(const Region& box, const vvm::Extents& at) {
  const std::int64_t row = (at[0] - box.begin[0]) * (box.end[1] - box.begin[1]) + at[1] - box.begin[1];
  return row * (box.end[2] - box.begin[2]) + at[2] - box.begin[2];
}

/// On the leader, [x, y, z, component]. Entries that a component lacks are zero.
template <class Number>
std::vector<Number> collect_slab(const Solver& solver, const std::vector<int>& components,
                                 const Region& box) {
  std::vector<Number> slab(solver.comm().leads() ? box.size() * components.size() : 0);
  for (std::size_t slot = 0; slot < components.size(); ++slot) {
    const bool is_uniform = solver.program().components[components[slot]].uniform;
    const Region whole{{}, solver.entries(components[slot])};
    const Region region = is_uniform ? box : box.within(whole);
    const std::vector<Scalar> values = solver.collect(components[slot], is_uniform ? whole : region);
    if (slab.empty()) continue;
    auto value = values.begin();
    region.for_each([&](const vvm::Extents& at) {
      slab[place_in(box, at) * components.size() + slot] = std::bit_cast<Number>(*value);
      value += is_uniform ? 0 : 1;
    });
  }
  return slab;
}

}  // namespace

void write_npy(const Solver& solver, const vvm::Field& field, const std::filesystem::path& path,
               const vvm::Recording::Output& output) {
  const int axes = grid_axes(solver.program(), field);
  const Type type = first_of(solver.program(), field).type;
  Shape shape = file_shape(solver.program(), solver.problem(), field);
  const Region shown = axes == 0 ? Region{{}, {1, 1, 1}} : shown_cells(output, grid_part(shape, axes));
  for (int axis = axes - 1; axis >= 0; --axis) {
    if (output.slice[axis]) shape.erase(shape.begin() + axis);
  }
  std::optional<data::NpyWriter> writer;
  if (solver.comm().leads()) writer.emplace(path, npy_type(type, field.is_complex), shape, false);
  const auto append = [&](const auto& slab) {
    if (writer) writer->append(std::span(slab));
  };
  for (const Region& box : slabs_of(shown, solver.comm().size() > 1))
    is_real(type) ? append(collect_slab<double>(solver, field.components, box))
                  : append(collect_slab<std::int64_t>(solver, field.components, box));
  if (writer) writer->finish();
}

void write_csv(const Solver& solver, const std::filesystem::path& path,
               const vvm::Recording::Output& output) {
  const vvm::Program& program = solver.program();
  const vvm::Problem& problem = solver.problem();
  std::string text = fmt::format("{}", fmt::join(std::span(vvm::kAxisNames).first(program.axes), ","));
  std::vector<int> components;
  for (const vvm::Field& field : output.values) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) text += "," + label_of(field, slot);
    components.insert(components.end(), field.components.begin(), field.components.end());
  }
  text += '\n';
  std::optional<base::Draft> draft;
  if (solver.comm().leads()) draft.emplace(path);
  for (const Region& box : slabs_of(shown_cells(output, problem.cells), true)) {
    const std::vector<Scalar> slab = collect_slab<Scalar>(solver, components, box);
    if (!draft) continue;
    auto value = slab.begin();
    // Reversed, so that x is slowest.
    Region{{box.begin[2], box.begin[1], box.begin[0]}, {box.end[2], box.end[1], box.end[0]}}.for_each(
        [&](const vvm::Extents& at) {
          for (int axis = 0; axis < program.axes; ++axis)
            text += fmt::format("{},", math::coordinate(problem.low[axis], problem.high[axis],
                                                        problem.cells[axis], at[2 - axis], false));
          for (const int component : components)
            text += number_text(*value++, program.components[component].type) + ',';
          text.back() = '\n';
        });
    draft->append(std::exchange(text, {}));
  }
  if (draft) draft->publish();
}

void save_fields(Solver& solver, const std::filesystem::path& folder, const Notify& notify) {
  std::optional<Folder> results;
  if (solver.comm().leads()) results.emplace(folder, notify);
  solver.while_settled([&] {
    for (const vvm::Field& field : solver.program().fields)
      write_npy(solver, field, results ? results->vacate(field.name + ".npy") : "");
  });
}

}  // namespace paraiso::runner
