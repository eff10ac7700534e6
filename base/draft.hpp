// A file that is written beside its place and then renamed, so that nobody sees half of it.
#pragma once

#include <unistd.h>

#include <random>

#include "base/errors.hpp"
#include "base/open_file.hpp"

namespace paraiso::base {

/// `.NAME.N.partial`, where N differs between processes, even those on other nodes.
[[nodiscard]] inline std::filesystem::path draft_beside(const std::filesystem::path& place) {
  static const unsigned kRandom = std::random_device()();
  const std::string number = std::to_string(kRandom + getpid());  // a forked child has the same kRandom
  return place.parent_path() / ("." + place.filename().string() + "." + number + ".partial");
}

[[nodiscard]] inline bool is_draft(const std::filesystem::path& name) {
  const std::string number = name.stem().extension();
  return name.string().starts_with('.') && name.extension() == ".partial" && number.size() > 1 &&
         number.find_last_not_of("0123456789") == 0;
}

/// If it is not published, it leaves nothing, and an older file stays as it was. Throws as OpenFile does.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& place)
      : place_(place), path_(draft_beside(place)), file_(path_, OpenFile::Mode::Replace) {}
  Draft(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void append(std::string_view bytes) {
    file_.write(size_, bytes);
    size_ += std::ssize(bytes);
  }

  /// For one that the caller renames.
  void close() { file_.close(); }

  void publish() {
    close();
    std::error_code error;
    std::filesystem::rename(path_, place_, error);
    if (error) throw EnvironmentError("cannot write " + place_.string() + ": " + error.message());
  }

 private:
  std::filesystem::path place_;
  std::filesystem::path path_;
  OpenFile file_;
  std::int64_t size_ = 0;
};

}  // namespace paraiso::base
