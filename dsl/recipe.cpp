#include "dsl/recipe.hpp"

#include "dsl/expand/blocks.hpp"
#include "dsl/expand/boundary.hpp"
#include "dsl/expand/layout.hpp"
#include "dsl/expand/setup.hpp"
#include "dsl/expand/time.hpp"
#include "dsl/schema/library.hpp"
#include "dsl/schema/names.hpp"
#include "dsl/schema/settings.hpp"
#include "dsl/warnings.hpp"

namespace paraiso::dsl {
namespace {

/// Runs `work`, and turns a fault into its final text while the sources that it points into are alive.
template <class Work>
auto with_sources(const Work& work) {
  Sources sources;
  try {
    return work(sources);
  } catch (const Fault& fault) {
    if (fault.span.file == nullptr || fault.span.file->is_option) throw InputError(render(fault, "error"));
    throw RecipeError(render(fault, "error"));
  }
}

void describe_program(const Expansion& expansion, Recipe& recipe) {
  vvm::Program& program = recipe.program;
  program.name = expansion.names.recipe().name;
  program.description = expansion.names.recipe().description;
  program.axes = expansion.grid.axes;
  program.periodic = expansion.grid.periodic;
  program.real = expansion.grid.real;
  program.strict = expansion.keys().strict;
  program.shortens_last_step = file_with_equations(expansion.names) != nullptr;
  program.components.assign(expansion.components.begin(), expansion.components.end());
  for (const Field& field : expansion.fields) {
    if (field.declaration->counter) continue;
    const int number = static_cast<int>(program.fields.size());
    if (field.declaration->from) recipe.problem.sources.push_back({number, *field.declaration->from});
    program.fields.push_back(field.layout);
  }
}

Recipe expand(const Names& names, const Overrides& overrides) {
  Expansion expansion(names);
  Recipe recipe;
  set_up_grid(expansion, overrides, recipe.problem);
  set_up_parameters(expansion, recipe);
  set_up_run(expansion, overrides, recipe.problem);
  choose_rules(expansion);  // Before the fields: a periodic axis has no extra entry.
  lay_out_fields(expansion);
  check_ruled_fields(expansion);
  describe_program(expansion, recipe);
  expand_blocks(expansion, overrides, recipe);
  if (overrides.steps || overrides.until) recipe.program.block(vvm::BlockId::Continue) = {};
  recipe.warnings = find_unread(names, expansion.read_parameters);
  return recipe;
}

}  // namespace

Recipe load_recipe(const std::filesystem::path& file, const std::filesystem::path& library,
                   const Overrides& overrides) {
  return with_sources([&](Sources& sources) {
    Yaml root = parse_yaml(sources.read(file));
    const std::vector<NamedSetting> settings = apply_settings(overrides.settings, root, sources);
    Names names(load_modules(read_document(root, file, Role::Recipe), library, sources), library);
    for (const NamedSetting& setting : settings) names.set(setting.name, setting.value);
    return expand(names, overrides);
  });
}

std::string read_description(const std::filesystem::path& file) {
  return with_sources([&](Sources& sources) { return description_of(parse_yaml(sources.read(file))); });
}

}  // namespace paraiso::dsl
