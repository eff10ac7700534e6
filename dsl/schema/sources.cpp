#include "dsl/schema/sources.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <utility>

namespace paraiso::dsl {
namespace {

constexpr std::size_t kMaxBytes = std::size_t{2} << 20;

Fault unreadable(const std::filesystem::path& path, std::string_view reason) {
  return {{}, fmt::format("cannot read {}: {}", quote(path.string()), reason)};
}

std::string read_bytes(const std::filesystem::path& path, std::size_t room) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw unreadable(path, "it is a folder");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw unreadable(path, is_file(path) ? "permission denied" : "no such file");
  std::string bytes;
  std::array<char, 4096> buffer{};
  while (stream.read(buffer.data(), buffer.size()).gcount() > 0) {
    bytes.append(buffer.data(), stream.gcount());
    if (bytes.size() > room) {
      throw unreadable(
          path, fmt::format(
                    "a recipe and its modules may have {} MiB of text; keep data in files that 'from' names",
                    kMaxBytes >> 20));
    }
  }
  return bytes;
}

std::string normalized(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  while (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  std::string text;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    if (bytes.substr(k, 2) != "\r\n") text += bytes[k] == '\r' ? '\n' : bytes[k];
  }
  return text;
}

}  // namespace

const SourceFile& Sources::read(const std::filesystem::path& path, const Span& library_entry) {
  if (!texts_.contains(path.lexically_normal())) substitute(path, read_bytes(path, kMaxBytes - bytes_read_));
  const std::string& bytes = bytes_of(path);
  bytes_read_ = std::min(bytes_read_ + bytes.size(), kMaxBytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
      bytes.find('\0') != std::string::npos) {
    throw unreadable(path, "it is UTF-16 or binary; save it as UTF-8 text");
  }
  SourceFile& file = files_.emplace_back(
      SourceFile{.name = path.string(), .text = normalized(bytes), .library_entry = library_entry});
  for (std::size_t at = 0; at < file.text.size(); ++at) {
    if (file.text[at] == '\n') file.line_ends.push_back(static_cast<int>(at));
  }
  return file;
}

const SourceFile& Sources::add_option(std::string option, std::string text) {
  return files_.emplace_back(SourceFile{std::move(option), std::move(text), true});
}

bool Sources::has(const std::filesystem::path& path) const {
  return texts_.contains(path.lexically_normal()) || is_file(path);
}

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

}  // namespace paraiso::dsl
