#include "data/sources.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "data/hdf5/arrays.hpp"

namespace paraiso::data {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored);
}

/// By file, the last step that frames.csv lists.
std::map<std::string, std::int64_t> last_steps_in(const fs::path& folder) {
  std::map<std::string, std::int64_t> steps;
  std::istringstream index(base::contents(folder / "frames.csv"));
  for (std::string file, rest; std::getline(index, file, ',') && std::getline(index, rest);)
    std::from_chars(rest.data(), rest.data() + rest.size(), steps[file]);
  return steps;
}

/// Of frames at one step the largest wins, since others may be slices. With none, a checkpoint or `--save`
/// serves.
fs::path last_frame_in(const fs::path& folder, const std::string& name) {
  std::tuple<std::int64_t, std::int64_t, fs::path> best = {-1, 0, ""};
  const auto offer = [&](const std::string& file, std::int64_t step) {
    if (const std::int64_t entries = entries_of_value(folder / file, name))
      best = std::max(best, {step, entries, (folder / file).string() + ":" + name});
  };
  for (const auto& [file, step] : last_steps_in(folder)) {
    if (!is_there(folder / file) || file.find('/') != std::string::npos) continue;
    const std::string stem = file.substr(0, file.rfind('_'));
    if (file.ends_with(".vtkhdf")) offer(file, step);
    if (file.ends_with(".npy") && (stem == name || stem.ends_with("-" + name)))
      best = std::max(best, {step, fs::file_size(folder / file) / sizeof(double), folder / file});
  }
  const bool has_frame = !std::get<2>(best).empty();
  for (const auto& [stem, file] : base::files_under(folder, ".h5")) {
    if (!has_frame && stem.starts_with("checkpoint-") && equivalent(file.parent_path(), folder))
      offer(file.filename(), std::atoll(stem.c_str() + stem.find('-') + 1));
  }
  if (!std::get<2>(best).empty()) return std::get<2>(best);
  if (is_there(folder / (name + ".npy"))) return folder / (name + ".npy");
  throw InputError(fmt::format("{} has no frame of '{}'; list it in a vtkhdf or npy output of that run",
                               folder.string(), name));
}

}  // namespace

std::optional<fs::path> find_source(const fs::path& given) {
  if (is_there(file_of(given))) return given;
  const std::string text = given;
  const std::size_t colon = text.rfind(':');
  std::error_code ignored;
  if (fs::is_directory(given, ignored))
    throw InputError(
        fmt::format("'{0}' is a folder; for a run's last frame, add a value's name, as in {0}:rho", text));
  if (colon == std::string::npos || !fs::is_directory(text.substr(0, colon), ignored)) return std::nullopt;
  return last_frame_in(text.substr(0, colon), text.substr(colon + 1));
}

fs::path file_of(const fs::path& source) {
  const std::string text = source;
  for (std::size_t colon = text.find(':'); colon != std::string::npos && !is_there(source);
       colon = text.find(':', colon + 1)) {
    if (is_there(text.substr(0, colon))) return text.substr(0, colon);
  }
  return source;
}

std::string path_within(const fs::path& source) {
  return source.string().substr(std::min(file_of(source).string().size() + 1, source.string().size()));
}

}  // namespace paraiso::data
