#include "toolchain/package/package.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "backends/emit.hpp"
#include "toolchain/compiler.hpp"

namespace paraiso::toolchain {
namespace {

using Replacements = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kLongestName = 31;  // Fortran takes 63, with what is added

/// Keywords, CMake's targets, and short names that clash with the C library, Python or our Fortran.
constexpr std::string_view kTakenNames =
    " abs acos alarm all and array as asin asm assert assignment async atan auto await bool break c case "
    "catch cbrt"
    " ceil char class clean clock close code collections complex const continue copier copy cos cosh ctypes "
    "def default"
    " del delete div do double dup elif else enum erf example except exit exp explicit export extern false "
    "finally"
    " float floor for fork fortran free friend from gamma global goto help huge hypot if import in index "
    "inline install"
    " int io is j0 j1 jn kill lambda len link log long m main math max merge min mpi mutable namespace nan "
    "new nice"
    " none nonlocal not numbers numpy omp open operator or os package paraiso pass pathlib pause pipe pow "
    "present print"
    " private protected public queue raise rand random rank read reader register remainder remove rename "
    "reshape return"
    " round select settings shape short signal signed sin sinh size sizeof sleep sqrt static status std step "
    "string"
    " struct switch sync sys system tan tanh template test this throw time trim true truncate try typedef "
    "types typing"
    " union unsigned using values virtual void volatile wait weakref while with write xor y0 y1 yield yn "
    // The C library's headers, which the library's own would hide.
    " alloca ctype dlfcn endian errno fcntl features fenv inttypes limits locale malloc memory pthread sched "
    "semaphore stdarg stddef stdint stdio stdlib strings syscall unistd wchar wctype cuda_runtime cuda ";

/// In one pass, so that nothing that it puts in is replaced again.
std::string replaced(std::string_view text, const Replacements& replacements) {
  std::string result;
  while (!text.empty()) {
    const auto match =
        std::ranges::find_if(replacements, [&](const auto& each) { return text.starts_with(each.first); });
    result += match == replacements.end() ? text.substr(0, 1) : match->second;
    text.remove_prefix(match == replacements.end() ? 1 : match->first.size());
  }
  return result;
}

}  // namespace

std::string library_name(std::string_view wanted) {
  std::string name;
  for (const char letter : wanted) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                          (letter >= '0' && letter <= '9');
    if (is_plain || (!name.empty() && name.back() != '_')) name += is_plain ? letter : '_';
  }
  if (name.empty() || name[0] <= '9') name.insert(0, "solver_");
  name.resize(std::min(name.size(), kLongestName));
  if (name.back() == '_') name.pop_back();
  const bool is_taken = kTakenNames.find(" " + boost::to_lower_copy(name, std::locale::classic()) + " ") !=
                        std::string_view::npos;
  return is_taken ? name + "_solver" : name;
}

std::map<std::string, std::string> files_of(const Package& package) {
  const std::string& name = package.name;
  const bool emulates = package.gpu && package.gpu->target.info().is_emulated();
  // The runtime's symbols carry the library's name, so that several libraries can be linked into one program.
  const Replacements in_code = {{"paraiso::", name + "_core::"}, {"paraiso_", name + "_core_"}};
  Replacements in_templates = {
      {"mysolver", name},
      {"MYSOLVER", boost::to_upper_copy(name, std::locale::classic())},
      {"my_field", package.program.fields.at(0).name},
      {"@WANTS_MPI@", package.wants_mpi ? "ON" : "OFF"},
      {"@WANTS_CUDA@", !package.gpu ? "OFF"
                       : emulates   ? "EMULATED"
                                    : "ON"},
      {"@ARCHITECTURE@", package.gpu ? std::to_string(package.gpu->target.gpu.architecture) : "90"}};
  in_templates.insert(in_templates.end(), in_code.begin(), in_code.end());

  std::map<std::string, std::string> files;
  for (const auto& [path, text] : runtime_files()) {
    if (path.starts_with("runtime/api/")) {
      files[replaced(path, {{"runtime/api/", ""}, {"mysolver", name}})] = replaced(text, in_templates);
    } else if ((package.gpu || !path.starts_with("runtime/gpu/")) &&
               (emulates || !path.starts_with("runtime/emulator/"))) {
      files["src/" + std::string(path)] = replaced(text, in_code);
    }
  }
  if (package.gpu)
    files["src/kernels.cu"] =
        replaced(package.gpu->target.info().emit(package.program, package.gpu->plan), in_code);
  files["src/kernels.cpp"] = replaced(backends::emit_openmp(package.program, package.plan), in_code);
  files["src/recipe.cpp"] = emit_catalogue(package);
  files["README.md"].insert(0, emit_readme(package));
  return files;
}

}  // namespace paraiso::toolchain
