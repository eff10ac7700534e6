#include "dsl/schema/library.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace paraiso::dsl {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxModuleDepth = 100;

std::vector<std::string> module_names(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

Document read_module(const fs::path& path, Sources& sources) {
  return read_document(parse_yaml(sources.read(path)), path, Role::Module);
}

struct Loader {
  const fs::path& library;
  Sources& sources;
  std::deque<Document> documents;
  std::map<fs::path, const Document*> loaded;  ///< Null while its own modules are being loaded.

  [[nodiscard]] fs::path find(const Word& item, const Document& user) const {
    if (item.text.ends_with(".yaml")) {
      fs::path path = user.path.parent_path() / item.text;
      if (sources.has(path)) return path;
      throw Fault(item.span, "there is no module file " + quote(path.string()),
                  "a path is relative to the file that holds it");
    }
    const std::vector<std::string> names = module_names(library);
    if (std::ranges::count(names, item.text) > 0) return library / (item.text + ".yaml");
    throw Fault(item.span, "the library has no module " + quote(item.text),
                did_you_mean(item.text, names, "the path of a module of your own ends in '.yaml'"));
  }

  const Document* load(const Word& item, const Document& user, int depth) {
    if (depth > kMaxModuleDepth) throw Fault(item.span, "modules use each other too deeply");
    const fs::path path = find(item, user);
    const auto [slot, is_new] = loaded.emplace(fs::weakly_canonical(path), nullptr);
    if (is_new) {
      slot->second = chained(item.span, item.text, "used", [&] {
        Document module = read_module(path, sources);
        std::error_code ignored;
        module.in_library = fs::equivalent(fs::absolute(path).parent_path(), library, ignored);
        module.entry = user.recipe ? item.span : user.entry;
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
};

bool declares(const fs::path& path, const std::string& name) {
  try {
    Sources sources;
    return std::ranges::any_of(read_module(path, sources).declarations,
                               [&](const Declaration& declaration) { return declaration.name.text == name; });
  } catch (const Fault&) {
    return false;  // A broken module that nobody uses must not hide the fault being reported.
  }
}

}  // namespace

std::deque<Document> load_modules(Document recipe, const fs::path& library, Sources& sources) {
  Loader loader{library, sources};
  loader.add(std::move(recipe), 0);
  return std::move(loader.documents);
}

std::string how_to_declare(const std::string& name, const fs::path& library) {
  std::vector<std::string> modules = module_names(library);
  std::erase_if(modules,
                [&](const std::string& module) { return !declares(library / (module + ".yaml"), name); });
  const std::string hint = "declare " + quote(name) + " in the recipe";
  return modules.empty() ? hint : hint + ", or use a module that does; the library has " + quote_all(modules);
}

}  // namespace paraiso::dsl
