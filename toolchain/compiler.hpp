// Turns a solver's source into a shared library, through the cache.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"
#include "toolchain/target.hpp"

namespace paraiso::toolchain {

/// Of what a compiler says when it fails, in bytes.
constexpr std::size_t kLongestComplaint = 3000;

class Compiler {
 public:
  /// `$PARAISO_CXX`, else `$CXX`, else g++, with `$PARAISO_CXXFLAGS` and then `extra_flags` after our own.
  /// For CUDA it is `$PARAISO_NVCC`, else nvcc, with `$PARAISO_NVCCFLAGS`. Throws EnvironmentError if it does
  /// not run.
  explicit Compiler(const Target& target = {}, const std::vector<std::string>& extra_flags = {});

  [[nodiscard]] const BackendInfo& backend() const { return *backend_; }

  /// One line of what it says of itself.
  [[nodiscard]] std::string version() const;
  /// Changes whenever the same source could give other machine code.
  [[nodiscard]] const std::string& identity() const { return identity_; }

  /// The library of these units, compiled on all cores if the cache lacks it. Nothing if the deadline comes
  /// first.
  [[nodiscard]] std::optional<std::filesystem::path> build_before(base::Deadline deadline,
                                                                  const backends::Units& units) const;
  [[nodiscard]] std::filesystem::path build(const backends::Units& units) const;
  [[nodiscard]] std::filesystem::path build(const std::string& source) const {
    return build(backends::Units{source});
  }
  /// Compiles the units of several solvers side by side, so that `build` only has to link them. It leaves
  /// failures for that to report.
  void prepare(base::Deadline deadline, const std::vector<backends::Units>& solvers) const;

  /// A library without the runtime.
  [[nodiscard]] std::filesystem::path build_alone(const std::string& source) const;
  /// The compiler, its flags and the arguments.
  [[nodiscard]] std::vector<std::string> command(const std::vector<std::string>& arguments) const;

  /// For CUDA: what `ptxas` says of each kernel, through the cache.
  [[nodiscard]] std::string kernel_report(const std::string& source) const;

 private:
  class Batch;

  [[nodiscard]] bool suits_prebuilt_runtime() const;
  [[nodiscard]] std::string ingredients() const;
  [[nodiscard]] std::string library_name(const backends::Units& units) const;
  [[nodiscard]] bool succeeds(base::Process& process, base::Deadline deadline,
                              std::string* output = nullptr) const;

  const BackendInfo* backend_;
  std::vector<std::string> program_;
  std::vector<std::string> flags_;
  std::string version_;
  std::string identity_;
};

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

/// Of one thread.
struct Usage {
  int registers = 0;
  int spilled_bytes = 0;
};

/// Of the step's marches, by the number of their first kernel and whether they are fused.
using Usages = std::map<std::pair<int, bool>, Usage>;

[[nodiscard]] Usages usages_in(const std::string& report);

}  // namespace paraiso::toolchain
