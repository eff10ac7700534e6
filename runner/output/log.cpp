#include "runner/output/log.hpp"

#include <fmt/format.h>

#include "backends/toolchain/files.hpp"
#include "vvm/errors.hpp"

namespace paraiso::runner {
namespace {

std::string line_of(const std::vector<std::string>& cells) {
  return fmt::format("{}", fmt::join(cells, ","));
}

std::int64_t bytes_to_keep(Folder& folder, const std::string& name, const std::vector<std::string>& columns,
                           const Json& mark) {
  if (mark.is_null()) return 0;
  const bool is_alike = has_columns(mark, columns);
  if (is_alike && folder.size_of(name) >= mark.at("size")) return mark.at("size");
  folder.notify(fmt::format("{} starts afresh, because {}", name,
                            is_alike ? "some of it is missing" : "its columns have changed"));
  return 0;
}

}  // namespace

Log::Log(Folder& folder, const std::string& name, const std::vector<std::string>& columns, const Json& mark)
    : header_(line_of(columns)),
      size_(bytes_to_keep(folder, name, columns, mark)),
      file_(size_ > 0 ? folder.path() / name : folder.vacate(name), data::OpenFile::Mode::Create) {
  file_.resize(size_);
  if (size_ == 0) add_row(columns);
}

void Log::add_row(const std::vector<std::string>& cells) {
  const std::string row = line_of(cells) + "\n";
  try {
    file_.write(size_, row);
  } catch (const EnvironmentError&) {
    file_.resize(size_);
    throw;
  }
  size_ += std::ssize(row);
}

Json Log::mark() const {
  file_.sync();
  return {{"columns", backends::digest(header_)}, {"size", size_}};
}

bool has_columns(const Json& mark, const std::vector<std::string>& columns) {
  return !mark.is_null() && mark.at("columns") == backends::digest(line_of(columns));
}

std::string csv_cell(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t") == 0 ? "'" : "";
  for (const char letter : text)
    cell += letter == '"' ? "\"\"" : std::string(1, letter == '\n' || letter == '\r' ? ' ' : letter);
  return cell.find_first_of(",\"") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace paraiso::runner
