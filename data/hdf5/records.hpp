// The few records of the HDF5 file format that a series needs, as bytes. They follow the HDF5 File Format
// Specification, version 3.0, in their oldest forms, which every reader takes.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "vvm/graph/types.hpp"

namespace paraiso::data::hdf5 {

using Address = std::int64_t;
using Shape = std::vector<std::int64_t>;

/// Of a node of a chunk index. It is small, since each commit writes one anew on every level.
constexpr std::int64_t kChildren = 8;

// Where the superblock holds the end of the file, and the root group.
constexpr Address kEndSlot = 44;
constexpr Address kRootSlot = 68;
[[nodiscard]] std::string superblock();

/// One entry of an object's header.
struct Message {
  std::uint16_t type = 0;
  std::string body;
};
using Messages = std::vector<Message>;

[[nodiscard]] std::string object_header(const Messages& messages);

[[nodiscard]] Messages group(const std::map<std::string, Address>& members);
[[nodiscard]] Messages contiguous_dataset(vvm::Type type, const Shape& shape, Address data);
[[nodiscard]] Messages chunked_dataset(vvm::Type type, const Shape& shape, const Shape& chunk, Address index);

/// `corners` has the first two subscripts of each child's first entry, and then of what follows the last.
[[nodiscard]] std::string index_node(int level, std::size_t rank, std::int64_t chunk_bytes,
                                     std::span<const std::array<std::int64_t, 2>> corners,
                                     std::span<const Address> children);

[[nodiscard]] Message attribute(const std::string& name, std::span<const std::int64_t> values);
[[nodiscard]] Message attribute(const std::string& name, std::span<const double> values);
/// ASCII of a fixed length, as VTK wants it.
[[nodiscard]] Message attribute(const std::string& name, const std::string& text);

/// A global heap, to be written at `place`, and the attributes whose texts it holds.
struct Texts {
  std::string heap;
  Messages attributes;
};
[[nodiscard]] Texts text_attributes(const std::map<std::string, std::string>& texts, Address place);

/// The attributes that make a dataset the scale of a dimension, as NetCDF-4 and h5py know them.
[[nodiscard]] Messages scale_attributes(const std::string& name);
/// A global heap with the address of each scale's header.
[[nodiscard]] std::string heap_of_scales(std::span<const Address> headers);
/// Gives each dimension of a dataset one of those, by its position.
[[nodiscard]] Message dimension_list(Address heap, std::span<const std::size_t> scales);

/// As they lie in memory.
template <class... Numbers>
[[nodiscard]] std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

}  // namespace paraiso::data::hdf5
