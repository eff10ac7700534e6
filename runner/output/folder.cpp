#include "runner/output/folder.hpp"

#include <fmt/format.h>

#include <fstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace paraiso::runner {
namespace {

namespace fs = std::filesystem;

/// The ranks of a job that has just been killed may take this long to go.
constexpr double kSecondsToWait = 10;

fs::path new_subfolder(const fs::path& folder, std::string_view stem) {
  for (int number = 1;; ++number) {
    fs::path candidate = folder / fmt::format("{}-{}", stem, number);
    if (!fs::exists(fs::symlink_status(candidate)) && fs::create_directory(candidate)) return candidate;
  }
}

bool is_among(const std::vector<fs::path>& files, const fs::path& place) {
  std::error_code ignored;
  return std::ranges::any_of(files,
                             [&](const fs::path& each) { return fs::equivalent(each, place, ignored); });
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return fs::file_size(one) == fs::file_size(other) &&
         std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

}  // namespace

Folder::Folder(fs::path path, Notify notify, std::vector<fs::path> inputs)
    : path_(std::move(path)), notify_(std::move(notify)), inputs_(std::move(inputs)) {
  base::make_folder(path_);
}

void Folder::lock(bool must_be_this_one) {
  const fs::path wanted = path_;
  const auto start = base::Clock::now();
  while (!(lock_ = FolderLock::take(path_))) {
    if (!must_be_this_one) {
      path_ = new_subfolder(wanted, "concurrent");
      continue;
    }
    if (base::seconds_since(start) > kSecondsToWait)
      throw InputError(fmt::format("cannot restart in {}: a run is still at work there", wanted.string()));
    std::this_thread::sleep_for(base::seconds(0.05));
  }
  if (path_ != wanted)
    notify(fmt::format("another run is at work in {}, so this one writes in {}", wanted.string(),
                       path_.string()));
  for (const std::string& name : names()) {
    if (base::is_draft(name)) fs::remove(path_ / name);
  }
}

void Folder::refuse_inputs(const std::function<bool(const std::string&)>& is_result,
                           std::string_view option) const {
  for (const std::string& name : names()) {
    if (is_result(name) && is_among(inputs_, path_ / name))
      throw InputError(
          fmt::format("{} is an input of this run, and a result would take its name; rename it, or "
                      "give {} another folder",
                      (path_ / name).string(), option));
  }
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> all;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_))
    all.push_back(entry.path().filename());
  return all;
}

bool Folder::has_file(const std::string& name) const {
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(path_ / name, ignored));
}

std::string Folder::contents(const std::string& name) const {
  return has_file(name) ? base::contents(path_ / name) : "";
}

fs::path Folder::vacate(const std::string& name) {
  fs::path place = path_ / name;
  if (fs::exists(fs::symlink_status(place)) && !is_among(inputs_, place))
    fs::rename(place, place_aside(name));
  return place;
}

fs::path Folder::place_aside(const std::string& name) {
  const std::lock_guard lock(moving_);
  if (previous_.empty() || fs::exists(fs::symlink_status(previous_ / name))) {
    previous_ = new_subfolder(path_, "previous");
    notify(fmt::format("moving earlier results to {}", previous_.string()));
  }
  return previous_ / name;
}

void Folder::publish(const fs::path& draft, const std::string& name) {
  if (has_file(name) && have_same_bytes(draft, path_ / name)) return void(fs::remove(draft));
  supersede(draft, name);
}

void Folder::supersede(const fs::path& draft, const std::string& name) {
  // A second link keeps the old file without leaving its name free, even for a moment. Some disks have none.
  if (const fs::path place = path_ / name; fs::exists(fs::symlink_status(place))) {
    const fs::path aside = place_aside(name);
    if (!has_file(name) || link(place.c_str(), aside.c_str()) != 0) fs::rename(place, aside);
  }
  fs::rename(draft, path_ / name);
}

void Folder::publish_text(const std::string& name, std::string_view text) {
  base::Draft draft(path_ / name);
  draft.append(text);
  draft.close();
  publish(draft.path(), name);
}

}  // namespace paraiso::runner
