// Command lines that repeat a set-up.
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "driver/setup.hpp"

namespace paraiso::driver {
namespace {

std::string shell_text(const std::vector<std::string>& words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./,:";
  std::string text = "paraiso";
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && word.find_first_not_of(kPlain) == std::string::npos;
    text += is_plain ? " " + word : fmt::format(" '{}'", boost::replace_all_copy(word, "'", R"('\'')"));
  }
  return text;
}

}  // namespace

std::vector<std::string> problem_words(const Options& options) {
  std::vector<std::string> words;
  for (const auto& [name, text] : options.settings) words.insert(words.end(), {"--set", name + "=" + text});
  for (const std::filesystem::path& file : options.linked)
    words.insert(words.end(), {"--link", file.string().starts_with('-') ? "." / file : file});
  if (options.cells) words.insert(words.end(), {"--cells", fmt::to_string(fmt::join(*options.cells, "x"))});
  if (options.steps) words.insert(words.end(), {"--steps", fmt::to_string(*options.steps)});
  if (options.until) words.insert(words.end(), {"--until", fmt::to_string(*options.until)});
  return words;
}

std::string command_line(const std::string& command, const Setup& setup,
                         const std::optional<vvm::Plan>& plan) {
  const Options& options = setup.options();
  const tuner::Workload workload = setup.workload();
  const bool has_plan = plan && !setup.interprets();
  std::vector<std::string> words = problem_words(options);
  words.insert(words.begin(), {command, (options.recipe.starts_with('-') ? "./" : "") + options.recipe});
  const auto add = [&](const std::string& name, const auto& value) {
    words.insert(words.end(), {name, fmt::to_string(value)});
  };
  if (options.threads || (has_plan && !plan->on_gpu()))
    add("--threads", options.threads.value_or(workload.threads));
  if (workload.target.backend != toolchain::Target().backend) add("--backend", workload.target.name());
  if (workload.cluster.ranks > 1) add("--ranks", workload.cluster.ranks);
  // A knob that is left out would adapt.
  for (const auto& [knob, text] : has_plan ? knobs_of(*plan, setup.program().axes) : vvm::Knobs{})
    add("--with", knob + "=" + text);
  return shell_text(words);
}

}  // namespace paraiso::driver
