#include "toolchain/linked_code.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace paraiso::toolchain {
namespace {

using Files = std::vector<std::filesystem::path>;

/// Runs the compiler on the files as one source, followed by `rest`. It reads them as C++, as a solver's
/// will.
std::string compile_files(const Files& files, const std::string& rest, std::vector<std::string> options) {
  std::string source;
  for (const std::filesystem::path& file : files)
    source += fmt::format("#include \"{}\"\n", absolute(file).lexically_normal().string());
  const base::ScratchFolder scratch;
  base::publish(scratch.path() / "extern", source + rest);
  options.insert(options.end(), {"-Drestrict=__restrict__", "-Dregister=", "-D_Bool=bool",
                                 "-D_Static_assert=static_assert", "-x", "c++", scratch.path() / "extern"});
  const auto ending = base::Process(Compiler().command(options)).wait();
  if (ending->status != 0)
    throw InputError("the code of --link does not compile:\n" + ending->output.substr(0, kLongestComplaint));
  return ending->output;
}

/// From the preprocessor's output. The system's headers become includes again.
vvm::LinkedCode own_text_of(const std::string& preprocessed) {
  vvm::LinkedCode code;
  std::istringstream lines(preprocessed);
  std::string include;
  int system_depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) {
      // After a file's name, 1 means entering, 2 returning, and 3 that it is the system's.
      const std::string flags = line.substr(line.rfind('"') + 1);
      if (flags.starts_with(" 1 3") && system_depth == 0) code.includes += std::exchange(include, "");
      if (flags.starts_with(" 1 3") || (flags == " 1" && system_depth > 0)) ++system_depth;
      if (flags.starts_with(" 2") && system_depth > 0) --system_depth;
    } else if (system_depth == 0 && line.starts_with("#include")) {
      include = line + "\n";
    } else if (system_depth == 0 && !line.starts_with('#') && !boost::trim_copy(line).empty()) {
      code.declarations += line + "\n";
    }
  }
  return code;
}

struct Declaration {
  std::string text;
  std::string function;  ///< That it defines, if any.

  /// Whether it is of a function or a variable, and not only of a type.
  [[nodiscard]] bool takes_memory() const {
    const auto starts = [&](const char* word) {
      return text.starts_with(word) && !is_in_name(text[std::strlen(word)]);
    };
    const std::string last = boost::trim_right_copy(text.substr(0, text.size() - 1));
    if (starts("struct") || starts("enum") || starts("union"))
      return !function.empty() ||
             (last.ends_with('}') ? last.find('=') < last.rfind('{') : std::ranges::count(last, ' ') > 1);
    return !last.empty() && !starts("typedef") && !starts("static_assert");
  }

  static bool is_in_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  }
};

/// Where the quote at `start` is closed.
std::size_t end_of_literal(const std::string& code, std::size_t start) {
  std::size_t at = start + 1;
  while (at < code.size() && code[at] != code[start]) at += code[at] == '\\' ? 2 : 1;
  return at;
}

/// Those outside any braces. `extern "C"` is left out, since each unit of a solver has a copy of its own.
std::vector<Declaration> declarations_in(const std::string& code) {
  std::vector<Declaration> all;
  std::string text;
  std::string called;  // the name before the last outer parenthesis
  bool is_body = false;
  int depth = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char letter = code[at];
    const std::string before = depth == 0 && (letter == '(' || letter == '{') ? boost::trim_copy(text) : "";
    if (depth == 0 && (letter == '}' || (letter == '{' && before.empty()))) continue;
    if (letter == '(' && depth == 0)
      called.assign(std::find_if_not(before.rbegin(), before.rend(), Declaration::is_in_name).base(),
                    before.end());
    if (letter == '{' && depth == 0) is_body = before.ends_with(')');
    text += letter;
    if (letter == '"' || letter == '\'') {
      const std::size_t end = end_of_literal(code, at);
      text += code.substr(at + 1, end - at);
      at = end;
      if (depth == 0 && boost::trim_copy(text) == "extern \"C\"") text.clear();
    }
    depth += letter == '(' || letter == '{' ? 1 : letter == ')' || letter == '}' ? -1 : 0;
    if (depth == 0 && (letter == ';' || (letter == '}' && is_body))) {
      all.push_back({boost::trim_copy(std::exchange(text, "")), is_body ? called : ""});
      is_body = false;
    }
  }
  return all;
}

std::string signature_of(const vvm::Extern& function, std::string_view name) {
  return fmt::format("double {}({})", name,
                     fmt::join(std::vector<std::string>(function.arguments, "double"), ", "));
}

}  // namespace

vvm::LinkedCode read_linked_code(const Files& files, const std::vector<vvm::Extern>& functions) {
  for (const std::filesystem::path& file : files) {
    if (std::error_code ignored; !is_regular_file(file, ignored))
      throw InputError(fmt::format("--link: there is no file '{}'", file.string()));
    if (base::contents(file).find('\0') != std::string::npos)
      throw InputError(
          fmt::format("--link takes C source in UTF-8, but {} is binary or UTF-16", file.string()));
  }
  vvm::LinkedCode code = own_text_of(files.empty() ? "" : compile_files(files, "", {"-E", "-dI"}));
  const std::vector<Declaration> declarations = declarations_in(std::exchange(code.declarations, ""));
  for (const vvm::Extern& function : functions) {
    if (std::ranges::count(declarations, function.name, &Declaration::function) > 0) continue;
    if (!files.empty()) compile_files(files, "", {"-fsyntax-only"});
    throw LocatedError(fmt::format("{}: error: {} '{}'; add --link with a C file that has: {}",
                                   function.location,
                                   files.empty() ? "there is no code for" : "no file of --link defines",
                                   function.name, signature_of(function, function.name)));
  }
  for (const Declaration& each : declarations)
    code.declarations += (each.takes_memory() ? "PARAISO_LINKED " : "") + each.text + "\n";
  return code;
}

std::filesystem::path build_extern_table(const vvm::Program& program, const Files& files) {
  try {
    return Compiler().build_alone(backends::emit_extern_table(program));
  } catch (const EnvironmentError&) {
    // From the files themselves, the complaint has the user's own lines.
    compile_files(files, "", {"-fsyntax-only"});
    for (const vvm::Extern& function : program.externs) {
      try {
        compile_files(files,
                      fmt::format("{} = {};\n", signature_of(function, "(*paraiso_wanted)"), function.name),
                      {"-fsyntax-only"});
      } catch (const InputError&) {
        throw LocatedError(
            fmt::format("{}: error: this must be {}, but --link gives it other types or arguments",
                        function.location, signature_of(function, function.name)));
      }
    }
    throw;
  }
}

}  // namespace paraiso::toolchain
