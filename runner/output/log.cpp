#include "runner/output/log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "base/errors.hpp"

namespace paraiso::runner {
namespace {

std::filesystem::path published(Folder& folder, const std::string& name, std::string_view text) {
  if (folder.contents(name) != text) folder.publish_text(name, text);
  return folder.path() / name;
}

}  // namespace

Log::Log(Folder& folder, const std::string& name, std::string_view text)
    : path_(published(folder, name, text)),
      file_(path_, base::OpenFile::Mode::Change),
      size_(std::ssize(text)) {}

void Log::add_rows(std::string_view rows) {
  if (file_.size() != size_ || !file_.is_at(path_)) file_.refuse_change();
  try {
    file_.write(size_, rows);
  } catch (const EnvironmentError&) {
    file_.resize(size_);
    throw;
  }
  size_ += std::ssize(rows);
}

void LogMark::pass(std::string_view rows) {
  size_ += std::ssize(rows);
  checksum_.process_bytes(rows.data(), rows.size());
}

std::string saved_text(const Folder& folder, const std::string& name) {
  std::string text = folder.contents(name);
  std::erase(text, '\r');
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool begins_as_marked(std::string_view text, const Json& mark) {
  const auto size = mark.at("size").get<std::size_t>();
  if (size == 0 || size > text.size() || text[size - 1] != '\n') return false;
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), size);
  return mark.value("checksum", checksum.checksum()) == checksum.checksum();  // version 1 has none
}

std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
    lines.push_back(text.substr(0, end));
  return lines;
}

std::string row_of(const std::vector<std::string>& cells) {
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::optional<std::int64_t> step_at(std::string_view row, std::size_t place) {
  std::int64_t step = 0;
  const auto [end, error] = std::from_chars(row.begin() + place, row.end(), step);
  return error == std::errc() && end != row.end() && *end == ',' ? std::optional(step) : std::nullopt;
}

std::string csv_cell(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t") == 0 ? "'" : "";
  for (const char letter : text)
    cell += letter == '"' ? "\"\"" : std::string(1, letter == '\n' || letter == '\r' ? ' ' : letter);
  return cell.find_first_of(",\"") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace paraiso::runner
