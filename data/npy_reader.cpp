#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "data/npy.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

constexpr std::int64_t kLongestRun = 1 << 16;
constexpr std::size_t kMaxSubscripts = 64;  // NumPy's own limit.

template <class T>
T load(const char* bytes, bool swap) {
  std::array<char, sizeof(T)> ordered;
  std::copy_n(bytes, sizeof(T), ordered.begin());
  if (swap) std::ranges::reverse(ordered);
  T value;
  std::memcpy(&value, ordered.data(), sizeof(T));
  return value;
}

template <class T>
double load_number(const char* bytes, bool swap) {
  return static_cast<double>(load<T>(bytes, swap));
}

double load_bool(const char* bytes, bool /*swap*/) { return *bytes != 0 ? 1 : 0; }

/// IEEE binary16 has a sign, 5 bits of exponent and 10 of fraction.
double load_half(const char* bytes, bool swap) {
  const auto bits = load<std::uint16_t>(bytes, swap);
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double sign = bits >> 15 != 0 ? -1 : 1;
  if (exponent == 31) return fraction == 0 ? sign * std::numeric_limits<double>::infinity() : std::nan("");
  return sign * (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
}

struct ElementType {
  char kind;
  std::size_t size;
  double (*load)(const char* bytes, bool swap);
};

template <class T>
constexpr ElementType number_type(char kind) {
  return {kind, sizeof(T), load_number<T>};
}

constexpr ElementType kElementTypes[] = {
    {'b', 1, load_bool},
    number_type<std::int8_t>('i'),
    number_type<std::int16_t>('i'),
    number_type<std::int32_t>('i'),
    number_type<std::int64_t>('i'),
    number_type<std::uint8_t>('u'),
    number_type<std::uint16_t>('u'),
    number_type<std::uint32_t>('u'),
    number_type<std::uint64_t>('u'),
    {'f', 2, load_half},
    number_type<float>('f'),
    number_type<double>('f'),
    number_type<long double>('f'),
};

struct Header {
  ElementType type{};
  bool swap = false;  ///< Whether the byte order differs from this machine's.
  bool fortran_order = false;
  std::size_t parts = 1;  ///< 2 for complex numbers.
  std::vector<std::int64_t> shape;
};

struct Subscript {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t file_stride = 1;
  std::int64_t result_stride = 1;
};
using Subscripts = std::vector<Subscript>;

/// The fastest in the file first. Neighbours with no gap, there and in the result, count as one.
Subscripts subscripts_of(const Header& header, const Selection& selection) {
  const std::size_t rank = header.shape.size();
  Subscripts all(rank);
  for (std::int64_t stride = 1, k = std::ssize(all) - 1; k >= 0; stride *= all[k--].count) {
    const bool is_cut = k < std::ssize(selection.begin);
    const std::int64_t end = is_cut ? std::min(selection.end[k], header.shape[k]) : header.shape[k];
    all[k].first = is_cut ? std::min(selection.begin[k], end) : 0;
    all[k].count = end - all[k].first;
    all[k].result_stride = stride;
  }
  Subscripts joined;
  for (std::size_t turn = 0, stride = 1; turn < rank; ++turn) {
    const std::size_t k = header.fortran_order ? turn : rank - 1 - turn;
    all[k].file_stride = static_cast<std::int64_t>(std::exchange(stride, stride * header.shape[k]));
    Subscript* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->count * last->file_stride == all[k].file_stride &&
        last->count * last->result_stride == all[k].result_stride) {
      *last = {all[k].first * last->count, all[k].count * last->count, last->file_stride,
               last->result_stride};
    } else {
      joined.push_back(all[k]);
    }
  }
  return joined.empty() ? Subscripts(1) : joined;
}

/// From its position in the file.
std::string name_of_entry(const Header& header, std::size_t position) {
  std::vector<std::size_t> subscripts(header.shape.size());
  for (std::size_t turn = 0; turn < subscripts.size(); ++turn) {
    const std::size_t k = header.fortran_order ? turn : subscripts.size() - 1 - turn;
    subscripts[k] = position % header.shape[k];
    position /= header.shape[k];
  }
  return fmt::format("entry [{}]", fmt::join(subscripts, ", "));
}

class NpyParser {
 public:
  NpyParser(const Bytes& bytes, std::string_view file) : bytes_(bytes), file_(file) {}

  Array parse(const Selection& selection) {
    dictionary_ = take_dictionary();
    Header header{.fortran_order = fortran_order(), .shape = shape()};
    set_type(header);
    check_size(header);
    return read_values(header, selection);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", file_, cause));
  }

  [[noreturn]] void fail_at_key(std::string_view key) const {
    fail(fmt::format("its header has no valid '{}'", key));
  }

  [[nodiscard]] std::size_t bytes_left() const { return bytes_.size() - taken_; }

  std::string take(std::size_t count) {
    if (count > bytes_left()) fail("the file is truncated within its header");
    return bytes_.read(std::exchange(taken_, taken_ + count), count);
  }

  std::string take_dictionary() {
    const std::string start = bytes_.read(0, kNpyMagic.size());
    if (start.starts_with("PK"))
      fail("this is a zip archive, as numpy.savez writes; save one array with numpy.save");
    if (start != kNpyMagic) fail("this is not a NumPy file; write it with numpy.save");
    take(kNpyMagic.size());
    const int version = static_cast<unsigned char>(take(2).front());
    if (version < 1 || version > 3) fail(fmt::format("format version {} is not one of 1, 2 and 3", version));
    const bool swap = std::endian::native != std::endian::little;
    return take(version == 1 ? load<std::uint16_t>(take(2).data(), swap)
                             : load<std::uint32_t>(take(4).data(), swap));
  }

  /// The header from the value of `key` on.
  [[nodiscard]] std::string_view value_of(std::string_view key) const {
    const std::size_t colon = dictionary_.find(':', dictionary_.find(key));
    if (colon == std::string_view::npos) fail_at_key(key);
    return trim(std::string_view(dictionary_).substr(colon + 1));
  }

  /// The value of `key` without its brackets or quotes.
  [[nodiscard]] std::string_view enclosed_value_of(std::string_view key, char open, char close) const {
    const std::string_view value = value_of(key);
    const std::size_t end = value.find(close, 1);
    if (!value.starts_with(open) || end == std::string_view::npos) fail_at_key(key);
    return value.substr(1, end - 1);
  }

  [[nodiscard]] bool fortran_order() const {
    const std::string_view value = value_of("fortran_order");
    if (!value.starts_with("True") && !value.starts_with("False")) fail_at_key("fortran_order");
    return value.starts_with("True");
  }

  [[nodiscard]] std::vector<std::int64_t> shape() const {
    std::vector<std::int64_t> extents;
    for (std::string_view list = trim(enclosed_value_of("shape", '(', ')')); !list.empty();) {
      const std::string_view item = trim(take_until(list, ','), " L");  // Python 2 wrote 3L.
      std::int64_t extent = 0;
      const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), extent);
      const bool whole = error == std::errc{} && end == item.data() + item.size();
      if (!whole || extent < 0 || extents.size() == kMaxSubscripts) fail_at_key("shape");
      extents.push_back(extent);
    }
    return extents;
  }

  void set_type(Header& header) const {
    const std::string_view value = value_of("descr");
    if (value.starts_with('[')) fail("it holds records; save one of their members");
    const char quote = value.starts_with('"') ? '"' : '\'';
    const std::string_view descr = enclosed_value_of("descr", quote, quote);
    const std::string_view code = trim(descr, "<>|=");
    header.parts = code.starts_with('c') ? 2 : 1;
    const auto* type = std::ranges::find(kElementTypes, code, [&](const ElementType& each) {
      return fmt::format("{}{}", header.parts == 2 && each.kind == 'f' ? 'c' : each.kind,
                         header.parts * each.size);
    });
    if (type == std::end(kElementTypes)) {
      fail(fmt::format("its type {} is not a number; convert the array with astype(float)",
                       quoted_excerpt(descr)));
    }
    header.type = *type;
    header.swap = descr.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  }

  void check_size(const Header& header) const {
    // An empty array has strides too.
    auto span = static_cast<std::int64_t>(header.parts * header.type.size);
    bool overflow = false;
    for (const std::int64_t extent : header.shape)
      overflow = __builtin_mul_overflow(span, std::max<std::int64_t>(extent, 1), &span) || overflow;
    const std::size_t size = std::ranges::count(header.shape, 0) > 0 ? 0 : span;
    if (!overflow && size == bytes_left()) return;
    const std::string needed = overflow ? "more than any file holds" : fmt::format("{} bytes", size);
    fail(fmt::format("the file is {}: shape ({}) needs {}, and it has {} bytes of data",
                     overflow || size > bytes_left() ? "truncated" : "too long",
                     fmt::join(header.shape, ", "), needed, bytes_left()));
  }

  /// Reads the selected entries in the file's own order, a run along its fastest subscript at a time.
  [[nodiscard]] Array read_values(const Header& header, const Selection& selection) const {
    Subscripts subscripts = subscripts_of(header, selection);
    std::int64_t count = 1;
    for (const Subscript& each : subscripts) count *= each.count;
    Array array{header.shape, std::vector<double>(count * header.parts), header.parts == 2};
    const Subscript run = subscripts.front();
    const std::size_t entry_bytes = header.parts * header.type.size;
    for (std::int64_t done = 0; done < count;) {
      std::int64_t in_file = 0;
      std::int64_t in_result = 0;
      for (std::int64_t rest = done; const Subscript& each : subscripts) {
        in_file += (each.first + rest % each.count) * each.file_stride;
        in_result += rest % each.count * each.result_stride;
        rest /= each.count;
      }
      const std::int64_t length = std::min(run.count - done % run.count, kLongestRun);
      const std::string bytes = bytes_.read(taken_ + in_file * entry_bytes, length * entry_bytes);
      for (std::size_t value = 0; value < length * header.parts; ++value) {
        const std::size_t entry = in_result + value / header.parts * run.result_stride;
        const double number = header.type.load(&bytes[value * header.type.size], header.swap);
        array.values[entry * header.parts + value % header.parts] = number;
        array.note(number,
                   [&] { return name_of_entry(header, in_file + value / header.parts * run.file_stride); });
      }
      done += length;
    }
    return array;
  }

  const Bytes& bytes_;
  std::size_t taken_ = 0;
  std::string_view file_;
  std::string dictionary_;
};

}  // namespace

Array parse_npy(const Bytes& bytes, std::string_view file, const Selection& selection) {
  return NpyParser(bytes, file).parse(selection);
}

}  // namespace paraiso::data
