// Writing files so that nobody sees half of one.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace paraiso::base {

constexpr std::size_t kDigestLength = 36;

/// A file name that stands for the text.
[[nodiscard]] std::string digest(std::string_view text);
[[nodiscard]] bool is_digest(std::string_view name);

// These throw EnvironmentError.
void make_folder(const std::filesystem::path& folder);
/// Makes the file's folder, writes beside the file and renames.
void publish(const std::filesystem::path& file, std::string_view text);

/// Empty if the file cannot be read.
[[nodiscard]] std::string contents(const std::filesystem::path& file);

/// By their stems, those in the folder and below it that have this extension.
[[nodiscard]] std::map<std::string, std::filesystem::path> files_under(const std::filesystem::path& folder,
                                                                       std::string_view extension);

/// A fresh folder inside `parent`, removed with all in it at the end of the scope.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] static bool may_have_made(const std::filesystem::path& folder);
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace paraiso::base
