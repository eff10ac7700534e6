#include "data/hdf5/records.hpp"

#include <bit>

#include "data/hdf5/hdf5.hpp"

namespace paraiso::data::hdf5 {
namespace {

static_assert(std::endian::native == std::endian::little);

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;

constexpr Address kNowhere = -1;

// The types of message.
constexpr U8 kDataspace = 1;
constexpr U8 kLinkInfo = 2;
constexpr U8 kDatatype = 3;
constexpr U8 kFillValue = 5;
constexpr U8 kLink = 6;
constexpr U8 kLayout = 8;
constexpr U8 kGroupInfo = 10;
constexpr U8 kAttribute = 12;

std::string padded(std::string bytes) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  return bytes;
}

template <class Number>
std::string bytes_of(std::span<const Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

std::string dataspace(const Shape& shape) {
  return padded(packed(U8{1}, static_cast<U8>(shape.size()))) + bytes_of(std::span(shape));
}

std::string datatype(vvm::Type type) {
  const auto bytes = static_cast<U32>(stored_bytes(type));
  const auto bits = static_cast<U16>(8 * bytes);
  const U8 is_signed = type == vvm::Type::Bool ? 0 : 8;
  if (!is_real(type)) return packed(U8{0x10}, is_signed, U16{0}, bytes, U16{0}, bits);
  const U8 mantissa = bytes == 4 ? 23 : 52;
  const auto exponent = static_cast<U8>(bits - 1 - mantissa);
  return packed(U8{0x11}, U8{0x20}, static_cast<U16>(bits - 1), bytes, U16{0}, bits, mantissa, exponent,
                U8{0}, mantissa, (U32{1} << (exponent - 1)) - 1);
}

Messages dataset(vvm::Type type, const Shape& shape, const std::string& layout) {
  const std::string default_fill = packed(U8{2}, U8{2}, U8{2}, U8{1}, U32{0});
  return {{kDataspace, dataspace(shape)},
          {kDatatype, datatype(type)},
          {kFillValue, default_fill},
          {kLayout, packed(U8{3}) + layout}};
}

Message attribute_of(const std::string& name, const std::string& type, std::int64_t count,
                     const std::string& data) {
  const std::string space = dataspace(count == 1 ? Shape{} : Shape{count});
  return {kAttribute, packed(U16{1}, static_cast<U16>(name.size() + 1), static_cast<U16>(type.size()),
                             static_cast<U16>(space.size())) +
                          padded(name + '\0') + padded(type) + space + data};
}

/// Its objects are numbered from 1.
std::string global_heap(const std::vector<std::string>& contents) {
  constexpr std::size_t kLeastHeap = 4096;
  constexpr std::size_t kHeading = 16;
  std::string objects;
  for (std::size_t number = 1; const std::string& each : contents)
    objects += packed(number++, each.size()) + padded(each);
  const std::size_t size = std::max(kLeastHeap, objects.size() + 2 * kHeading);
  const std::string free_space = packed(std::size_t{0}, size - objects.size() - kHeading);
  std::string heap = "GCOL" + packed(U32{1}, size) + objects + free_space;
  heap.resize(size);
  return heap;
}

}  // namespace

std::string superblock() {
  const std::string versions_and_sizes = packed(U8{1}, U32{0}, U8{8}, U8{8}, U8{0});
  const std::string tree_widths = packed(U16{4}, U16{16}, U32{0}, U32{kChildren / 2});
  return "\x89HDF\r\n\x1a\n" + versions_and_sizes + tree_widths +
         packed(Address{0}, kNowhere, Address{0}, kNowhere) + std::string(40, 0);
}

std::string object_header(const Messages& messages) {
  std::string all;
  for (const Message& message : messages) {
    const std::string body = padded(message.body);
    all += packed(message.type, static_cast<U16>(body.size()), U32{0}) + body;
  }
  return packed(U16{1}, static_cast<U16>(messages.size()), U32{1}, all.size()) + all;
}

Messages group(const std::map<std::string, Address>& members) {
  constexpr U8 kHasCharsetAndLongName = 0x11;
  Messages messages = {{kLinkInfo, packed(U16{0}, kNowhere, kNowhere)}, {kGroupInfo, packed(U16{0})}};
  for (const auto& [name, header] : members) {
    messages.push_back({kLink, packed(U8{1}, kHasCharsetAndLongName, U8{1}, static_cast<U16>(name.size())) +
                                   name + packed(header)});
  }
  return messages;
}

Messages contiguous_dataset(vvm::Type type, const Shape& shape, Address data) {
  return dataset(type, shape, packed(U8{1}, data, entries_in(shape) * stored_bytes(type)));
}

Messages chunked_dataset(vvm::Type type, const Shape& shape, const Shape& chunk, Address index) {
  std::string layout = packed(U8{2}, static_cast<U8>(chunk.size() + 1), index);
  for (const std::int64_t length : chunk) layout += packed(static_cast<U32>(length));
  return dataset(type, shape, layout + packed(static_cast<U32>(stored_bytes(type))));
}

std::string index_node(int level, std::size_t rank, std::int64_t chunk_bytes,
                       std::span<const std::array<std::int64_t, 2>> corners,
                       std::span<const Address> children) {
  // Siblings are not named, since a node outlives its neighbours. No reader follows them.
  std::string node =
      "TREE" + packed(U8{1}, static_cast<U8>(level), static_cast<U16>(children.size()), kNowhere, kNowhere);
  const std::size_t key_bytes = 8 * (rank + 2);
  const std::size_t whole = node.size() + (kChildren + 1) * key_bytes + kChildren * sizeof(Address);
  for (std::size_t each = 0; each < corners.size(); ++each) {
    std::string key = packed(chunk_bytes, corners[each][0], corners[each][1]);
    key.resize(key_bytes);
    node += each < children.size() ? key + packed(children[each]) : key;
  }
  node.resize(whole);
  return node;
}

Message attribute(const std::string& name, std::span<const std::int64_t> values) {
  return attribute_of(name, datatype(vvm::Type::Int64), std::ssize(values), bytes_of(values));
}

Message attribute(const std::string& name, std::span<const double> values) {
  return attribute_of(name, datatype(vvm::Type::Float64), std::ssize(values), bytes_of(values));
}

Message attribute(const std::string& name, const std::string& text) {
  return attribute_of(name, packed(U8{0x13}, U8{1}, U16{0}, static_cast<U32>(text.size())), 1, text);
}

Texts text_attributes(const std::map<std::string, std::string>& texts, Address place) {
  const std::string utf8 = packed(U8{0x19}, U8{1}, U16{1}, U32{16}) + datatype(vvm::Type::Bool);
  Messages attributes;
  std::vector<std::string> objects;
  for (const auto& [name, text] : texts) {
    objects.push_back(text);
    attributes.push_back(attribute_of(
        name, utf8, 1, packed(static_cast<U32>(text.size()), place, static_cast<U32>(objects.size()))));
  }
  return {global_heap(objects), attributes};
}

Messages scale_attributes(const std::string& name) {
  const auto ending_in_null = [](const std::string& key, const std::string& text) {
    return attribute_of(key, packed(U8{0x13}, U8{0}, U16{0}, static_cast<U32>(text.size() + 1)), 1,
                        text + '\0');
  };
  return {ending_in_null("CLASS", "DIMENSION_SCALE"), ending_in_null("NAME", name)};
}

std::string heap_of_scales(std::span<const Address> headers) {
  std::vector<std::string> objects;
  for (const Address header : headers) objects.push_back(packed(header));
  return global_heap(objects);
}

Message dimension_list(Address heap, std::span<const std::size_t> scales) {
  const std::string lists_of_references = packed(U32{0x19}, U32{16}, U32{0x17}, U32{8});
  std::string lists;
  for (const std::size_t scale : scales) lists += packed(U32{1}, heap, static_cast<U32>(scale + 1));
  return attribute_of("DIMENSION_LIST", lists_of_references, std::ssize(scales), lists);
}

}  // namespace paraiso::data::hdf5
