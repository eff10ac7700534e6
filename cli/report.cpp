#include <fmt/format.h>

#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

void declare_report_options(po::options_description& options) {
  options.add_options()("out", value("DIR"), "where report.html and trials.csv go; default report.out");
}

int report(const Arguments& arguments) {
  const std::filesystem::path folder = arguments.text("out").value_or("report.out");
  const std::vector<Json> tables = driver::report(arguments.operands, folder, terminal());
  const std::string page = folder / "report.html";
  std::string text;
  for (std::size_t each = 0; each < tables.size(); ++each)
    text += fmt::format("{}:\n{}\n", arguments.operands[each], table_text(tables[each]));
  text += fmt::format("wrote in {}: trials.csv, report.html\nnext: open {} in a browser\n", folder.string(),
                      page);
  arguments.answer({{"report", page}, {"csv", (folder / "trials.csv").string()}, {"tunings", tables.size()}},
                   text);
  return 0;
}

}  // namespace

const Command kReport = {"report",
                         "TRIALS.json...",
                         "Sets tunings, recipes or machines side by side on one page.",
                         "laptop/trials.json cluster/trials.json --out both",
                         declare_report_options,
                         report};

}  // namespace paraiso::cli
