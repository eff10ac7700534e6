#include "toolchain/package/package.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "backends/emit.hpp"
#include "toolchain/compiler.hpp"

namespace paraiso::toolchain {
namespace {

using Replacements = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kLongestName = 31;  // Fortran takes 63, with what is added

/// Keywords, CMake's targets, and short names that clash with the C library and its headers, or with our
/// Fortran.
// clang-format off
constexpr std::string_view kTakenNames =
    " abs acos alarm all alloca and as asin asm assert assignment async atan auto await bool break c case"
    " catch cbrt ceil char class clean clock close complex const continue copier cos cosh ctype cuda"
    " cuda_runtime def default del delete div dlfcn do double dup elif else endian erf example except exit"
    " exp explicit export extern false features fenv finally float floor for fork fortran free friend from"
    " gamma global goto help huge hypot if import in index inline install int inttypes is j0 j1 jn kill"
    " lambda len limits link log long m main malloc max memory merge min mpi mutable namespace nan new"
    " nice none nonlocal not numpy omp open or package paraiso pass pause pipe pow present print private"
    " protected pthread public raise rand rank read reader register remainder remove rename reshape return"
    " round semaphore settings shape short signed sin sinh size sizeof sleep sqrt static status std stdarg"
    " stddef stdint stdio stdlib step strings switch sync syscall system tan tanh template test throw trim"
    " true truncate try typedef union unistd unsigned using values virtual void volatile wait wchar wctype"
    " while with write xor y0 y1 yield yn ";

/// Python's own modules, of versions 3.11 to 3.15, and a few that most users have.
constexpr std::string_view kPythonModules =
    " abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop"
    " base64 bdb binascii bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs codeop"
    " collections colorsys compileall compression concurrent configparser contextlib contextvars copy"
    " copyreg cprofile crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils"
    " doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions"
    " ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac"
    " html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3"
    " linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt"
    " multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os"
    " ossaudiodev pathlib pdb pickle pickletools pip pipes pkgutil platform plistlib poplib posix"
    " posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue"
    " quopri random re readline reprlib resource rlcompleter runpy sched scipy secrets select selectors"
    " setuptools shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3"
    " sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau"
    " symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading"
    " time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types"
    " typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound"
    " wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo ";
// clang-format on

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
  const std::string word = " " + boost::to_lower_copy(name, std::locale::classic()) + " ";
  const bool is_taken = boost::contains(kTakenNames, word) || boost::contains(kPythonModules, word);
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
      {"@LACKS_EXTERNS@",
       !package.program.externs.empty() && package.program.linked.declarations.empty() ? "ON" : "OFF"},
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
