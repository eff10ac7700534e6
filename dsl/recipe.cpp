#include "dsl/recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/sources.hpp"
#include "dsl/builtins/builtins.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/program/point_sets.hpp"
#include "dsl/program/setup.hpp"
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
  program.keeps_subnormals = program.strict || expansion.keys().keeps_subnormals;
  program.shortens_last_step = file_with_equations(expansion.names) != nullptr;
  program.components.assign(expansion.components.begin(), expansion.components.end());
  for (const Field& field : expansion.fields) {
    if (!field.is_listed()) continue;
    const int number = static_cast<int>(program.fields.size());
    if (field.declaration->from) recipe.problem.sources.push_back({number, *field.declaration->from});
    program.fields.push_back(field.layout);
    program.fields.back().is_divergence_free = field.declaration->divergence_free;
  }
}

/// As when `use` lacks the scheme: the run would seem to work, and nothing would move.
void refuse_idle_integrator(const Names& names) {
  const Document* integrator = names.declarer("integrate");
  const auto is_idle = [](const Document& file) {
    return file.equations.empty() && file.diffusion.empty() && file.before_step.empty() && file.step.empty();
  };
  if (integrator == nullptr || integrator->recipe || !std::ranges::all_of(names.files(), is_idle)) return;
  throw Fault(integrator->entry, "there are no equations for this to integrate",
              "write 'equations', or add a scheme to 'use', such as 'godunov' or 'constrained_transport'");
}

Recipe expand(const Names& names, const Overrides& overrides) {
  Expansion expansion(names);
  Recipe recipe;
  set_up_grid(expansion, overrides, recipe.problem);
  set_up_externs(expansion, recipe.program);
  set_up_parameters(expansion, recipe);
  set_up_sets(expansion, recipe);
  set_up_run(expansion, overrides, recipe.problem);
  choose_rules(expansion);  // Before the fields: a periodic axis has no extra entry.
  lay_out_fields(expansion);
  check_ruled_fields(expansion);
  describe_program(expansion, recipe);
  expand_blocks(expansion, overrides, recipe);
  if (overrides.steps || overrides.until) recipe.program.block(vvm::BlockId::Continue) = {};
  if (recipe.problem.steps.value_or(0) > 0 || recipe.problem.until) refuse_idle_integrator(names);
  recipe.warnings = find_unread(names, expansion.read_parameters);
  return recipe;
}

std::string boundary_text(const RecipeKeys& keys) {
  std::vector<std::string> entries;
  for (const BoundaryEntry& entry : keys.boundary) {
    if (entry.whole) entries.push_back(fmt::format("{}: {}", entry.key.text, entry.whole->span.text()));
    for (const auto& [field, rule] : entry.fields)
      entries.push_back(fmt::format("{}: {{{}: {}}}", entry.key.text, field.text, rule.span.text()));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

void note_sources(const Names& names, const Sources& sources, Recipe& recipe) {
  constexpr std::size_t kLongestConstant = 200;
  const Document& top = names.recipe();
  recipe.text = sources.bytes_of(top.path);
  for (const Document& file : names.files()) {
    recipe.files.push_back(file.path);
    if (&file != &top && !file.in_library)
      recipe.modules[file.path.lexically_proximate(top.path.parent_path())] = sources.bytes_of(file.path);
    for (const Declaration& declaration : file.declarations) {
      if (declaration.from) recipe.files.push_back(data::file_of(*declaration.from));
    }
  }
  if (const auto& probes = top.recipe->recording.probes; probes && probes->from)
    recipe.files.push_back(data::file_of(*probes->from));
  for (const Declaration* constant : names.all(Declaration::Form::Constant)) {
    recipe.constants.push_back(constant->label);
    recipe.outline["the constant " + quote(constant->label)] =
        constant->value.span.text().substr(0, kLongestConstant);
  }
  std::vector<std::string> used;
  std::ranges::transform(top.use, std::back_inserter(used), &Word::text);
  recipe.outline["'use'"] = fmt::format("[{}]", fmt::join(used, ", "));
  recipe.outline["'boundary'"] = boundary_text(*top.recipe);
}

}  // namespace

Recipe load_recipe(const std::filesystem::path& file, const std::filesystem::path& library,
                   const Overrides& overrides) {
  return with_sources([&](Sources& sources) {
    if (overrides.text) sources.substitute(file, *overrides.text);
    for (const auto& [path, text] : overrides.modules) sources.substitute(file.parent_path() / path, text);
    Yaml root = parse_yaml(sources.read(file));
    const std::vector<NamedSetting> settings = apply_settings(overrides.settings, root, sources);
    Names names(load_modules(read_document(root, file, Role::Recipe), library, sources), library);
    for (const NamedSetting& setting : settings) names.set(setting.name, setting.value);
    Recipe recipe = expand(names, overrides);
    note_sources(names, sources, recipe);
    return recipe;
  });
}

std::string read_description(const std::filesystem::path& file) {
  return with_sources([&](Sources& sources) { return description_of(parse_yaml(sources.read(file))); });
}

}  // namespace paraiso::dsl
