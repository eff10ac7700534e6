#include "toolchain/cache.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

using toolchain::CacheSection;

struct SectionRow {
  CacheSection section;
  const char* key;
  std::string_view holds;
};

constexpr SectionRow kSectionRows[] = {{CacheSection::Code, "code", "compiled solvers"},
                                       {CacheSection::Plans, "plans", "tuned plans and their trials"},
                                       {CacheSection::Machines, "machines", "calibrations"}};

void declare_cache_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("clear", "empty it first")
      ("keep-plans", "with --clear: spare what 'tune' has found");
  // clang-format on
}

int show_cache(const Arguments& arguments) {
  if (arguments.has("keep-plans") && !arguments.has("clear")) throw InputError("--keep-plans needs --clear");
  tuner::Json facts = {{"folder", toolchain::cache_root().string()}, {"limit", toolchain::cache_limit()}};
  std::string text = fmt::format("{}, limited to {}\n", toolchain::cache_root().string(),
                                 bytes_text(toolchain::cache_limit()));
  for (const SectionRow& row : kSectionRows) {
    if (arguments.has("clear") && !(row.section == CacheSection::Plans && arguments.has("keep-plans")))
      clear(row.section);
    const toolchain::SectionSize size = size_of(row.section);
    facts[row.key] = {{"files", size.files}, {"bytes", size.bytes}};
    text += fmt::format("  {:<29} {:>8} in {}\n", row.holds, bytes_text(static_cast<double>(size.bytes)),
                        counted(size.files, "file"));
  }
  fmt::print("{}", arguments.has("json") ? tuner::to_text(facts) : text);
  return 0;
}

}  // namespace

const Command kCache = {"cache",
                        "",
                        "Shows where the cache is and what it holds, or clears it.",
                        "--clear --keep-plans",
                        declare_cache_options,
                        show_cache};

}  // namespace paraiso::cli
