#include "dsl/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/foreign_words.hpp"

namespace paraiso::dsl {
namespace {

constexpr std::size_t kMaxWarnings = 50;

/// The names in one block or function. Reading in a branch that is not chosen counts as reading.
struct Mentions {
  std::vector<Word> assigned;
  std::set<std::string> read;
  std::vector<const Statement*> functions;

  void add(const Expr& expr) {
    if (expr.form == Expr::Form::Name) read.insert(expr.name());
    for (const Expr& operand : expr.operands) add(operand);
  }

  void add_subscripts(const Expr& target) {
    if (!target.is_part()) return;
    add_subscripts(target.operands[0]);
    for (const Expr& subscript : std::span(target.operands).subspan(1)) add(subscript);
  }

  void add(const Code& code) {
    for (const Statement& statement : code) {
      if (statement.form == Statement::Form::Def) {
        Mentions inner;
        inner.add(statement.body);
        read.merge(inner.read);
        functions.push_back(&statement);
        continue;
      }
      if (statement.form == Statement::Form::Assign) assigned.push_back(statement.target.root().words[0]);
      add_subscripts(statement.target);
      add(statement.value);
      for (const Expr& value : statement.shown) add(value);
      add(statement.body);
      add(statement.otherwise);
    }
  }
};

class Warnings {
 public:
  explicit Warnings(const Names& names) : names_(names) {}

  void check_code(const Document& file, const Code& code, bool assigns_fields) {
    Mentions mentions;
    mentions.add(code);
    std::set<std::string> seen;
    for (const Word& name : mentions.assigned) {
      if (mentions.read.contains(name.text) || name.text.starts_with('_') || !seen.insert(name.text).second)
        continue;
      if (assigns_fields && is_state(file, name.text)) continue;
      if (assigns_fields) refuse_lost_assignment(file, name);
      if (texts.size() < kMaxWarnings)
        warn(file, "local", name, {mentions.read.begin(), mentions.read.end()});
    }
    for (const Statement* function : mentions.functions) check_code(file, function->body, false);
  }

  void warn(const Document& file, std::string_view what, const Word& name,
            const std::vector<std::string>& nearby) {
    if (texts.size() == kMaxWarnings) return;
    std::vector<std::string> candidates = names_.visible(file);
    candidates.insert(candidates.end(), nearby.begin(), nearby.end());
    texts.push_back(render({name.span, fmt::format("the {} {} is never read", what, quote(name.text)),
                            what == "parameter" ? advise(Foreign::Name, name.text, candidates)
                                                : did_you_mean(name.text, candidates)},
                           "warning"));
  }

  std::vector<std::string> texts;

 private:
  /// An unread local with the name of something else was meant to change that, so the run would be wrong.
  void refuse_lost_assignment(const Document& file, const Word& name) const {
    using enum Declaration::Form;
    const auto seen = names_.candidates(file, name.text);
    const Document* owner = names_.declarer(name.text);
    if (owner == nullptr) return;
    const Declaration& meant = seen.empty() ? *names_.own(*owner, name.text) : *seen[0];
    if (meant.form == Field) {
      throw Fault(
          name.span,
          fmt::format("this sets only a local, since the module cannot see the field {}", quote(name.text)),
          "list it in this module's 'needs'");
    }
    const bool is_value = meant.form == Definition && meant.definition.form != Statement::Form::Def;
    if (seen.empty() || !(is_value || meant.form == Parameter || meant.form == Constant)) return;
    throw Fault(name.span,
                fmt::format("{} is a {} and no field, so this would change nothing", quote(name.text),
                            form_name(meant.form)),
                is_value ? names_.how_to_set_fields()
                         : fmt::format("give it its value under '{}s'", form_name(meant.form)));
  }

  [[nodiscard]] bool is_state(const Document& file, const std::string& name) const {
    return name == "state" ||
           std::ranges::any_of(names_.candidates(file, name), [](const Declaration* found) {
             return found->form == Declaration::Form::Field || found->form == Declaration::Form::Points;
           });
  }

  const Names& names_;
};

}  // namespace

std::vector<std::string> find_unread(const Names& names, const std::set<const Declaration*>& read) {
  Warnings warnings(names);
  for (const Declaration& declaration : names.recipe().declarations) {
    if (declaration.form == Declaration::Form::Parameter && declaration.set.empty() &&
        !read.contains(&declaration)) {
      warnings.warn(names.recipe(), "parameter", declaration.name, {});
    }
  }
  for (const Document& file : names.files()) {
    for (const Declaration& declaration : file.declarations)
      warnings.check_code(file, declaration.definition.body, false);
    if (file.recipe) warnings.check_code(file, file.recipe->initial, true);
    for (const Code* code : {&file.after_initial, &file.equations, &file.diffusion, &file.before_step,
                             &file.step, &file.after_step})
      warnings.check_code(file, *code, true);
    warnings.check_code(file, file.check, false);
  }
  return std::move(warnings.texts);
}

}  // namespace paraiso::dsl
