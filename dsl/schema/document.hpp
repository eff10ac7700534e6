// A recipe or a module, with its keys checked and its code parsed, and how modules are found.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dsl/schema/keys.hpp"
#include "dsl/schema/recording_keys.hpp"
#include "dsl/schema/sources.hpp"
#include "dsl/schema/yaml.hpp"
#include "dsl/syntax/tree.hpp"

namespace paraiso::dsl {

struct Document;

/// A name that a file declares.
struct Declaration {
  enum class Form : std::uint8_t {
    Parameter,
    Constant,
    Field,
    Table,
    Diagnostic,
    Definition,
    Points,
    Extern
  };

  Form form = Form::Definition;
  Word name;
  std::string label;               ///< The name, after its module's if it is private to one.
  const Document* file = nullptr;  ///< In whose names it is evaluated.
  std::string text;                ///< The entry without its blanks, to compare with another module's.
  Expr value;  ///< For a field, its type. For a table or a set without a file, its entries. For an extern,
               ///< its count of arguments.
  Statement definition;
  bool is_int = false;  ///< Of a parameter or a table.
  bool fixed = false;
  bool uniform = false;
  bool divergence_free = false;
  bool counter = false;  ///< A uniform field of the key `counters`.
  std::optional<Expr> at;
  std::optional<Expr> axes;
  std::optional<Expr> equals;
  std::optional<Expr> rule;  ///< Of such a field, at a wall that neither names it nor reflects.
  std::optional<std::filesystem::path> from;
  bool gives_only_file = false;  ///< The rest of this field is as a module declares it.
  std::string set;               ///< Of a field of points. Its own name is then `SET.NAME`.
  bool is_inside = false;        ///< It is the `inside` of those.
  int width = 2;                 ///< Of a set's interpolation.
  bool is_counted = false;       ///< A set has the parameter `SET.count`, and no positions.
};

/// `def module.name(...)` or `module.name = ...`
struct Replacement {
  Word module;
  Declaration declaration;
};

/// A definition that gives way to one of the same name in the file that meets a need.
struct Hook {
  Word name;
  Word need;
};

/// A module of the library that another does not suit.
struct Refusal {
  Word module;
  std::string advice;
};

struct BoundaryEntry {
  struct FieldRule {
    Word field;
    Expr rule;
  };

  Word key;
  std::optional<Expr> whole;  ///< `periodic`, or the rule for the record of all fields.
  std::vector<FieldRule> fields;
};

/// The keys that a module lacks.
struct RecipeKeys {
  bool single = false;
  bool strict = false;
  bool keeps_subnormals = false;
  Expr cells;
  std::optional<Expr> domain;
  std::optional<Expr> dimension;
  std::vector<Word> spacing;
  std::vector<BoundaryEntry> boundary;
  Code initial;
  std::optional<Expr> steps;
  std::optional<Expr> until;
  std::optional<Expr> condition;  ///< `run.while`
  std::optional<Expr> start;
  std::optional<Expr> seed;
  std::optional<Expr> max_passes;
  std::vector<Expr> expect;
  RecordingKeys recording;
};

struct Document {
  std::filesystem::path path;
  std::string name;
  std::string description;
  std::vector<Word> use;
  std::vector<Word> needs;
  std::vector<Hook> hooks;
  std::vector<Refusal> refusals;
  std::vector<Declaration> declarations;  ///< In file order.
  std::vector<Replacement> replacements;
  Code equations;
  Code diffusion;
  Code after_initial;
  Code before_step;
  Code step;
  Code after_step;
  Code check;
  std::optional<Expr> time_step;
  std::optional<Expr> diffusion_time_step;
  std::optional<RecipeKeys> recipe;

  bool in_library = false;
  std::vector<const Document*> used;  ///< The modules of `use`, once they are loaded.
  Span entry;                         ///< The item of the recipe's `use` that leads to this module.
};

[[nodiscard]] Document read_document(const Yaml& root, const std::filesystem::path& path, Role role);

[[nodiscard]] std::string description_of(const Yaml& root);

/// `parameter`, `field` and so on.
[[nodiscard]] std::string_view form_name(Declaration::Form form);

/// Throws if `name` is one of those that only a function's arguments and locals may hide.
void refuse_reserved(const Word& name);

/// Every module once, each after those that it uses, and last the recipe.
[[nodiscard]] std::deque<Document> load_modules(Document recipe, const std::filesystem::path& library,
                                                Sources& sources);

struct LibraryName {
  std::vector<std::string> modules;  ///< Those that declare it.
  bool is_function = false;
};
using LibraryIndex = std::map<std::string, LibraryName>;

/// For hints. It reads every module.
[[nodiscard]] LibraryIndex index_library(const std::filesystem::path& library);

}  // namespace paraiso::dsl
