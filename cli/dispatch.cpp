#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <sstream>

#include "cli/command.hpp"
#include "driver/ranks.hpp"

namespace paraiso::cli {
namespace {

constexpr std::array kCommands = {&kCheck,    &kRun,  &kTest, &kSweep, &kTune,   &kCompare, &kReport,
                                  &kGenerate, &kShow, &kList, &kNew,   &kSchema, &kCache};
constexpr int kHelpWidth = 100;

[[noreturn]] void refuse_unknown(std::string_view kind, const std::string& word,
                                 const std::vector<std::string>& known, const std::string& help) {
  throw InputError(
      fmt::format("unknown {} '{}'{}; see '{}'", kind, word, driver::suggestion(word, known), help));
}

std::string overview() {
  std::string text =
      "Paraiso turns a recipe for a PDE scheme into a tuned solver.\n\nusage: paraiso COMMAND ...\n\n";
  for (const Command* command : kCommands) {
    text += fmt::format("  {:<21} {}\n", fmt::format("{} {}", command->name, command->operands),
                        command->summary);
  }
  return text +
         "\nRECIPE is a path or the name of a shipped recipe. 'paraiso COMMAND --help' lists the options.\n";
}

const Command& find_command(const std::string& name) {
  if (name == kExamine.name) return kExamine;
  if (name == kPrepare.name) return kPrepare;
  std::vector<std::string> names;
  for (const Command* command : kCommands) {
    if (command->name == name) return *command;
    names.emplace_back(command->name);
  }
  refuse_unknown("command", name, names, "paraiso --help");
}

Arguments parse(const Command& command, const po::options_description& options,
                const std::vector<std::string>& words) {
  Arguments arguments{{std::string(command.name)}};
  arguments.words.insert(arguments.words.end(), words.begin(), words.end());
  try {
    // An abbreviation that works today could become ambiguous when an option is added.
    const auto parsed =
        po::command_line_parser(words)
            .options(options)
            .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
            .run();
    po::store(parsed, arguments.options);
    arguments.operands = po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& option : options.options()) names.push_back("--" + option->long_name());
    const std::string word = error.get_option_name();
    refuse_unknown("option", word.substr(0, word.find('=')), names,
                   fmt::format("paraiso {} --help", command.name));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
  return arguments;
}

int run_command(const Command& command, const std::vector<std::string>& words) {
  if (command.runs_on_all_ranks) driver::join_ranks();
  if (!command.runs_on_all_ranks && !driver::leads()) return 0;
  po::options_description options("options", kHelpWidth);
  command.declare_options(options);
  options.add_options()("json", "print one JSON object on standard output")("help,h", "print this help");
  const Arguments arguments = parse(command, options, words);
  const std::string usage = fmt::format("usage: paraiso {} {}", command.name, command.operands);
  if (arguments.has("help")) {
    std::ostringstream listing;
    listing << options;
    fmt::print("{}\n\n{}\n\n{}\nexample: paraiso {} {}\n", usage, command.summary, listing.str(),
               command.name, command.example);
    return 0;
  }
  const std::size_t wanted = command.operands.empty() ? 0 : 1;
  if (arguments.operands.size() < wanted) throw InputError("something is missing; " + usage);
  if (arguments.operands.size() > wanted && !command.operands.ends_with("...")) {
    throw InputError(fmt::format("unexpected '{}'; {}", arguments.operands[wanted], usage));
  }
  return command.run(arguments);
}

int run_words(const std::vector<std::string>& words) {
  if ((words.empty() || words[0].starts_with('-') || words[0] == "help") && !driver::leads()) return 0;
  if (words.empty()) {
    fmt::print(stderr, "{}", overview());
    return 2;
  }
  const bool wants_help = words[0] == "--help" || words[0] == "-h" || words[0] == "help";
  if (wants_help && words.size() > 1) {
    Command described = find_command(words[1]);
    described.runs_on_all_ranks = false;
    return run_command(described, {"--help"});
  }
  if (wants_help || words[0] == "--version") {
    fmt::print("{}", wants_help
                         ? overview()
                         : fmt::format("paraiso {}\ncommit {}\n", driver::version(), driver::commit()));
    return 0;
  }
  return run_command(find_command(words[0]), {words.begin() + 1, words.end()});
}

}  // namespace

Ending report_failure() {
  Ending ending = driver::share_failure();
  fmt::print(stderr, "{}{}", ending.text, ending.text.empty() || ending.text.ends_with('\n') ? "" : "\n");
  return ending;
}

int dispatch(const std::vector<std::string>& words) {
  int status = 0;
  try {
    const int own_status = run_words(driver::own_words(words));
    if (std::fflush(stdout) != 0) throw EnvironmentError("cannot write to standard output");
    status = driver::share_status(own_status);
  } catch (const std::exception&) {
    const Ending ending = report_failure();
    status = ending.status;
    if (driver::leads() && std::ranges::count(words, "--json") > 0) {
      std::fputs(base::json_text({{"status", status}, {"error", ending.text}}).c_str(), stdout);
    }
  }
  std::fflush(nullptr);
  return driver::leave_ranks(status);
}

}  // namespace paraiso::cli
