// A file that is read and written at given places. A failure throws EnvironmentError with its name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace paraiso::base {

class OpenFile {
 public:
  enum class Mode : std::uint8_t { Read, Change, Create, Replace };

  OpenFile(std::filesystem::path path, Mode mode);
  OpenFile(const OpenFile&) = delete;
  ~OpenFile();

  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::string read(std::int64_t place, std::int64_t count) const;
  void write(std::int64_t place, std::string_view bytes) const;
  void resize(std::int64_t size) const;
  /// Returns once what has been written would survive a loss of power. It serves for a folder too.
  void sync() const;
  /// A network's disk may report a failure only here.
  void close();
  /// Whether `path` leads to this very file.
  [[nodiscard]] bool is_at(const std::filesystem::path& path) const;
  /// Says that another program has changed it.
  [[noreturn]] void refuse_change() const;
  /// For messages, after it has been renamed.
  void set_path(std::filesystem::path path) { path_ = std::move(path); }
  /// Sets its time of change to the present.
  void touch() const;
  /// Whether it is now this process's alone, or the disk knows no locks.
  [[nodiscard]] bool try_to_lock() const;

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace paraiso::base
