// The format is in https://www.w3.org/TR/png-3/, and its checksum in RFC 1950.
#include "data/images/png_writer.hpp"

#include <zlib.h>

#include <new>
#include <vector>

#include "base/errors.hpp"

namespace paraiso::data {
namespace {

constexpr std::uint64_t kAdlerModulus = 65521;
constexpr int kChannels = 3;
constexpr int kCompressionLevel = 3;
// Two of the filters, which store differences.
constexpr std::uint8_t kFromLeft = 1;
constexpr std::uint8_t kFromAbove = 2;

std::string big_endian(std::uint64_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string chunk(const std::string& type, const std::string& data) {
  const std::string checked = type + data;
  return big_endian(data.size()) + checked +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size()));
}

/// Blocks that end on a byte, and need nothing before them.
std::string deflated(std::vector<std::uint8_t>& bytes) {
  constexpr int kRoomForFlush = 16;
  z_stream stream{};
  if (deflateInit2(&stream, kCompressionLevel, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string blocks(deflateBound(&stream, bytes.size()) + kRoomForFlush, 0);
  stream.next_in = bytes.data();
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(blocks.data());
  stream.avail_out = blocks.size();
  deflate(&stream, Z_SYNC_FLUSH);
  blocks.resize(stream.total_out);
  deflateEnd(&stream);
  return blocks;
}

}  // namespace

std::string PngWriter::head(const std::map<std::string, std::string>& notes) const {
  if (std::max(kChannels * width, height) > INT32_MAX)
    throw InputError("the picture is too large for a PNG file");
  const std::string rgb_of_8_bits = {8, 2, 0, 0, 0};
  std::string bytes =
      "\x89PNG\r\n\x1a\n" + chunk("IHDR", big_endian(width) + big_endian(height) + rgb_of_8_bits);
  // Between them: the key's end, no compression, no language, and no translated key.
  for (const auto& [key, text] : notes) bytes += chunk("iTXt", std::string(key).append(5, 0).append(text));
  return bytes + chunk("IDAT", "\x78\x01");
}

PngWriter::Band PngWriter::band(std::int64_t first_row, std::span<const std::uint8_t> pixels) const {
  const std::int64_t length = kChannels * width;
  const std::int64_t rows = std::ssize(pixels) / length;
  std::vector<std::uint8_t> filtered(rows * (length + 1));
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::uint8_t* from = &pixels[row * length];
    std::uint8_t* to = &filtered[row * (length + 1)];
    *to++ = row == 0 ? kFromLeft : kFromAbove;
    for (std::int64_t each = 0; each < length; ++each)
      to[each] = from[each] - (row > 0             ? from[each - length]
                               : each >= kChannels ? from[each - kChannels]
                                                   : 0);
  }
  // Both halves of the checksum are sums over the bytes, the second weighted by their distance from the end.
  const std::uint64_t own = adler32_z(0, filtered.data(), filtered.size());
  const std::uint64_t after = (height - first_row - rows) * (length + 1) % kAdlerModulus;
  const std::uint64_t sum = own & 0xffff;
  return {chunk("IDAT", deflated(filtered)), sum + (((own >> 16) + sum * after) % kAdlerModulus << 32)};
}

std::string PngWriter::tail(std::uint64_t tally) const {
  const std::uint64_t sum = ((tally & 0xffffffff) + 1) % kAdlerModulus;
  const std::uint64_t weighted = ((tally >> 32) + height * (kChannels * width + 1)) % kAdlerModulus;
  const std::string empty_last_block = {3, 0};
  return chunk("IDAT", empty_last_block + big_endian(weighted << 16 | sum)) + chunk("IEND", "");
}

}  // namespace paraiso::data
