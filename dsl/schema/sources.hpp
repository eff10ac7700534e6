// Holds the text that spans point into.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>

#include "dsl/fault.hpp"

namespace paraiso::dsl {

class Sources {
 public:
  /// Takes off a byte-order mark, and turns every kind of line end into LF.
  const SourceFile& read(const std::filesystem::path& path, const Span& library_entry = {});
  const SourceFile& add_option(std::string option, std::string text);
  /// `read` will give this text, whatever the file holds.
  void substitute(const std::filesystem::path& path, const std::string& text) {
    texts_[path.lexically_normal()] = text;
  }
  [[nodiscard]] bool has(const std::filesystem::path& path) const;
  /// As it was read.
  [[nodiscard]] const std::string& bytes_of(const std::filesystem::path& path) const {
    return texts_.at(path.lexically_normal());
  }

 private:
  std::map<std::filesystem::path, std::string> texts_;
  std::deque<SourceFile> files_;
  std::size_t bytes_read_ = 0;
};

/// False also if the path cannot be examined.
[[nodiscard]] bool is_file(const std::filesystem::path& path);

}  // namespace paraiso::dsl
