#include "dsl/schema/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/unicode.hpp"

namespace paraiso::dsl {
namespace {

using enum Declaration::Form;

constexpr std::string_view kReservedNames[] = {"x", "y", "z", "t", "dt", "dx", "state"};

const Key& keys_under(std::string_view section) { return keys_of(Role::Recipe)[section]; }

void check_version(const Yaml* node) {
  if (node == nullptr) return;
  const Word version = as_word(*node);
  if (version.text == "1" || version.text == "1.0") return;
  throw Fault(version.span,
              fmt::format("this file asks for language version {}, and only 1 is known", version.text),
              "a later version needs a newer Paraiso");
}

void check_top_level(const Yaml& root, Role role) {
  if (root.form != Yaml::Form::Map) {
    throw Fault(root.span, "expected a YAML map of keys such as 'grid' and 'fields'");
  }
  check_version(root.find("paraiso"));
  for (const Yaml& item : root.items) {
    const auto allows = [&](Role reader) { return keys_of(reader).has(item.key.text); };
    if (allows(role)) continue;
    if (allows(Role::Recipe))
      throw Fault(item.key.span, "a module cannot have the key " + quote(item.key.text));
    if (allows(Role::Module))
      throw Fault(item.key.span, "only a module can have the key " + quote(item.key.text));
  }
  check_keys(root, keys_of(role));
}

void check_name(const Word& name) {
  if (is_keyword(name.text)) throw Fault(name.span, quote(name.text) + " is a keyword, and cannot be a name");
  if (!is_name(name.text)) {
    throw Fault(name.span, quote(name.text) + " is not a name",
                "a name holds letters, digits and '_', and starts with no digit");
  }
  refuse_reserved(name);
}

std::string flattened(const Yaml& node) {
  std::string text = node.snippet.text;
  std::erase_if(text, base::is_blank);
  std::vector<std::string> items;
  for (const Yaml& item : node.items) {
    // A field has this if any of its entries says so.
    if (item.key.text != "divergence_free") items.push_back(item.key.text + ":" + flattened(item));
  }
  if (node.form == Yaml::Form::Map) std::ranges::sort(items);
  return items.empty() ? text : fmt::format("[{}]", fmt::join(items, ","));
}

void read_parameter(const Yaml& entry, Declaration& parameter) {
  check_keys(entry, keys_under("parameters"));
  parameter.is_int = choice_in(entry, keys_under("parameters")["type"]) > 0;
  parameter.value = as_expression(required(entry, "value"));
}

void read_table(const Yaml& entry, const std::filesystem::path& folder, Declaration& table) {
  if (entry.form == Yaml::Form::Map) check_keys(entry, keys_under("tables"));
  const Yaml* from = entry.find("from");
  const Yaml* values = entry.find("values");
  if ((from == nullptr) == (values == nullptr)) {
    throw Fault(entry.key.span, "the table " + quote(entry.key.text) + " needs either 'from' or 'values'",
                "as in {from: cooling.csv} or {values: [1, 4, 9]}");
  }
  table.is_int = choice_in(entry, keys_under("tables")["type"]) > 0;
  table.value = from != nullptr ? Expr{.span = from->span} : as_expression(*values);
  if (from != nullptr) table.from = existing_file(*from, folder);
}

void read_field(const Yaml& entry, const std::filesystem::path& folder, Declaration& field) {
  const Key& keys = keys_under("fields");
  check_keys(entry, keys);
  field.gives_only_file = field.set.empty() && entry.items.size() == 1 && entry.find("from") != nullptr;
  if (!field.gives_only_file) field.value = as_expression(required(entry, "type"));
  field.at = as_optional_expression(entry.find("at"));
  field.fixed = choice_in(entry, keys["fixed"]) > 0;
  field.uniform = choice_in(entry, keys["uniform"]) > 0;
  field.divergence_free = choice_in(entry, keys["divergence_free"]) > 0;
  if (field.divergence_free && !(field.value.is_name("vector") && field.at && field.at->is_name("face"))) {
    throw Fault(entry.key.span, "only a vector at faces can be 'divergence_free'",
                "give it 'type: vector' and 'at: face'");
  }
  if (field.uniform && field.at) throw Fault(field.at->span, "a uniform field has no place", "remove 'at'");
  field.axes = as_optional_expression(entry.find("axes"));
  if (field.axes && (field.uniform || field.divergence_free)) {
    throw Fault(field.axes->span,
                fmt::format("a {} field takes no 'axes'", field.uniform ? "uniform" : "'divergence_free'"),
                "remove 'axes'");
  }
  if (const Yaml* from = entry.find("from")) field.from = existing_file(*from, folder);
  field.equals = as_optional_expression(entry.find("equals"));
  field.rule = as_optional_expression(entry.find("rule"));
  if (field.equals && (field.fixed || field.from))
    throw Fault(field.equals->span,
                "a field with 'equals' follows from the state, so it is neither 'fixed' nor 'from' a file");
  if (field.rule && (!field.equals || field.uniform))
    throw Fault(field.rule->span, "only a grid field with 'equals' takes a 'rule'",
                "put it under 'boundary'");
}

void read_extern(const Yaml& entry, Declaration& function) {
  if (entry.form != Yaml::Form::Map)
    throw Fault(entry.key.span, quote(entry.key.text) + " needs its count of arguments",
                "as in {arguments: 2}");
  check_keys(entry, keys_under("extern"));
  if (!std::ranges::all_of(entry.key.text, [](unsigned char letter) { return letter < 128; }))
    throw Fault(entry.key.span, "the name of a function in C must be ASCII");
  function.value = as_expression(required(entry, "arguments"));
}

void read_entries(const Yaml& section, Declaration::Form form, Document& document) {
  for (const Yaml& entry : as_map(&section)) {
    Declaration declaration{.form = form, .name = entry.key, .text = flattened(entry)};
    if (form == Table) {
      read_table(entry, document.path.parent_path(), declaration);
    } else if (form == Extern) {
      read_extern(entry, declaration);
    } else if (entry.form == Yaml::Form::Map && form == Parameter) {
      read_parameter(entry, declaration);
    } else if (entry.form == Yaml::Form::Map && form == Field) {
      read_field(entry, document.path.parent_path(), declaration);
    } else {
      declaration.value = as_expression(entry);
    }
    document.declarations.push_back(std::move(declaration));
  }
}

void read_counters(const Yaml& section, Document& document) {
  for (const Yaml& entry : as_map(&section)) {
    std::ignore = as_one_of(entry, keys_under("counters").choices);
    document.declarations.push_back({.form = Field,
                                     .name = entry.key,
                                     .text = "counter:" + flattened(entry),
                                     .value = as_expression(entry),
                                     .uniform = true,
                                     .counter = true});
  }
}

void read_point_field(const Yaml& entry, const Declaration& set, Document& document) {
  check_name(entry.key);
  for (const char* own : {"position", "index", "count", "inside"}) {
    if (entry.key.text == own)
      throw Fault(entry.key.span, "every set of points has " + quote(own) + " already");
  }
  Declaration field{.form = Field,
                    .name = {set.name.text + "." + entry.key.text, entry.key.span},
                    .text = flattened(entry),
                    .set = set.name.text};
  if (entry.form == Yaml::Form::Map) {
    check_keys(entry, keys_under("points")["fields"]);
    read_field(entry, document.path.parent_path(), field);
  } else {
    field.value = as_expression(entry);
  }
  document.declarations.push_back(std::move(field));
}

void read_points(const Yaml& entry, Document& document) {
  if (entry.form == Yaml::Form::Map) check_keys(entry, keys_under("points"));
  const Yaml* from = entry.find("from");
  const Yaml* positions = entry.find("positions");
  const Yaml* count = entry.find("count");
  if (std::ranges::count(std::array{from, positions, count}, nullptr) != 2) {
    throw Fault(entry.key.span,
                "the set " + quote(entry.key.text) + " needs one of 'from', 'positions' and 'count'",
                "as in {from: sources.csv}, {positions: [[0.5, 0.25]]} or {count: 1000}");
  }
  check_name(entry.key);
  Declaration set{
      .form = Points, .name = entry.key, .text = flattened(entry), .is_counted = count != nullptr};
  set.value =
      from != nullptr ? Expr{.span = from->span} : as_expression(count != nullptr ? *count : *positions);
  if (from != nullptr) set.from = existing_file(*from, document.path.parent_path());
  set.width = 2 << choice_in(entry, keys_under("points")["interpolation"]);
  document.declarations.push_back(set);
  const auto member = [&](const std::string& name) {
    return Word{entry.key.text + "." + name, entry.key.span};
  };
  const auto type = [&](const std::string& name) {
    return Expr{.form = Expr::Form::Name, .span = entry.key.span, .words = {{name, entry.key.span}}};
  };
  if (count != nullptr)
    document.declarations.push_back({.form = Parameter,
                                     .name = member("count"),
                                     .text = flattened(*count),
                                     .value = set.value,
                                     .is_int = true,
                                     .set = entry.key.text});
  document.declarations.push_back(
      {.form = Field, .name = member("position"), .value = type("vector"), .set = entry.key.text});
  document.declarations.push_back({.form = Field,
                                   .name = member("inside"),
                                   .value = type("bool"),
                                   .set = entry.key.text,
                                   .is_inside = true});
  for (const Yaml& field : as_map(entry.find("fields"))) read_point_field(field, set, document);
}

void read_definition(Statement statement, Document& document) {
  const bool is_equation = statement.form == Statement::Form::Assign && statement.word.text == "=";
  if (!is_equation && statement.form != Statement::Form::Def) {
    throw Fault(statement.span, "'define' holds only 'def' and '='", "put other statements in a function");
  }
  Expr* head = &statement.target;
  while (head->form == Expr::Form::Subscript) head = &head->operands[0];
  const Word name = head->words[0];
  if (head->form == Expr::Form::Name) {
    document.declarations.push_back({.name = name, .definition = std::move(statement)});
    return;
  }
  if (head->operands[0].form != Expr::Form::Name) {
    throw Fault(head->span, "a definition is of a whole name, or of 'module.name'");
  }
  const Word module = head->operands[0].words[0];
  *head = {.form = Expr::Form::Name, .span = name.span, .words = {name}};
  document.replacements.push_back({module, {.name = name, .definition = std::move(statement)}});
}

void read_declarations(const Yaml& root, Document& document) {
  for (const Yaml& section : root.items) {
    const std::string& key = section.key.text;
    if (key == "parameters") read_entries(section, Parameter, document);
    if (key == "constants") read_entries(section, Constant, document);
    if (key == "fields") read_entries(section, Field, document);
    if (key == "counters") read_counters(section, document);
    if (key == "tables") read_entries(section, Table, document);
    if (key == "extern") read_entries(section, Extern, document);
    if (key == "diagnostics") read_entries(section, Diagnostic, document);
    for (const Yaml& entry : as_map(key == "points" ? &section : nullptr)) read_points(entry, document);
    if (key == "define") {
      for (Statement& statement : as_code(&section)) read_definition(std::move(statement), document);
    }
  }
  for (const Declaration& declaration : document.declarations) {
    if (declaration.set.empty()) check_name(declaration.name);
  }
}

BoundaryEntry read_boundary_entry(const Yaml& node) {
  if (node.form != Yaml::Form::Map) return {node.key, as_expression(node)};
  BoundaryEntry entry{node.key};
  for (const Yaml& item : node.items) entry.fields.push_back({item.key, as_expression(item)});
  return entry;
}

RecipeKeys read_recipe_keys(const Yaml& root, const std::filesystem::path& folder) {
  const Yaml& grid = required(root, "grid");
  check_keys(grid, keys_under("grid"));
  RecipeKeys keys{.single = choice_in(root, keys_under("precision")) > 0,
                  .strict = choice_in(root, keys_under("arithmetic")) > 0,
                  .keeps_subnormals = choice_in(root, keys_under("subnormals")) > 0,
                  .cells = as_expression(required(grid, "cells")),
                  .domain = as_optional_expression(grid.find("domain")),
                  .dimension = as_optional_expression(grid.find("dimension")),
                  .initial = as_code(root.find("initial"))};
  for (const Yaml& item : as_list(grid.find("spacing"))) keys.spacing.push_back(as_word(item));
  if (const Yaml* boundary = root.find("boundary")) {
    check_keys(*boundary, keys_under("boundary"));
    for (const Yaml& item : boundary->items) keys.boundary.push_back(read_boundary_entry(item));
  }
  if (const Yaml* run = root.find("run")) {
    check_keys(*run, keys_under("run"));
    keys.steps = as_optional_expression(run->find("steps"));
    keys.until = as_optional_expression(run->find("until"));
    keys.condition = as_optional_expression(run->find("while"));
    keys.start = as_optional_expression(run->find("start"));
    keys.seed = as_optional_expression(run->find("seed"));
    keys.max_passes = as_optional_expression(run->find("max_passes"));
  }
  for (const Yaml& item : as_list(root.find("expect"))) keys.expect.push_back(as_expression(item));
  keys.recording = read_recording_keys(root, folder);
  return keys;
}

}  // namespace

Document read_document(const Yaml& root, const std::filesystem::path& path, Role role) {
  check_top_level(root, role);
  Document document{.path = path, .name = path.stem().string(), .description = description_of(root)};
  if (const Yaml* name = root.find("name")) document.name = as_word(*name).text;
  for (const Yaml& item : as_list(root.find("use"))) document.use.push_back(as_word(item));
  for (const Yaml& item : as_list(root.find("needs"))) check_name(document.needs.emplace_back(as_word(item)));
  for (const Yaml& item : as_map(root.find("hooks"))) document.hooks.push_back({item.key, as_word(item)});
  for (const Yaml& item : as_map(root.find("refuses")))
    document.refusals.push_back({item.key, as_word(item).text});
  read_declarations(root, document);
  if (role == Role::Recipe) document.recipe = read_recipe_keys(root, path.parent_path());
  document.equations = as_code(root.find("equations"));
  document.diffusion = as_code(root.find("diffusion"));
  document.diffusion_time_step = as_optional_expression(root.find("diffusion_time_step"));
  if (document.diffusion.empty() == document.diffusion_time_step.has_value()) {
    throw Fault(
        root.find(document.diffusion.empty() ? "diffusion_time_step" : "diffusion")->key.span,
        "'diffusion' and 'diffusion_time_step' go together",
        "the first has terms, and the second is a step at which forward Euler would keep them stable");
  }
  document.after_initial = as_code(root.find("after_initial"));
  document.before_step = as_code(root.find("before_step"));
  document.step = as_code(root.find("step"));
  document.after_step = as_code(root.find("after_step"));
  document.check = as_code(root.find("check"));
  document.time_step = as_optional_expression(root.find("time_step"));
  return document;
}

std::string description_of(const Yaml& root) {
  const Yaml* node = root.find("description");
  return node && node->form != Yaml::Form::Empty ? as_word(*node).text : "";
}

std::string_view form_name(Declaration::Form form) {
  constexpr std::string_view kNames[] = {"parameter",  "constant",   "field",         "table",
                                         "diagnostic", "definition", "set of points", "function in C"};
  return kNames[static_cast<int>(form)];
}

void refuse_reserved(const Word& name) {
  if (std::ranges::count(kReservedNames, name.text) == 0) return;
  throw Fault(name.span,
              quote(name.text) + " is built in, and only a function's arguments and locals may hide it",
              name.text == "dt" ? "the key 'time_step' sets it" : "choose another name");
}

}  // namespace paraiso::dsl
