// The little of the HDF5 library that checkpoints, restarts and `from` need. It is for one thread. Every
// failure throws EnvironmentError, with the file's name.
//
// Large arrays are only laid out here. Their bytes are then written straight to the file, by any process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "vvm/graph/types.hpp"

namespace paraiso::data {

/// A file that is damaged, or lacks what is asked of it.
struct Unreadable : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

class Hdf5 {
 public:
  using Shape = std::vector<std::int64_t>;
  enum class Mode : std::uint8_t { Read, Create };

  Hdf5(const std::filesystem::path& path, Mode mode);
  Hdf5(const Hdf5&) = delete;
  ~Hdf5();
  /// Only now does the file's structure change on the disk.
  void close();

  // Objects are named by their paths, and missing groups on the way are made. Attributes are the root's.
  void set_attribute(const std::string& name, std::int64_t value);
  /// Gives the place in the file for its bytes, last subscript fastest.
  std::int64_t add_array(const std::string& name, vvm::Type type, const Shape& shape);
  void add_bytes(const std::string& name, std::string_view bytes);

  [[nodiscard]] std::optional<std::int64_t> attribute(const std::string& name) const;
  /// The paths in a group of the root. None if it is missing.
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;
  [[nodiscard]] Shape shape(const std::string& name) const;
  [[nodiscard]] bool has_type(const std::string& name, vvm::Type type) const;
  [[nodiscard]] std::string bytes(const std::string& name) const;
  /// A box of an array, as entries of that type.
  void read(const std::string& name, vvm::Type type, const Shape& first, const Shape& counts,
            void* values) const;
  /// The same as doubles, or as 64-bit ints.
  [[nodiscard]] std::vector<vvm::Scalar> read(const std::string& name, bool as_reals, const Shape& first,
                                              const Shape& counts) const;

  // These are for files that others have written.
  enum class Kind : std::uint8_t { Numbers, Complex, Other };
  /// The paths of all of them.
  [[nodiscard]] std::vector<std::string> datasets() const;
  [[nodiscard]] Kind kind_of(const std::string& name) const;
  /// A complex entry gives two.
  [[nodiscard]] std::vector<double> read_reals(const std::string& name, const Shape& first,
                                               const Shape& counts) const;
  /// For each dimension, the path of its scale or nothing. Empty if it has none at all.
  [[nodiscard]] std::vector<std::string> scales_of(const std::string& name) const;
  [[nodiscard]] bool has_attribute(const std::string& object, const std::string& name) const;
  /// The first number of an object's attribute.
  [[nodiscard]] std::optional<double> number_of(const std::string& object, const std::string& name) const;
  /// One of the root's, of any length.
  [[nodiscard]] std::string text_attribute(const std::string& name) const;

 private:
  class Handle;

  template <class Result>
  Result checked(Result result) const;
  [[nodiscard]] Handle held(std::int64_t id) const;
  void add_group(const std::string& group);
  [[nodiscard]] Handle dataset(const std::string& name) const;
  [[nodiscard]] Handle new_dataset(const std::string& name, std::int64_t type, const Shape& shape);
  [[nodiscard]] Handle box_in(const Handle& data, const Shape& first, const Shape& counts) const;

  std::filesystem::path path_;
  Mode mode_;
  std::int64_t file_ = -1;
};

/// Of an entry in a file.
[[nodiscard]] constexpr int stored_bytes(vvm::Type type) {
  return type == vvm::Type::Bool ? 1 : type == vvm::Type::Int32 || type == vvm::Type::Float32 ? 4 : 8;
}

[[nodiscard]] inline std::int64_t entries_in(const Hdf5::Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

}  // namespace paraiso::data
