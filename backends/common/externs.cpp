// The user's C in generated code. A solver holds a copy, so that the compiler can inline it.
#include <fmt/ranges.h>

#include "backends/common/host.hpp"
#include "backends/emit.hpp"

namespace paraiso::backends {
namespace {

/// The pattern for each argument, with its number for any `{}`.
std::string for_arguments(const vvm::Extern& function, std::string_view pattern) {
  std::vector<std::string> items;
  for (int each = 0; each < function.arguments; ++each)
    items.push_back(fmt::format(fmt::runtime(pattern), each));
  return fmt::to_string(fmt::join(items, ", "));
}

}  // namespace

void emit_externs(CodeWriter& out, const vvm::Program& program, std::string_view qualifier) {
  const vvm::LinkedCode& code = program.linked;
  if (!code.declarations.empty()) {
    out.line("{}#define PARAISO_LINKED {}", code.includes, qualifier);
    out.line("namespace {{\nnamespace linked {{\n{}}}\n}}", code.declarations);
  }
  for (int number = 0; const vvm::Extern& function : program.externs) {
    const std::string heading =
        fmt::format("double extern_{}({})", number++, for_arguments(function, "double a{}"));
    if (code.declarations.empty()) {
      out.line("extern \"C\" {} __asm__(\"{}\");", heading, function.name);
    } else {
      out.line("{}static {} {{ return linked::{}({}); }}", qualifier, heading, function.name,
               for_arguments(function, "a{}"));
    }
  }
}

std::string emit_extern_table(const vvm::Program& program) {
  CodeWriter out;
  emit_externs(out, program, "");
  out.line("extern \"C\" __attribute__((visibility(\"default\"))) double (*const {}[])(const double*) = {{",
           kExternTable);
  for (const vvm::Extern& function : program.externs) {
    out.line("[](const double* a) {{ return static_cast<double (*)({})>(linked::{})({}); }},",
             for_arguments(function, "double"), function.name, for_arguments(function, "a[{}]"));
  }
  return out.text() + "};\n";
}

}  // namespace paraiso::backends
