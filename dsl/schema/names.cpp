#include "dsl/schema/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace paraiso::dsl {
namespace {

using enum Declaration::Form;

bool is_private(std::string_view name) { return name.starts_with('_'); }

template <class Item>
void add_once(std::vector<const Item*>& items, const Item* item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

Fault ambiguous(const Word& name, std::span<const Declaration* const> candidates, std::string_view prefix) {
  std::vector<std::string> modules;
  for (const Declaration* candidate : candidates) modules.push_back(candidate->file->name);
  return {name.span,
          fmt::format("{} is ambiguous: the modules {} declare it", quote(name.text), quote_all(modules)),
          fmt::format("choose one: {}{}.{}", prefix, modules[0], name.text)};
}

/// Throws unless `winner` may stand for `other`, which has the same name in another file.
void check_sharing(const Declaration& winner, const Declaration& other) {
  const std::string name = quote(winner.name.text);
  if (!winner.file->recipe && (winner.form != other.form || winner.text != other.text)) {
    throw Fault(other.file->entry,
                fmt::format("the modules {} declare {} differently",
                            quote_all({winner.file->name, other.file->name}), name),
                "declare it in the recipe, whose entry wins")
        .with_note(winner.name.span, "declared here")
        .with_note(other.name.span, "and here");
  }
  if (winner.form == Diagnostic && other.form != Diagnostic) {
    throw Fault(winner.name.span,
                fmt::format("{} is already a {} of the module {}", name, form_name(other.form),
                            quote(other.file->name)),
                "give the diagnostic another name");
  }
}

Declaration with_file_of(const Declaration& brief, Declaration whole) {
  if (whole.equals)
    throw Fault(brief.name.span,
                quote(brief.name.text) + " follows from the state, so it cannot come from a file");
  whole.name = brief.name;
  whole.from = brief.from;
  return whole;
}

}  // namespace

Names::Names(std::deque<Document> files, std::filesystem::path library)
    : files_(std::move(files)), library_(std::move(library)) {
  for (Document& file : files_) declare(file);
  share();
  for (const Document& file : files_) {
    meet_needs(file);
    import(file);
  }
  for (Document& file : files_) replace(file);
  find_metric();
  for (const Document& file : files_) attach_hooks(file);
}

void Names::declare(Document& file) {
  Table& table = tables_[&file];
  for (Declaration& declaration : file.declarations) {
    const std::string& name = declaration.name.text;
    declaration.file = &file;
    declaration.label = is_private(name) && !file.recipe ? file.name + "." + name : name;
    const auto [first, is_new] = table.own.emplace(name, &declaration);
    if (!is_new) {
      throw Fault(declaration.name.span, quote(name) + " is declared twice")
          .with_note(first->second->name.span,
                     fmt::format("first declared here, as a {}", form_name(first->second->form)));
    }
  }
  for (const Document* module : file.used) {
    for (const Document* inner : tables_.at(module).modules) add_once(table.modules, inner);
    add_once(table.modules, module);
  }
}

bool Names::is_overruled(const Document& module, const Declaration& entry) const {
  return entry.form == Parameter && std::ranges::any_of(files_, [&](const Document& user) {
           const Declaration* other = own(user, entry.name.text);
           return std::ranges::count(tables_.at(&user).modules, &module) > 0 && other != nullptr &&
                  other->file == &user && other->form == Parameter && other->label == entry.label &&
                  other->text != entry.text;
         });
}

void Names::share() {
  std::map<std::string, Declaration*> winners;
  for (Declaration& entry : files_.back().declarations) {
    if (entry.form != Definition) winners.emplace(entry.label, &entry);
  }
  std::set<const Declaration*> overruled;
  for (Document& file : files_) {
    for (Declaration& entry : file.declarations) {
      if (is_overruled(file, entry)) {
        overruled.insert(&entry);
      } else if (entry.form == Parameter) {
        winners.emplace(entry.label, &entry);
      }
    }
  }
  for (Document& file : files_) {
    for (Declaration& entry : file.declarations) {
      if (entry.form == Definition) continue;
      Declaration* winner = winners.emplace(entry.label, &entry).first->second;
      if (winner == &entry && entry.gives_only_file) {
        throw Fault(entry.name.span, quote(entry.name.text) + " needs the key 'type'",
                    "only a module's field can give 'from' alone");
      }
      if (winner->gives_only_file && entry.form == Field) *winner = with_file_of(*winner, entry);
      if (winner == &entry) {
        entries_.push_back(winner);
      } else {
        if (!overruled.contains(&entry) || winner->form != Parameter) check_sharing(*winner, entry);
        winner->divergence_free = winner->divergence_free || entry.divergence_free;
        tables_.at(&file).own[entry.name.text] = winner;
      }
    }
  }
}

void Names::meet_needs(const Document& file) {
  Table& table = tables_.at(&file);
  for (const auto& [name, declaration] : table.own) table.visible[name] = {declaration};
  for (const Word& need : file.needs) {
    if (table.own.contains(need.text)) continue;
    const Declaration* declaration = provider({need.text, file.entry});
    if (declaration == nullptr) {
      throw Fault(
          file.entry,
          fmt::format("the module {} needs {}, which nothing declares", quote(file.name), quote(need.text)),
          how_to_declare(need.text))
          .with_note(need.span, "needed here");
    }
    table.visible[need.text] = {declaration};
  }
}

void Names::import(const Document& file) {
  Table& table = tables_.at(&file);
  std::map<std::string, std::vector<const Declaration*>> imported;
  for (const Document* module : table.modules) {
    const bool shares_all = !file.recipe && module->in_library && std::ranges::count(file.used, module) > 0;
    for (const auto& [name, declaration] : tables_.at(module).own) {
      if (shares_all || !is_private(name)) add_once<Declaration>(imported[name], declaration);
    }
  }
  table.visible.merge(imported);  // Keeps the file's own names and its needs.
}

void Names::replace(Document& file) {
  std::set<const Declaration*> replaced;
  for (const auto& [module_name, replacement] : file.replacements) {
    const Document* module = find_module(file, module_name);
    if (module == nullptr) {
      throw Fault(
          module_name.span, quote(module_name.text) + " is not a module that this file uses",
          did_you_mean(module_name.text, visible(file), "a record is defined whole: q = {a: 1, b: 2}"));
    }
    const Word& name = replacement.name;
    const Declaration& old = member(file, *module, name);
    if (old.form != Definition) {
      throw Fault(name.span,
                  fmt::format("{} is a {}, not a definition", quote(name.text), form_name(old.form)),
                  "an entry of that name in the recipe replaces it");
    }
    if (!replaced.insert(&old).second) throw Fault(name.span, quote(name.text) + " is replaced twice");
    Declaration& target = *tables_.at(module).own.at(name.text);
    target.definition = replacement.definition;
    target.file = &file;
  }
}

void Names::find_metric() {
  for (const Document& file : files_) {
    const auto defines = [&](const char* name) {
      return own(file, name) != nullptr && own(file, name)->form == Definition;
    };
    if (file.recipe || !std::ranges::all_of(std::array{"volume", "area", "width", "cartesian"}, defines))
      continue;
    if (metric_ != nullptr) {
      throw Fault(file.entry,
                  fmt::format("the modules {} each define a geometry", quote_all({metric_->name, file.name})),
                  "use only one of them");
    }
    metric_ = &file;
  }
}

void Names::attach_hooks(const Document& file) {
  for (const auto& [name, need] : file.hooks) {
    const Declaration* usual = own(file, name.text);
    if (usual == nullptr || usual->form != Definition)
      throw Fault(name.span, "the hook " + quote(name.text) + " has no default", "give it one in 'define'");
    const bool is_needed = std::ranges::count(file.needs, need.text, &Word::text) > 0;
    if (!is_needed && need.text != "volume")
      throw Fault(need.span, quote(need.text) + " is not among this module's 'needs'");
    const Document* giver = is_needed ? find(file, need)->file : metric_;
    const Declaration* given = giver == nullptr ? nullptr : own(*giver, name.text);
    if (given != nullptr && given->form == Extern) tables_.at(&file).visible[name.text] = {given};
    if (given == nullptr || given->form != Definition) continue;
    Declaration& target = *tables_.at(&file).own.at(name.text);
    target.definition = given->definition;
    target.file = given->file;
  }
}

std::vector<const Declaration*> Names::all(Declaration::Form form) const {
  std::vector<const Declaration*> found;
  std::ranges::copy_if(entries_, std::back_inserter(found),
                       [&](const auto* entry) { return entry->form == form; });
  return found;
}

void Names::set(const std::string& name, Expr value) {
  std::vector<std::string> settable = {"precision", "arithmetic", "subnormals"};
  for (Declaration* entry : entries_) {
    if (entry->form != Parameter && entry->form != Constant) continue;
    if (entry->label == name) {
      entry->value = std::move(value);
      entry->file = &recipe();
      return;
    }
    settable.push_back(entry->label);
  }
  throw Fault(value.span, "no parameter, constant or key is named " + quote(name),
              did_you_mean(name, settable,
                           "there are " + quote_all(settable) + ", and dotted keys such as 'run.steps'"));
}

std::span<const Declaration* const> Names::candidates(const Document& file, const std::string& name) const {
  const auto& seen = tables_.at(&file).visible;
  const auto found = seen.find(name);
  if (found == seen.end()) return {};
  return found->second;
}

const Declaration* Names::find(const Document& file, const Word& name) const {
  const auto found = candidates(file, name.text);
  if (found.size() > 1) throw ambiguous(name, found, "");
  return found.empty() ? nullptr : found[0];
}

const Document* Names::find_module(const Document& file, const Word& name) const {
  if (!file.recipe && file.name == name.text) return &file;
  const Document* found = nullptr;
  for (const Document* module : tables_.at(&file).modules) {
    if (module->name != name.text) continue;
    if (found) throw Fault(name.span, "two modules are named " + quote(name.text), "rename one of the files");
    found = module;
  }
  return found;
}

bool Names::defines(const Document& file, const std::string& name) const {
  return !candidates(file, name).empty() || find_module(file, {name}) != nullptr;
}

const Declaration* Names::own(const Document& module, const std::string& name) const {
  const auto& declared = tables_.at(&module).own;
  const auto found = declared.find(name);
  return found == declared.end() ? nullptr : found->second;
}

const Declaration& Names::member(const Document& file, const Document& module, const Word& name) const {
  const Declaration* declaration = own(module, name.text);
  if (declaration == nullptr) {
    throw Fault(name.span,
                fmt::format("the module {} does not declare {}", quote(module.name), quote(name.text)),
                did_you_mean(name.text, visible(module)));
  }
  if (is_private(name.text) && &file != &module && (file.recipe || !module.in_library)) {
    throw Fault(name.span,
                fmt::format("{} is private to the module {}", quote(name.text), quote(module.name)));
  }
  return *declaration;
}

const Declaration* Names::provider(const Word& name) const {
  if (is_private(name.text)) return nullptr;
  if (const Declaration* declaration = own(recipe(), name.text)) return declaration;
  std::vector<const Declaration*> found;
  for (const Document& file : files_) {
    if (const Declaration* declaration = own(file, name.text)) add_once(found, declaration);
  }
  if (found.size() > 1) throw ambiguous(name, found, "in 'define', write " + name.text + " = ");
  return found.empty() ? nullptr : found[0];
}

std::vector<std::string> Names::visible(const Document& file) const {
  std::vector<std::string> names;
  for (const auto& entry : tables_.at(&file).visible) names.push_back(entry.first);
  for (const Document* module : tables_.at(&file).modules) names.push_back(module->name);
  return names;
}

const Document* Names::declarer(const std::string& name) const {
  const auto found =
      std::ranges::find_if(files_, [&](const Document& file) { return own(file, name) != nullptr; });
  return found == files_.end() ? nullptr : &*found;
}

const LibraryName* Names::in_library(const std::string& name) const {
  if (!index_) index_ = index_library(library_);
  const auto found = index_->find(name);
  return found == index_->end() ? nullptr : &found->second;
}

std::string Names::how_to_declare(const std::string& name) const {
  const std::string hint = "declare " + quote(name) + " in the recipe";
  const LibraryName* found = in_library(name);
  return found ? hint + ", or use a module that does; the library has " + quote_all(found->modules) : hint;
}

std::string Names::how_to_set_fields() const {
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> fields;
  for (const Declaration* field : all(Field)) {
    if (!field->counter && !field->equals && !is_private(field->name.text)) fields.push_back(field->label);
  }
  if (fields.empty() || fields.size() > kMostListed) return {};
  return fmt::format(
      "the {} {}{}", fields.size() > 1 ? "fields are" : "only field is", quote_all(fields),
      defines(recipe(), "conserved") ? ", which conserved({...}) makes from primitive values" : "");
}

}  // namespace paraiso::dsl
