#pragma once

#include <filesystem>
#include <string>

inline bool is_in_working_folder(int file) {
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), ignored);
  return path.starts_with(std::filesystem::current_path().string());
}
