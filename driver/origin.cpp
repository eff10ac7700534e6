// Where a run's results come from, as its folder and checkpoints record it.
#include <algorithm>

#include "base/errors.hpp"
#include "driver/setup.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::driver {
namespace {

runner::Expansion expansion_of(dsl::Recipe recipe) {
  return {std::move(recipe.program), std::move(recipe.problem), std::move(recipe.recording),
          std::move(recipe.outline)};
}

runner::Json provenance_of(const Setup& setup) {
  const vvm::Program& program = setup.program();
  const vvm::Problem& problem = setup.problem();
  Json all = {{"paraiso", version()},
              {"commit", commit()},
              {"recipe", program.name},
              {"recipe_text", setup.as_written().text},
              {"modules", setup.as_written().modules},
              {"command", setup.options().command},
              {"cells", tuner::cells_json(program, problem)},
              {"seed", problem.seed},
              {"parameters", Json::object()}};
  for (int axis = 0; axis < program.axes; ++axis)
    all["domain"].push_back({problem.low[axis], problem.high[axis]});
  // The names differ, so they need not be looked for.
  auto& parameters = all["parameters"].get_ref<Json::object_t&>();
  for (std::size_t each = 0; each < program.parameters.size(); ++each)
    parameters.emplace_back(program.parameters[each].name,
                            scalar_json(problem.parameters[each], program.parameters[each].type));
  return all;
}

/// The `--set` options of an earlier command line.
Assignments settings_in(const std::vector<std::string>& words) {
  constexpr std::string_view kJoined = "--set=";
  Assignments settings;
  for (std::size_t each = 1; each < words.size(); ++each) {
    const bool is_joined = words[each].starts_with(kJoined);
    if (!is_joined && words[each - 1] != "--set") continue;
    const std::string text = words[each].substr(is_joined ? kJoined.size() : 0);
    settings.emplace_back(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  return settings;
}

dsl::Overrides overrides_in(const runner::Json& provenance, const Setup& setup) {
  const std::vector<std::string> words = provenance.at("command");
  dsl::Overrides overrides{.settings = settings_in(words), .cells = provenance.at("cells")};
  overrides.modules = provenance.value("modules", overrides.modules);
  // A shipped recipe that is called by its name is part of the release, as the library's modules are.
  const std::string name = setup.file().stem();
  const bool is_shipped = setup.options().recipe == name && std::ranges::count(words, name) > 0 &&
                          provenance.at("recipe") == name && examples()[name] == setup.file();
  const bool is_of_this_release = provenance.contains("modules") && provenance.at("paraiso") == version();
  if (!is_shipped || is_of_this_release) overrides.text = provenance.at("recipe_text");
  return overrides;
}

std::optional<runner::Expansion> expand_again(const runner::Json& provenance, const Setup& setup) {
  dsl::Overrides overrides = overrides_in(provenance, setup);
  // With checkpoints of version 1, `equations` needed no `time_step`.
  for (int attempt = 0; attempt < (provenance.contains("modules") ? 1 : 2); ++attempt) {
    try {
      return expansion_of(dsl::load_recipe(setup.file(), shipped_modules(), overrides));
    } catch (const InputError&) {
      overrides.settings.emplace_back("time_step", "1");
    }
  }
  return std::nullopt;
}

}  // namespace

runner::Origin origin_of(const Setup& setup) {
  return {runner::Json::parse(runner::one_line(provenance_of(setup))), expansion_of(setup.as_written()),
          [&setup](const runner::Json& provenance) { return expand_again(provenance, setup); }};
}

}  // namespace paraiso::driver
