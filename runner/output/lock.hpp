// Keeps other runs out of a folder, on this machine or any other that shares the disk.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <memory>
#include <thread>

#include "base/open_file.hpp"

namespace paraiso::runner {

/// A file that exists while its run does. The run holds a lock on it, and since some disks keep a lock on one
/// node, it also touches the file every second.
class FolderLock {
 public:
  /// Null if a run is at work there.
  [[nodiscard]] static std::unique_ptr<FolderLock> take(const std::filesystem::path& folder);

  explicit FolderLock(const std::filesystem::path& path);
  FolderLock(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::filesystem::path path_;
  base::OpenFile file_;
  std::jthread heart_;
};

}  // namespace paraiso::runner
