// Which declaration each name means in each file.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dsl/schema/document.hpp"

namespace paraiso::dsl {

class Names {
 public:
  /// `files` are as `load_modules` gives them. Shares entries, applies replacements and meets needs.
  Names(std::deque<Document> files, std::filesystem::path library);
  Names(const Names&) = delete;

  [[nodiscard]] const std::deque<Document>& files() const { return files_; }
  [[nodiscard]] const Document& recipe() const { return files_.back(); }

  /// The module that defines all of `volume`, `area`, `width` and `cartesian`, or null.
  [[nodiscard]] const Document* metric() const { return metric_; }

  /// The parameters, constants, fields or diagnostics that are in force, in the order of the files.
  [[nodiscard]] std::vector<const Declaration*> all(Declaration::Form form) const;
  /// Gives a parameter or constant another value, written in the recipe's names.
  void set(const std::string& name, Expr value);

  /// What `name` may mean in `file`: more than one thing if it is ambiguous.
  [[nodiscard]] std::span<const Declaration* const> candidates(const Document& file,
                                                               const std::string& name) const;
  /// Null if `file` sees no such declaration. Throws if it sees two.
  [[nodiscard]] const Declaration* find(const Document& file, const Word& name) const;
  [[nodiscard]] const Document* find_module(const Document& file, const Word& name) const;
  [[nodiscard]] bool defines(const Document& file, const std::string& name) const;
  /// The module's own declaration of that name, or null.
  [[nodiscard]] const Declaration* own(const Document& module, const std::string& name) const;
  /// `module.name`, as written in `file`.
  [[nodiscard]] const Declaration& member(const Document& file, const Document& module,
                                          const Word& name) const;
  /// The recipe's declaration of `name`, else that of the one module that has it, else null.
  [[nodiscard]] const Declaration* provider(const Word& name) const;

  [[nodiscard]] std::vector<std::string> visible(const Document& file) const;
  /// A file that declares `name`, or null.
  [[nodiscard]] const Document* declarer(const std::string& name) const;
  /// Null if no module of the library declares `name`, whether the recipe uses it or not.
  [[nodiscard]] const LibraryName* in_library(const std::string& name) const;
  /// A hint that lists those modules.
  [[nodiscard]] std::string how_to_declare(const std::string& name) const;
  /// A hint that lists the fields.
  [[nodiscard]] std::string how_to_set_fields() const;

 private:
  struct Table {
    std::map<std::string, Declaration*> own;
    std::map<std::string, std::vector<const Declaration*>> visible;
    std::vector<const Document*> modules;  ///< Those that the file uses, directly or not.
  };

  void declare(Document& file);
  /// Whether a file that uses the module gives this parameter another value.
  [[nodiscard]] bool is_overruled(const Document& module, const Declaration& entry) const;
  void share();
  void replace(Document& file);
  void find_metric();
  void attach_hooks(const Document& file);
  void meet_needs(const Document& file);
  void import(const Document& file);

  std::deque<Document> files_;
  std::filesystem::path library_;
  mutable std::optional<LibraryIndex> index_;  ///< Only a fault needs it.
  std::map<const Document*, Table> tables_;
  std::vector<Declaration*> entries_;
  const Document* metric_ = nullptr;
};

}  // namespace paraiso::dsl
