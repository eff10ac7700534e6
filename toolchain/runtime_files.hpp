// The sources that every solver is built with, embedded when Paraiso is built.
#pragma once

#include <span>
#include <string_view>

namespace paraiso::toolchain {

struct SourceFile {
  std::string_view path;  ///< As includes spell it.
  std::string_view text;
};

[[nodiscard]] std::span<const SourceFile> runtime_files();

struct PrebuiltObject {
  std::string_view compiler;  ///< The first line of its `--version`.
  std::string_view bytes;     ///< Empty if the compiler lacked OpenMP.
};

/// The runtime for OpenMP, compiled for any processor of this kind.
[[nodiscard]] PrebuiltObject prebuilt_runtime();

}  // namespace paraiso::toolchain
