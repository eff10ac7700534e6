// A time series in VTKHDF 2.0, of images, or of a mesh if the grid is stretched or curved:
// https://docs.vtk.org/en/latest/vtk_file_formats/vtkhdf_file_format/
#include <fmt/format.h>

#include "runner/fields.hpp"
#include "runner/output/shared_files.hpp"
#include "runner/output/writers/mesh.hpp"
#include "runner/output/writers/scales.hpp"
#include "runner/output/writers/series.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::runner {
namespace {

using data::hdf5::attribute;
using vvm::Scalar;
using vvm::Type;

class VtkHdfWriter : public Writer {
 public:
  VtkHdfWriter(const WriterContext& context, const vvm::Recording::Output& output, const Json& mark)
      : context_(context), output_(output), name_(series_name(output)) {
    std::vector<data::SeriesFile::Array> layout = list_arrays();
    if (context.folder != nullptr) {
      std::vector<data::SeriesFile::Constant> constants = add_scales(solver_, arrays_, layout);
      if (is_mesh_)
        std::ranges::move(mesh_of(program_, problem_, shown_cells(output, problem_.cells)),
                          std::back_inserter(constants));
      series_.emplace(context, name_, layout, numbers(), attributes(), std::move(constants));
      series_->resume(mark);
    }
  }

  void write() override {
    Communicator& comm = solver_.comm();
    const Moment now = solver_.now();
    const Json starts =
        Json::parse(comm.decide([&] { return Json(series_->make_room(now.step_count)).dump(); }));
    if (!starts.empty() && !file_) {
      file_ = std::make_shared<SharedFile>(comm, series_ ? series_->path() : "", name_in_full());
      file_->opened();  // before the draft is renamed
    }
    for (std::size_t each = 0; each + 1 < starts.size(); ++each)
      write_shared(solver_, context_.spool, file_, arrays_[each], starts[each]);
    context_.spool.add_after_all([this, now, starts, numbers = numbers()] {
      if (!starts.empty()) series_->add_frame(starts[0], numbers);
      context_.index->add(name_, now);
    });
  }

  bool commit() override { return series_->commit(); }
  void sync() const override { series_->sync(); }

 private:
  [[nodiscard]] std::filesystem::path name_in_full() const {
    return series_ ? context_.folder->path() / name_ : "";
  }

  /// VTK takes a file with one frame for a still image, whose arrays must have no subscript for time.
  std::vector<data::SeriesFile::Array> list_arrays() {
    std::vector<data::SeriesFile::Array> layout;
    const auto add = [&](SharedArray array, const std::string& kind, const std::string& name) {
      data::SeriesFile::Array& stored = layout.emplace_back(data::SeriesFile::Array{
          array.name, program_.components[array.components[0]].type, array.shape(program_.axes)});
      if (!kind.empty()) {
        stored.alias = fmt::format("/VTKHDF/{}Data/{}", kind, name);
        stored.merged = is_mesh_ ? program_.axes : 0;
        stored.starts = fmt::format("/VTKHDF/Steps/{}DataOffsets/{}", kind, name);
      }
      arrays_.push_back(std::move(array));
    };
    for (const vvm::Field& field : output_.values) {
      const vvm::Component& first = first_of(program_, field);
      if (first.uniform) continue;
      add({"/frames/" + field.name, field.components,
           shown_cells(output_, entries(problem_.cells, first.staggered))},
          first.staggered == vvm::Offset{} ? "Cell" : "Point", field.name);
    }
    for (const vvm::Field& field : output_.staggered) {
      for (std::size_t slot = 0; const int component : field.components)
        add({"/staggered/" + label_of(field, slot++), {component}, {{}, solver_.entries(component)}}, "", "");
    }
    return layout;
  }

  [[nodiscard]] Series::Numbers numbers() const {
    Series::Numbers all = {{Series::kTimes, {Type::Float64, Scalar::of_real(solver_.now().time)}},
                           {Series::kSteps, {Type::Int64, {solver_.now().step_count}}}};
    if (is_mesh_) {
      // All frames have the one mesh.
      for (const std::string part : {"Part", "Point", "Cell", "ConnectivityId"})
        all["/VTKHDF/Steps/" + part + "Offsets"] = {Type::Int64, {0}};
      all["/VTKHDF/Steps/NumberOfParts"] = {Type::Int64, {1}};
    }
    for (std::size_t each = 0; const vvm::Parameter& parameter : program_.parameters)
      all["/parameters/" + parameter.name] = {parameter.type, problem_.parameters[each++]};
    for (const vvm::Field& field : output_.values) {
      const vvm::Component& first = first_of(program_, field);
      for (std::size_t slot = 0; slot < field.components.size() && first.uniform; ++slot) {
        all["/uniform/" + label_of(field, slot)] = {is_real(first.type) ? Type::Float64 : Type::Int64,
                                                    solver_.get(field.components[slot], {{}, {1, 1, 1}})[0]};
      }
    }
    return all;
  }

  [[nodiscard]] data::hdf5::Messages grid_attributes(const vvm::Extents& first,
                                                     const vvm::Offset& at_faces) const {
    vvm::Point origin{};
    vvm::Point spacing = {1, 1, 1};
    for (int axis = 0; axis < program_.axes; ++axis) {
      origin[axis] = math::coordinate(problem_.low[axis], problem_.high[axis], problem_.cells[axis],
                                      first[axis], at_faces[axis] != 0);
      spacing[axis] = (problem_.high[axis] - problem_.low[axis]) / static_cast<double>(problem_.cells[axis]);
    }
    return {attribute("Origin", origin), attribute("Spacing", spacing)};
  }

  [[nodiscard]] std::map<std::string, data::hdf5::Messages> attributes() const {
    const data::hdf5::Message version = attribute("Version", std::array<std::int64_t, 2>{2, 0});
    if (is_mesh_) return {{"/VTKHDF", {version, attribute("Type", "UnstructuredGrid")}}};
    std::map<std::string, data::hdf5::Messages> all;
    for (const SharedArray& array : arrays_) {
      if (array.name.starts_with("/staggered/"))
        all[array.name] = grid_attributes({}, program_.components[array.components[0]].staggered);
    }
    const Region shown = shown_cells(output_, problem_.cells);
    std::array<std::int64_t, 2 * vvm::kMaxAxes> extent{};
    for (int axis = 0; axis < program_.axes; ++axis)
      extent[2 * axis + 1] = shown.end[axis] - shown.begin[axis];
    data::hdf5::Messages& image = all["/VTKHDF"] = grid_attributes(shown.begin, {{1, 1, 1}});
    image.insert(image.end(), {version, attribute("Type", "ImageData"), attribute("WholeExtent", extent),
                               attribute("Direction", std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1})});
    return all;
  }

  WriterContext context_;
  const Solver& solver_ = context_.solver;
  const vvm::Program& program_ = solver_.program();
  const vvm::Problem& problem_ = solver_.problem();
  const bool is_mesh_ = !program_.geometry.is_plain();
  const vvm::Recording::Output& output_;
  std::string name_;
  std::vector<SharedArray> arrays_;
  std::shared_ptr<SharedFile> file_;
  std::optional<Series> series_;  ///< On the leader.
};

}  // namespace

std::unique_ptr<Writer> vtkhdf_writer(const WriterContext& context, const vvm::Recording::Output& output,
                                      const Json& mark) {
  return std::make_unique<VtkHdfWriter>(context, output, mark);
}

}  // namespace paraiso::runner
