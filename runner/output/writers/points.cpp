// A set's points in one file. Every rank has them all, so the leader writes alone.
#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "runner/fields.hpp"
#include "runner/output/writers/formats.hpp"

namespace paraiso::runner {
namespace {

using Columns = std::vector<std::vector<vvm::Scalar>>;

Columns columns_of(const Solver& solver, const vvm::Field& field) {
  Columns columns;
  for (const int component : field.components)
    columns.push_back(solver.get(component, solver.own(component)));
  return columns;
}

std::string points_as_csv(const Solver& solver, const vvm::Recording::Output& output) {
  std::string text = "index";
  Columns columns;
  std::vector<vvm::Type> types;
  for (const vvm::Field& field : output.values) {
    for (std::size_t slot = 0; slot < field.components.size(); ++slot) text += "," + label_of(field, slot);
    std::ranges::move(columns_of(solver, field), std::back_inserter(columns));
    types.resize(columns.size(), first_of(solver.program(), field).type);
  }
  for (std::size_t point = 0; point < columns[0].size(); ++point) {
    text += fmt::format("\n{}", point);
    for (std::size_t each = 0; each < columns.size(); ++each)
      text += "," + number_text(columns[each][point], types[each]);
  }
  return text + '\n';
}

/// The arrays follow the XML as raw bytes, each after its length.
class AppendedArrays {
 public:
  /// Gives its element.
  template <class T>
  std::string add(const std::string& name, const std::vector<T>& values, std::size_t components = 1) {
    std::string element = fmt::format(
        R"(<DataArray type="{}{}" Name="{}" NumberOfComponents="{}" NumberOfTuples="{}" format="appended" offset="{}"/>)",
        std::is_floating_point_v<T> ? "Float" : "Int", 8 * sizeof(T), name, components,
        values.size() / components, bytes.size());
    const std::uint64_t length = values.size() * sizeof(T);
    bytes.append(reinterpret_cast<const char*>(&length), sizeof length)
        .append(reinterpret_cast<const char*>(values.data()), length);
    return element + '\n';
  }

  std::string add(const Solver& solver, const vvm::Field& field, const std::string& name) {
    const vvm::Type type = first_of(solver.program(), field).type;
    const Columns columns = columns_of(solver, field);
    const auto as = [&]<class T>(T) {
      std::vector<T> values;
      for (std::size_t point = 0; point < columns[0].size(); ++point) {
        for (const auto& column : columns) values.push_back(static_cast<T>(column[point].as_double(type)));
      }
      return add(name, values, columns.size());
    };
    return type == vvm::Type::Float64 ? as(double{}) : is_real(type) ? as(float{}) : as(std::int32_t{});
  }

  std::string bytes;
};

std::string points_as_vtp(const Solver& solver, const vvm::Recording::Output& output) {
  const std::string prefix = solver.program().sets[output.set - 1].name + ".";
  std::vector<std::int32_t> numbers(extents_of(solver.program(), solver.problem(), output.set)[0]);
  std::iota(numbers.begin(), numbers.end(), 0);
  AppendedArrays arrays;
  std::string text =
      fmt::format(R"(<VTKFile type="PolyData" version="1.0" byte_order="{}Endian" header_type="UInt64">)",
                  std::endian::native == std::endian::little ? "Little" : "Big");
  text += "\n<PolyData>\n<FieldData>\n" + arrays.add("TimeValue", std::vector{solver.now().time});
  text += fmt::format("</FieldData>\n<Piece NumberOfPoints=\"{}\" NumberOfVerts=\"1\">\n", numbers.size());
  text += "<PointData>\n" + arrays.add("index", numbers);
  for (const vvm::Field& field : std::span(output.values).subspan(1))
    text += arrays.add(solver, field, field.name.substr(field.name.starts_with(prefix) ? prefix.size() : 0));
  text += "</PointData>\n<Points>\n" + arrays.add(solver, output.values[0], "Points");
  text += "</Points>\n<Verts>\n" + arrays.add("connectivity", numbers);
  text += arrays.add("offsets", std::vector{static_cast<std::int32_t>(numbers.size())});
  return text + "</Verts>\n</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_" + arrays.bytes +
         "\n</AppendedData>\n</VTKFile>\n";
}

}  // namespace

void write_points(const Solver& solver, const Sink& sink, const vvm::Recording::Output& output) {
  if (!solver.comm().leads()) return;
  std::string bytes = output.format == vvm::Recording::Format::Csv ? points_as_csv(solver, output)
                                                                   : points_as_vtp(solver, output);
  const auto size = std::ssize(bytes);
  sink.spool.wait_for_room(size);
  sink.spool.add([file = sink.file, bytes = std::move(bytes)] { file->opened().write(0, bytes); }, size);
}

}  // namespace paraiso::runner
