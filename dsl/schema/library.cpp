// Finds and loads the modules that a recipe uses.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/files.hpp"
#include "dsl/foreign_words.hpp"
#include "dsl/schema/document.hpp"

namespace paraiso::dsl {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxModuleDepth = 100;

Document read_module(const fs::path& path, Sources& sources, const Span& library_entry = {}) {
  return read_document(parse_yaml(sources.read(path, library_entry)), path, Role::Module);
}

struct Loader {
  const fs::path& library;
  Sources& sources;
  std::map<std::string, fs::path> modules = base::files_under(library, ".yaml");
  std::deque<Document> documents;
  std::map<fs::path, const Document*> loaded;  ///< Null while its own modules are being loaded.

  [[nodiscard]] fs::path find(const Word& item, const Document& user) const {
    if (item.text.ends_with(".yaml")) {
      fs::path path = user.path.parent_path() / item.text;
      if (sources.has(path)) return path;
      throw Fault(item.span, "there is no module file " + quote(path.string()),
                  "a path is relative to the file that holds it");
    }
    if (modules.contains(item.text)) return modules.at(item.text);
    std::vector<std::string> names;
    for (const auto& module : modules) names.push_back(module.first);
    throw Fault(item.span, "the library has no module " + quote(item.text),
                advise(Foreign::Module, item.text, names,
                       "'paraiso list' names them all, and the path of one of your own ends in '.yaml'"));
  }

  const Document* load(const Word& item, const Document& user, int depth) {
    if (depth > kMaxModuleDepth) throw Fault(item.span, "modules use each other too deeply");
    const fs::path path = find(item, user);
    const auto [slot, is_new] = loaded.emplace(fs::weakly_canonical(path), nullptr);
    if (is_new) {
      slot->second = chained(item.span, item.text, "used", [&] {
        std::error_code ignored;
        const bool in_library =
            modules.contains(path.stem()) && fs::equivalent(path, modules[path.stem()], ignored);
        const Span entry = user.recipe ? item.span : user.entry;
        Document module = read_module(path, sources, in_library ? entry : Span{});
        module.in_library = in_library;
        module.entry = entry;
        return add(std::move(module), depth + 1);
      });
    }
    if (slot->second == nullptr) throw Fault(item.span, quote(item.text) + " uses itself, directly or not");
    return slot->second;
  }

  const Document* add(Document document, int depth) {
    for (const Word& item : document.use) {
      document.used.push_back(located(item.span, [&] { return load(item, document, depth); }));
    }
    return &documents.emplace_back(std::move(document));
  }

  /// The fault names the two items of the recipe's `use`, whichever modules they lead to.
  void refuse_misfits() const {
    const std::vector<Word>& items = documents.back().use;
    const auto item_of = [&](const Document& module) {
      return std::ranges::find(items, module.entry.begin, [](const Word& item) { return item.span.begin; });
    };
    std::optional<Fault> found;
    for (const Document& module : documents) {
      for (const Refusal& refusal : module.refusals) {
        const auto refused = loaded.find(fs::weakly_canonical(find(refusal.module, module)));
        if (refused == loaded.end()) continue;
        const auto [first, second] = std::minmax({item_of(module), item_of(*refused->second)});
        const std::string pair = first == second ? quote_all({module.name, refusal.module.text})
                                                 : quote_all({first->text, second->text});
        Fault fault(second->span, pair + " cannot be used together", refusal.advice);
        // Advice about a module that the recipe names is the most to the point.
        if (std::ranges::count(items, refusal.module.text, &Word::text) > 0) throw Fault(fault);
        if (!found) found = std::move(fault);
      }
    }
    if (found) throw Fault(*found);
  }
};

}  // namespace

std::deque<Document> load_modules(Document recipe, const fs::path& library, Sources& sources) {
  Loader loader{library, sources};
  loader.add(std::move(recipe), 0);
  loader.refuse_misfits();
  return std::move(loader.documents);
}

LibraryIndex index_library(const fs::path& library) {
  LibraryIndex index;
  for (const auto& [module, path] : base::files_under(library, ".yaml")) {
    try {
      Sources sources;
      for (const Declaration& declaration : read_module(path, sources).declarations) {
        LibraryName& entry = index[declaration.name.text];
        entry.modules.push_back(module);
        entry.is_function = entry.is_function || declaration.definition.form == Statement::Form::Def;
      }
    } catch (const Fault&) {
      continue;  // A broken module that nobody uses must not hide the fault being reported.
    }
  }
  return index;
}

}  // namespace paraiso::dsl
