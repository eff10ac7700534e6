#include "data/hdf5/arrays.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "data/hdf5/hdf5.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

using Shape = Hdf5::Shape;

/// More than any machine could hold, in entries.
constexpr double kLargestArray = 1e12;
/// What NetCDF leaves in reals that were never written.
constexpr double kUnwritten = 9.969209968386869e36;

/// A subscript of the result.
struct StoredAxis {
  int dimension = 0;
  bool is_reversed = false;
};

/// How datasets make one array. Of a dimension that is no subscript, the last entry is taken.
struct Assembly {
  std::vector<std::string> datasets;  ///< If several, they make one more subscript.
  std::vector<StoredAxis> subscripts;
  bool is_own = false;  ///< If so, all components lie along one subscript.
};

/// The dataset of that name in the group, or else those of its components, in order.
std::vector<std::string> datasets_of(const Hdf5& file, const std::string& group, const std::string& name) {
  const std::string path = group + "/" + name;
  std::vector<std::string> found = file.members(group);
  std::erase_if(found, [&](const std::string& each) {
    return each != path && !each.starts_with(path + "[") && each != path + ".re" && each != path + ".im";
  });
  std::ranges::sort(found, {}, [](const std::string& each) {
    return std::pair(each.size(), boost::replace_last_copy(each, ".re", ".0"));
  });
  return found;
}

/// Paraiso's own are [frame, z, y, x, component], or in a checkpoint [z, y, x].
std::optional<Assembly> own_assembly(const Hdf5& file, const std::string& name) {
  const bool is_checkpoint = file.attribute("header_checksum").has_value();
  if (!is_checkpoint && file.members("/VTKHDF").empty()) return std::nullopt;
  for (const std::string group : {"/fields", "/staggered", "/frames"}) {
    const std::string value = name.starts_with(group + "/") ? name.substr(group.size() + 1) : name;
    Assembly assembly{datasets_of(file, group, value), {}, true};
    if (assembly.datasets.empty()) continue;
    const int first = is_checkpoint ? 0 : 1;
    const auto rank = static_cast<int>(file.shape(assembly.datasets[0]).size());
    const int axes =
        is_checkpoint ? rank : static_cast<int>(std::ranges::count(file.text_attribute("cells"), ',')) + 1;
    if (first + axes > rank) return std::nullopt;
    for (int axis = 0; axis < axes; ++axis) assembly.subscripts.push_back({first + axes - 1 - axis});
    if (first + axes < rank) assembly.subscripts.push_back({rank - 1});
    return assembly;
  }
  return std::nullopt;
}

/// 0 to 2 for an axis, 3 for anything else, and -1 for time.
int meaning_of(const std::string& scale) {
  constexpr std::array<std::string_view, 4> kNames = {" t time ", " x nx lon longitude easting ",
                                                      " y ny lat latitude northing ",
                                                      " z nz depth height altitude lev level "};
  const std::string name = lower_case(scale.substr(scale.rfind('/') + 1));
  const std::string word = " " + name.substr(0, name.find('_')) + " ";
  return static_cast<int>(
             std::ranges::find_if(
                 kNames, [&](std::string_view names) { return names.find(word) != std::string_view::npos; }) -
             kNames.begin()) -
         1;
}

bool falls(const Hdf5& file, const std::string& scale) {
  if (file.shape(scale).size() != 1 || file.shape(scale)[0] < 2 || file.kind_of(scale) != Hdf5::Kind::Numbers)
    return false;
  const std::vector<vvm::Scalar> two = file.read(scale, true, {0}, {2});
  return (two[1].real() - two[0].real()) * file.number_of(scale, "scale_factor").value_or(1) < 0;
}

std::string chosen_dataset(const Hdf5& file, const std::string& name, const std::string& label) {
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> all = file.datasets();
  std::string path = name.starts_with('/') ? name : "/" + name;
  if (std::ranges::count(all, path) > 0) return path;
  std::erase_if(all, [&](const std::string& each) { return file.has_attribute(each, "CLASS"); });
  if (name.empty() && all.size() == 1) return all[0];
  all.resize(std::min(all.size(), kMostListed + 1));
  if (all.size() > kMostListed) all.back() = "...";
  throw InputError(fmt::format(
      "{} {}; it has: {}", label,
      name.empty() ? "needs the path of an array, as in FILE:/PATH" : "has no array " + quoted_excerpt(name),
      all.empty() ? "none" : fmt::to_string(fmt::join(all, ", "))));
}

Assembly foreign_assembly(const Hdf5& file, const std::string& dataset, bool is_for_field) {
  Assembly assembly{{dataset}};
  std::vector<std::string> scales = is_for_field ? file.scales_of(dataset) : std::vector<std::string>();
  scales.resize(file.shape(dataset).size());
  for (const int meaning : {0, 1, 2, 3}) {
    for (int dimension = 0; dimension < std::ssize(scales); ++dimension) {
      if (meaning_of(scales[dimension]) == meaning)
        assembly.subscripts.push_back({dimension, meaning < 3 && falls(file, scales[dimension])});
    }
  }
  return assembly;
}

/// By NetCDF's conventions. A missing entry becomes NaN.
void unpack_values(const Hdf5& file, const std::string& dataset, std::vector<double>& values) {
  const double fill = file.number_of(dataset, "_FillValue").value_or(kUnwritten);
  const double missing = file.number_of(dataset, "missing_value").value_or(fill);
  const auto factor = file.number_of(dataset, "scale_factor");
  const auto offset = file.number_of(dataset, "add_offset");
  for (double& value : values) {
    if (value == fill || value == missing) value = NAN;
    if (factor || offset) value = value * factor.value_or(1) + offset.value_or(0);
  }
}

/// Copies what one dataset has of the box from `begin` with the lengths `kept`. The rest stays 0.
void read_part(const Hdf5& file, const Assembly& assembly, std::size_t part, const Shape& begin,
               const Shape& kept, Array& array) {
  const std::string& dataset = assembly.datasets[part];
  const Shape whole = file.shape(dataset);
  Shape first = whole;
  Shape counts(whole.size(), 1);
  for (std::int64_t& each : first) --each;
  for (std::size_t each = 0; const auto& [dimension, is_reversed] : assembly.subscripts) {
    counts[dimension] = std::clamp<std::int64_t>(whole[dimension] - begin[each], 0, kept[each]);
    first[dimension] = is_reversed ? whole[dimension] - begin[each] - counts[dimension] : begin[each];
    ++each;
  }
  if (entries_in(counts) == 0) return;
  std::vector<double> values = file.read_reals(dataset, first, counts);
  if (!assembly.is_own) unpack_values(file, dataset, values);
  const std::int64_t width = array.is_complex ? 2 : 1;
  Shape at(whole.size());
  for (auto value = values.begin(); value != values.end(); value += width) {
    std::int64_t position = 0;
    for (std::size_t each = 0; const auto& [dimension, is_reversed] : assembly.subscripts)
      position =
          position * kept[each++] + (is_reversed ? counts[dimension] - 1 - at[dimension] : at[dimension]);
    std::copy_n(value, width, &array.values[(position * assembly.datasets.size() + part) * width]);
    array.note(std::isfinite(*value) ? value[width - 1] : *value, [&] {
      Shape entry = at;
      std::ranges::transform(entry, first, entry.begin(), std::plus());
      return fmt::format("entry [{}]", fmt::join(entry, ", "));
    });
    for (auto dimension = std::ssize(at) - 1; dimension >= 0; --dimension) {
      at[dimension] = (at[dimension] + 1) % counts[dimension];
      if (at[dimension] > 0) break;
    }
  }
}

/// Paraiso's files have neither the subscripts of a tensor nor complex numbers, so the field says what they
/// are.
void reshape_components(const Selection& selection, Array& array) {
  if (!selection.rows) return;
  Shape wanted = selection.row_shape;
  wanted.insert(wanted.begin(), *selection.rows);
  const auto axes = std::ssize(selection.begin);
  if (axes == 0 || std::ssize(array.shape) != axes + 1 ||
      !std::equal(wanted.begin(), wanted.begin() + axes, array.shape.begin()))
    return;
  array.is_complex = selection.is_complex && entries_in(array.shape) == 2 * entries_in(wanted);
  if (array.is_complex || entries_in(array.shape) == entries_in(wanted)) array.shape = wanted;
}

Array assemble(const Hdf5& file, const Assembly& assembly, const Selection& selection,
               const std::string& label) {
  Array array{.shape = Shape(assembly.subscripts.size())};
  const std::size_t rank = file.shape(assembly.datasets[0]).size();
  for (const std::string& dataset : assembly.datasets) {
    const Shape own = file.shape(dataset);
    const double size = std::accumulate(own.begin(), own.end(), 1.0, std::multiplies<>());
    if (file.kind_of(dataset) == Hdf5::Kind::Other)
      throw InputError(fmt::format("{} holds no numbers in {}", label, dataset));
    if (own.size() != rank || size == 0 || size > kLargestArray)
      throw InputError(
          fmt::format("{} cannot serve, since {} has the shape ({})", label, dataset, fmt::join(own, ", ")));
    for (std::size_t each = 0; each < array.shape.size(); ++each)
      array.shape[each] = std::max(array.shape[each], own[assembly.subscripts[each].dimension]);
  }
  array.is_complex = !assembly.is_own && file.kind_of(assembly.datasets[0]) == Hdf5::Kind::Complex;
  Shape begin(array.shape.size());
  Shape kept = array.shape;
  for (std::size_t each = 0; each < std::min(kept.size(), selection.begin.size()); ++each) {
    begin[each] = std::min(selection.begin[each], kept[each]);
    kept[each] = std::min(selection.end[each], kept[each]) - begin[each];
  }
  array.values.resize(entries_in(kept) * assembly.datasets.size() * (array.is_complex ? 2 : 1));
  for (std::size_t part = 0; part < assembly.datasets.size(); ++part)
    read_part(file, assembly, part, begin, kept, array);
  if (assembly.datasets.size() > 1) array.shape.push_back(std::ssize(assembly.datasets));
  if (assembly.is_own) reshape_components(selection, array);
  return array;
}

}  // namespace

Array read_hdf5(const std::filesystem::path& file, const std::string& name, const Selection& selection) {
  if (std::string start(3, 0); std::ifstream(file).read(start.data(), 3) && start == "CDF")
    throw InputError(file.string() + " is classic NetCDF; convert it with: nccopy -k nc4 OLD NEW");
  try {
    const Hdf5 opened(file, Hdf5::Mode::Read);
    const std::optional<Assembly> own = own_assembly(opened, name);
    return assemble(
        opened,
        own ? *own : foreign_assembly(opened, chosen_dataset(opened, name, file), selection.rows.has_value()),
        selection, file);
  } catch (const Unreadable& fault) {
    throw InputError(fault.what());
  }
}

std::int64_t entries_of_value(const std::filesystem::path& file, const std::string& name) {
  try {
    const Hdf5 opened(file, Hdf5::Mode::Read);
    const std::optional<Assembly> own = own_assembly(opened, name);
    if (!own) return 0;
    auto count = std::ssize(own->datasets);
    for (const StoredAxis& each : own->subscripts) count *= opened.shape(own->datasets[0])[each.dimension];
    return count;
  } catch (const Unreadable& fault) {
    throw InputError(fault.what());
  }
}

}  // namespace paraiso::data
