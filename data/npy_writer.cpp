#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <type_traits>

#include "base/errors.hpp"
#include "data/npy.hpp"

namespace paraiso::data {
namespace {

constexpr std::string_view kTypeCodes[] = {"b1", "i4", "i8", "f4",
                                           "f8", "c8", "c16"};  // In the order of NpyType.

/// Everything before the values, in format version 1.
std::string header(NpyType type, const std::vector<std::int64_t>& shape, bool fortran_order) {
  constexpr std::size_t kPrefixSize = kNpyMagic.size() + 4;
  constexpr std::size_t kAlignment = 64;
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                  std::endian::native == std::endian::little ? '<' : '>', kTypeCodes[static_cast<int>(type)],
                  fortran_order ? "True" : "False", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  text.append(kAlignment - 1 - (kPrefixSize + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return std::string(kNpyMagic) + version_and_length + text;
}

template <class Target, class Source>
Target narrow(Source value) {
  using Limits = std::numeric_limits<Target>;
  if constexpr (std::is_floating_point_v<Source> && Limits::is_integer && Limits::is_signed) {
    if (std::isnan(value)) return 0;
    if (value >= static_cast<Source>(Limits::max())) return Limits::max();
    if (value <= static_cast<Source>(Limits::min())) return Limits::min();
  }
  return static_cast<Target>(value);
}

template <class Target, class Source>
void write_as(base::Draft& draft, std::span<const Source> values) {
  std::array<Target, 4096> buffer;
  while (!values.empty()) {
    const std::size_t count = std::min(values.size(), buffer.size());
    std::ranges::transform(values.first(count), buffer.begin(), narrow<Target, Source>);
    draft.append({reinterpret_cast<const char*>(buffer.data()), count * sizeof(Target)});
    values = values.subspan(count);
  }
}

}  // namespace

NpyWriter::NpyWriter(const std::filesystem::path& path, NpyType type, const std::vector<std::int64_t>& shape,
                     bool fortran_order)
    : draft_(path),
      type_(type),
      remaining_(std::accumulate(shape.begin(), shape.end(), std::int64_t{type >= NpyType::Complex64 ? 2 : 1},
                                 std::multiplies{})) {
  draft_.append(header(type, shape, fortran_order));
}

void NpyWriter::append(std::span<const double> values) { append_narrowed(values); }

void NpyWriter::append(std::span<const std::int64_t> values) { append_narrowed(values); }

void NpyWriter::finish() {
  if (remaining_ != 0)
    throw InternalError(fmt::format("{}: the values do not match the shape", draft_.path().string()));
  draft_.publish();
}

template <class Source>
void NpyWriter::append_narrowed(std::span<const Source> values) {
  remaining_ -= std::ssize(values);
  switch (type_) {
    case NpyType::Bool: write_as<bool>(draft_, values); break;
    case NpyType::Int32: write_as<std::int32_t>(draft_, values); break;
    case NpyType::Int64: write_as<std::int64_t>(draft_, values); break;
    case NpyType::Complex64:
    case NpyType::Float32: write_as<float>(draft_, values); break;
    case NpyType::Complex128:
    case NpyType::Float64: write_as<double>(draft_, values); break;
  }
}

}  // namespace paraiso::data
