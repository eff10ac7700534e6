// libpng's error handler must not return. Ours throw, which unwinds it as its own longjmp would.
#include <fmt/format.h>
#include <png.h>

#include <cstring>

#include "base/errors.hpp"
#include "data/images/image.hpp"

namespace paraiso::data {
namespace {

/// Deflate packs at most 1032 bytes into one, and a byte holds at most 8 pixels.
constexpr std::size_t kMostPixelsPerByte = 1032 * 8;

constexpr png_uint_32 kOpaque = 65535;

/// From samples of 16 bits. Only the division rounds.
double over_white(double level, double alpha) {
  constexpr double kFull = kOpaque;
  return (level * alpha + kFull * (kFull - alpha)) / (kFull * kFull);
}

[[noreturn]] void throw_error(png_structp png, png_const_charp cause) {
  throw InputError(*static_cast<const std::string*>(png_get_error_ptr(png)) + cause);
}

void ignore_warning(png_structp /*png*/, png_const_charp /*text*/) {}

struct Reading {
  Reading(const Bytes& source, std::string_view file)
      : bytes(source), complaint(fmt::format("{}: cannot be read as a PNG image: ", file)) {}
  Reading(const Reading&) = delete;
  ~Reading() { png_destroy_read_struct(&png, &info, nullptr); }

  static void fetch(png_structp png, png_bytep into, std::size_t count) {
    auto& self = *static_cast<Reading*>(png_get_io_ptr(png));
    if (count > self.bytes.size() - self.next) png_error(png, "it is cut short");
    std::memcpy(into, self.bytes.read(self.next, count).data(), count);
    self.next += count;
  }

  const Bytes& bytes;
  std::size_t next = 0;
  std::string complaint;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &complaint, throw_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
};

}  // namespace

Array parse_png(const Bytes& bytes, std::string_view file, const Selection& selection) {
  Reading reading(bytes, file);
  png_set_read_fn(reading.png, &reading, Reading::fetch);
  png_read_info(reading.png, reading.info);
  png_set_expand_16(reading.png);  // which also turns every kind of transparency into alpha
  png_set_add_alpha(reading.png, kOpaque, PNG_FILLER_AFTER);
  png_read_update_info(reading.png, reading.info);
  const png_uint_32 width = png_get_image_width(reading.png, reading.info);
  const png_uint_32 height = png_get_image_height(reading.png, reading.info);
  if (std::size_t{width} * height / kMostPixelsPerByte > bytes.size())
    png_error(reading.png, "it is cut short");
  const int channels = png_get_channels(reading.png, reading.info) - 1;
  const bool interlaced = png_get_interlace_type(reading.png, reading.info) != PNG_INTERLACE_NONE;

  Canvas canvas(width, height, channels, selection);
  std::vector<png_byte> line(png_get_rowbytes(reading.png, reading.info));
  std::vector<double> pixel(channels);
  for (int pass = 0; pass < (interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); ++pass) {
    const png_uint_32 columns = interlaced ? PNG_PASS_COLS(width, pass) : width;
    for (png_uint_32 row = 0; columns > 0 && row < (interlaced ? PNG_PASS_ROWS(height, pass) : height);
         ++row) {
      png_read_row(reading.png, line.data(), nullptr);
      for (png_uint_32 column = 0; column < columns; ++column) {
        png_const_bytep samples = &line[2 * column * (channels + 1)];
        const double alpha = png_get_uint_16(samples + 2 * channels);
        for (int channel = 0; channel < channels; ++channel)
          pixel[channel] = over_white(png_get_uint_16(samples + 2 * channel), alpha);
        canvas.set(interlaced ? PNG_COL_FROM_PASS_COL(column, pass) : column,
                   interlaced ? PNG_ROW_FROM_PASS_ROW(row, pass) : row, pixel);
      }
    }
  }
  png_read_end(reading.png, nullptr);
  return std::move(canvas).finish();
}

}  // namespace paraiso::data
