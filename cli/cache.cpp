#include <fmt/format.h>

#include "base/figures.hpp"
#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

void declare_cache_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("clear", "empty it first")
      ("keep-plans", "with --clear: spare what 'tune' has found");
  // clang-format on
}

int show_cache(const Arguments& arguments) {
  if (arguments.has("keep-plans") && !arguments.has("clear")) throw InputError("--keep-plans needs --clear");
  if (arguments.has("clear")) driver::clear_cache(arguments.has("keep-plans"));
  const Json facts = driver::describe_cache();
  std::string text = fmt::format("{}, limited to {}\n", facts["folder"].get<std::string>(),
                                 base::bytes_text(facts["limit"]));
  for (const auto& [key, holds] : {std::pair("code", "compiled solvers"),
                                   {"plans", "tuned plans and their trials"},
                                   {"machines", "calibrations"}})
    text += fmt::format("  {:<29} {:>8} in {}\n", holds, base::bytes_text(facts[key]["bytes"]),
                        base::counted(facts[key]["files"], "file"));
  arguments.answer(facts, text);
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
