#include "data/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

#include "base/errors.hpp"
#include "data/hdf5/arrays.hpp"
#include "data/images/image.hpp"
#include "data/npy.hpp"
#include "data/sources.hpp"
#include "data/text/table.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

struct Format {
  std::string_view extension;
  Array (*parse)(const Bytes& bytes, std::string_view file, const Selection& selection);
};

constexpr Format kFormats[] = {{".npy", parse_npy}, {".png", parse_png}, {".pgm", parse_pgm}};

/// Null for text, which goes by many extensions.
const Format* format_of(const std::filesystem::path& path) {
  const auto* format = std::ranges::find(kFormats, lower_case(path.extension().string()), &Format::extension);
  return format == std::end(kFormats) ? nullptr : format;
}

bool is_hdf5(const std::filesystem::path& source) {
  constexpr std::string_view kExtensions[] = {".h5", ".hdf5", ".hdf", ".he5", ".nc", ".nc4", ".vtkhdf"};
  return file_of(source) != source ||
         std::ranges::count(kExtensions, lower_case(source.extension().string())) > 0;
}

Array parse_file(const std::filesystem::path& path, const std::function<Array(const Bytes&)>& parse) {
  const auto unreadable = [&](const std::error_code& error) {
    return InputError(fmt::format("{}: cannot be read: {}", path.string(), error.message()));
  };
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) throw unreadable(error);
  std::ifstream stream(path, std::ios::binary);
  const auto read = [&](std::size_t first, std::size_t count) {
    std::string bytes(count, '\0');
    if (!stream.seekg(static_cast<std::streamoff>(first)).read(bytes.data(), std::ssize(bytes)))
      throw unreadable({errno, std::generic_category()});
    return bytes;
  };
  return parse({size, read});
}

}  // namespace

Array read_array(const std::filesystem::path& path, const Selection& selection) {
  if (is_hdf5(path)) return read_hdf5(file_of(path), path_within(path), selection);
  const Format* format = format_of(path);
  const auto parse = format != nullptr ? format->parse : parse_table;
  return parse_file(path, [&](const Bytes& bytes) { return parse(bytes, path.string(), selection); });
}

bool is_read_in_parts(const std::filesystem::path& path) {
  return is_hdf5(path) || (format_of(path) != nullptr && format_of(path)->parse == parse_npy);
}

Array read_points(const std::filesystem::path& path, int axes) {
  const auto parse_text = [&](const Bytes& bytes) { return parse_points(bytes, path.string(), axes); };
  Array array = is_hdf5(path) || format_of(path) != nullptr ? read_array(path) : parse_file(path, parse_text);
  if (array.shape.size() == 1) array.shape.push_back(1);
  if (array.shape.size() != 2 || array.is_complex || array.values.empty() || array.shape[1] < axes) {
    throw InputError(
        fmt::format("{} has the shape ({}), but needs a row of {} real coordinates for each point",
                    path.string(), fmt::join(array.shape, ", "), axes));
  }
  if (const std::string fault = describe_non_finite(array, path); !fault.empty())
    throw InputError(fault + ", but a point needs finite coordinates");
  return array;
}

std::string describe_non_finite(const Array& array, const std::filesystem::path& file) {
  if (!array.first_nan.empty()) return fmt::format("{} holds NaN at {}", file.string(), array.first_nan);
  if (array.first_infinity.empty()) return {};
  return fmt::format("{} holds infinity at {}", file.string(), array.first_infinity);
}

}  // namespace paraiso::data
