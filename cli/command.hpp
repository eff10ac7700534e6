// What every command is, what they share, and the list of them.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "driver/driver.hpp"
#include "driver/options.hpp"

namespace paraiso::cli {

namespace po = boost::program_options;
using base::Json;

struct Arguments {
  std::vector<std::string> words;  ///< All of them, from the command's name on.
  std::vector<std::string> operands;
  po::variables_map options;

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  /// Of an option that may be repeated, each as NAME=VALUE.
  [[nodiscard]] driver::Assignments assignments(const std::string& name) const;
  // These throw InputError, naming the option.
  [[nodiscard]] std::optional<std::int64_t> count(const std::string& name, std::int64_t least,
                                                  std::int64_t most) const;
  /// Finite, and not negative.
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// `2us`, `90`, `90s`, `10m` or `1.5h`, in seconds.
  [[nodiscard]] std::optional<double> duration(const std::string& name) const;
  /// `12GB/s`, `500MB/s` or `100Gb/s`, in bytes per second.
  [[nodiscard]] std::optional<double> rate(const std::string& name) const;

  /// Prints the first with --json, and else the second.
  void answer(const Json& json, const std::string& plain) const;
};

struct Command {
  std::string_view name;
  std::string_view operands;  ///< Empty for none, and ends in `...` for several.
  std::string_view summary;
  std::string_view example;
  void (*declare_options)(po::options_description&);
  int (*run)(const Arguments&);
  bool runs_on_all_ranks = false;  ///< If not, under `mpirun` the others do nothing.
};

extern const Command kCheck, kRun, kTest, kSweep, kTune, kCompare, kReport, kGenerate, kShow, kList, kNew,
    kSchema, kCache, kExamine, kPrepare;

/// An option that takes one value, shown in the help as `name`.
[[nodiscard]] po::typed_value<std::string>* value(const std::string& name);
[[nodiscard]] po::typed_value<std::vector<std::string>>* values(const std::string& name);

/// Throws InputError, naming the option, unless the text is a whole number in the range.
[[nodiscard]] std::int64_t count_in(const std::string& name, const std::string& given, std::int64_t least,
                                    std::int64_t most);

/// `a,b,c`. A comma within brackets parts nothing.
[[nodiscard]] std::vector<std::string> items_in(const std::string& list);

/// Tells the other ranks of the exception that is being handled, and prints it.
[[nodiscard]] Ending report_failure();

/// The whole program. Returns its exit status.
[[nodiscard]] int dispatch(const std::vector<std::string>& words);

void declare_recipe_options(po::options_description& options);

/// For the first operand. With `has_lists`, it leaves out `--backend` and `--ranks`.
[[nodiscard]] driver::Options recipe_options(const Arguments& arguments, bool has_lists = false);

/// Reads one of those that a command may vary: backend, threads, ranks or cells. False for any other name.
bool set_variable_option(driver::Options& options, const std::string& name, const std::string& text);

using Vary = std::function<void(driver::Options&, const std::string& name, const std::string& value)>;
/// Of all that `--vary` lists. The last name changes fastest.
[[nodiscard]] std::vector<driver::Variant> combinations(const Arguments& arguments,
                                                        const driver::Options& common, std::size_t most,
                                                        const Vary& vary);

/// It writes to standard error, with a progress bar for each long job.
[[nodiscard]] driver::Listener& terminal();

/// Of a driver::Tuned's `table`. That of a search leaves out its slower plans.
[[nodiscard]] std::string table_text(const Json& tuning);

/// The table, what was written, and what to do next.
[[nodiscard]] std::string tuned_text(const driver::Tuned& tuned);

}  // namespace paraiso::cli
