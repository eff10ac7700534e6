#include "runner/output/writers/scales.hpp"

#include <fmt/format.h>

#include "runner/fields.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

std::string dimension_name(int axis, bool at_faces) {
  return fmt::format("{}{}", vvm::kAxisNames[axis], at_faces ? "_face" : "");
}

}  // namespace

std::vector<data::SeriesFile::Constant> add_scales(const Solver& solver,
                                                   const std::vector<SharedArray>& arrays,
                                                   std::vector<data::SeriesFile::Array>& layout) {
  std::vector<data::SeriesFile::Constant> scales;
  for (std::size_t each = 0; each < arrays.size(); ++each) {
    const SharedArray& array = arrays[each];
    const auto attach = [&](const std::string& name) {
      std::string path = array.name.substr(0, array.name.rfind('/') + 1) + name;
      while (std::ranges::count(arrays, path, &SharedArray::name) > 0) path += '_';
      return layout[each].scales.emplace_back(path);
    };
    const auto add = [&](const std::string& name, std::int64_t count,
                         const std::function<std::vector<double>()>& values) {
      const std::string path = attach(name);
      if (std::ranges::count(scales, path, &data::SeriesFile::Constant::path) > 0) return;
      scales.push_back(
          {path, vvm::Type::Float64, {count}, [values](const data::SeriesFile::Constant::Sink& sink) {
             const std::vector<double> all = values();
             sink({reinterpret_cast<const char*>(all.data()), all.size() * sizeof(double)});
           }});
    };
    attach("time");
    for (int axis = solver.program().axes; axis-- > 0;) {
      const bool at_faces = solver.program().components[array.components[0]].staggered[axis] != 0;
      add(dimension_name(axis, at_faces), array.shown.end[axis] - array.shown.begin[axis],
          [&solver, axis, at_faces, shown = array.shown] {
            return coordinates(solver.program(), solver.problem(), axis, at_faces, shown.begin[axis],
                               shown.end[axis]);
          });
    }
    const auto count = std::ssize(array.components);
    if (count == 1) continue;
    add(fmt::format("component{}", count), count, [count] {
      std::vector<double> numbers(count);
      std::iota(numbers.begin(), numbers.end(), 0.0);
      return numbers;
    });
  }
  return scales;
}

Json describe_npy_frames(const Solver& solver, const vvm::Recording& recording) {
  const vvm::Program& program = solver.program();
  Json all = Json::object();
  for (const vvm::Recording::Output& output : recording.outputs) {
    if (output.format != vvm::Recording::Format::Npy) continue;
    for (const vvm::Field& field : output.values) {
      Json& dimensions = all["dimensions"][(output.name.empty() ? "" : output.name + "-") + field.name] =
          Json::array();
      const vvm::Component& first = first_of(program, field);
      for (const int axis : axes_of(program, first)) {
        const auto is_at_faces = [&](int component) {
          return program.components[component].staggered[axis] != 0;
        };
        const auto count = std::ranges::count_if(field.components, is_at_faces);
        if (first.set != vvm::kNoSet) {
          dimensions.push_back(program.sets[first.set - 1].name);
        } else if (!output.slice[axis]) {
          // Components at different places share no coordinates.
          dimensions.push_back(count % std::ssize(field.components) == 0
                                   ? dimension_name(axis, count > 0)
                                   : dimension_name(axis, false) + "_entry");
        }
      }
    }
  }
  for (int axis = 0; axis < program.axes && !all.empty(); ++axis) {
    for (const bool at_faces : {false, true}) {
      if (program.geometry.stretched[axis])
        all["coordinates"][dimension_name(axis, at_faces)] = coordinates(
            program, solver.problem(), axis, at_faces, 0, solver.problem().cells[axis] + (at_faces ? 1 : 0));
    }
  }
  return all;
}

}  // namespace paraiso::runner
