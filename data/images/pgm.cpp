#include <fmt/format.h>

#include "base/errors.hpp"
#include "data/images/image.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

constexpr std::int64_t kLargestNumber = INT32_MAX;
constexpr int kEnd = -1;

class PgmReader {
 public:
  PgmReader(const Bytes& bytes, std::string_view file) : bytes_(bytes), file_(file) {}

  Array read(const Selection& selection) {
    while (peek() >= 0x80 || is_space(peek())) take();  // a byte-order mark, or empty lines
    const int kind = take() == 'P' ? take() : kEnd;
    if (kind != '2' && kind != '5')
      refuse("it does not start with P2 or P5, so it is no PGM image in plain ASCII or raw bytes");
    const std::int64_t width = number();
    const std::int64_t height = number();
    const std::int64_t white = number();
    if (width == 0 || height == 0 || white == 0 || white > UINT16_MAX)
      refuse("its size or its greatest value is out of range");
    const std::int64_t least_bytes = kind == '5' && white > UINT8_MAX ? 2 : 1;
    if (kind == '5' && take() == '\r' && peek() == '\n' && left() > width * height * least_bytes) take();
    if (left() < width * height * least_bytes) refuse("it is cut short");

    Canvas canvas(width, height, 1, selection);
    for (std::int64_t pixel = 0; pixel < width * height; ++pixel) {
      std::int64_t level = kind == '2' ? number() : take();
      if (least_bytes == 2) level = level * 256 + take();
      if (level > white) refuse(fmt::format("it holds {}, above its greatest value of {}", level, white));
      canvas.set(pixel % width, pixel / width,
                 std::array{static_cast<double>(level) / static_cast<double>(white)});
    }
    skip_blanks();
    if (peek() != kEnd) refuse(fmt::format("it has more than its {}x{} pixels", width, height));
    return std::move(canvas).finish();
  }

 private:
  static bool is_space(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(fmt::format("{}: cannot be read: {}", file_, cause));
  }
  [[nodiscard]] std::int64_t left() const { return static_cast<std::int64_t>(bytes_.size() - next_); }

  int peek() {
    constexpr std::size_t kPiece = 1 << 16;
    if (left() == 0) return kEnd;
    if (next_ == piece_end_) piece_end_ += (piece_ = bytes_.read(next_, kPiece)).size();
    return static_cast<unsigned char>(piece_[next_ % kPiece]);
  }

  int take() {
    const int byte = peek();
    next_ += byte == kEnd ? 0 : 1;
    return byte;
  }

  void skip_blanks() {
    for (bool in_comment = false; peek() != kEnd && (in_comment || peek() == '#' || is_space(peek()));) {
      const int byte = take();
      in_comment = (in_comment || byte == '#') && byte != '\n' && byte != '\r';
    }
  }

  std::int64_t number() {
    skip_blanks();
    if (!is_digit(peek()))
      refuse(peek() == kEnd ? "it is cut short" : fmt::format("byte {} should start a whole number", next_));
    std::int64_t value = 0;
    while (is_digit(peek()) && value <= kLargestNumber) value = 10 * value + take() - '0';
    if (value > kLargestNumber) refuse("it holds a number that is too large");
    return value;
  }

  const Bytes& bytes_;
  std::string_view file_;
  std::string piece_;
  std::size_t piece_end_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

Array parse_pgm(const Bytes& bytes, std::string_view file, const Selection& selection) {
  return PgmReader(bytes, file).read(selection);
}

}  // namespace paraiso::data
