#include "cli/repeat.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

namespace paraiso::cli {

std::vector<std::string> problem_words(const std::string& command, const Setup& setup) {
  const Arguments& arguments = setup.arguments();
  const tuner::Workload workload = setup.workload();
  const std::string& recipe = arguments.operands[0];
  std::vector<std::string> words = {command, recipe.starts_with('-') ? "./" + recipe : recipe};
  for (const auto& [name, text] : arguments.assignments("set"))
    words.insert(words.end(), {"--set", name + "=" + text});
  for (const std::string name : {"cells", "steps", "until", "threads"}) {
    if (const auto text = arguments.text(name)) words.insert(words.end(), {"--" + name, *text});
  }
  if (workload.target.backend != toolchain::Backend::OpenMp)
    words.insert(words.end(), {"--backend", std::string(workload.target.name())});
  if (workload.cluster.ranks > 1)
    words.insert(words.end(), {"--ranks", std::to_string(workload.cluster.ranks)});
  return words;
}

std::vector<std::string> run_words(const Setup& setup, const vvm::Plan& plan) {
  std::vector<std::string> words = problem_words("run", setup);
  if (setup.interprets()) return words;
  if (!setup.arguments().has("threads") && !plan.on_gpu())
    words.insert(words.end(), {"--threads", std::to_string(setup.workload().threads)});
  // Every knob, since one that is left out would adapt.
  for (const auto& [knob, text] : knobs_of(plan, setup.program().axes))
    words.insert(words.end(), {"--with", knob + "=" + text});
  return words;
}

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

}  // namespace paraiso::cli
