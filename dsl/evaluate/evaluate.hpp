// Expands names, expressions and statements.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Indices and locals come first, then what the file sees, then what is built in.
[[nodiscard]] Value look_up(Scope& scope, const Word& name);
[[nodiscard]] bool is_defined(const Scope& scope, const std::string& name);

/// The value of a declaration in the scope's world. `use` is where it is asked for.
[[nodiscard]] Value value_of(Scope& scope, const Declaration& declaration, const Span& use);
/// The value of a constant or a table, or the present numbers of a parameter.
[[nodiscard]] Value setting_of(Expansion& expansion, const Declaration& declaration);

/// `value.name`, of a record or a module.
[[nodiscard]] Value member_of(Scope& scope, const Value& value, const Word& name);

/// Near spellings of `name` that the scope knows, or why it does not know `name` itself.
[[nodiscard]] std::string hint_for_unknown(const Scope& scope, const std::string& name,
                                           std::string otherwise = {});

[[nodiscard]] Value evaluate(Scope& scope, const Expr& expr);

/// A subscript or the axis of a shift, where a lone `x`, `y` or `z` is an axis.
[[nodiscard]] std::int64_t evaluate_subscript(Scope& scope, const Expr& expr);

/// `target = value`, `target += value` and so on.
void assign(Scope& scope, const Statement& statement);

/// `d_dt(target) = value`
void derive(Scope& scope, const Statement& statement);

/// The field that a name means in `scope`, or null.
[[nodiscard]] const Field* visible_field(const Scope& scope, const Word& name);

/// Gives the value of the `return` that ends the code, if one does.
std::optional<Value> execute(Scope& scope, const Code& code);

/// `span` is the call's, for the chain of calls.
[[nodiscard]] Value call(Scope& caller, const Value& function, const std::vector<Value>& arguments,
                         const Span& span);

/// Copies of them.
[[nodiscard]] Locals mentioned_locals(const Scope& scope, const Statement& statement);

/// For as long as it lives, the scope has no others.
class OnlyMentionedLocals {
 public:
  OnlyMentionedLocals(Scope& scope, const Statement& statement);
  OnlyMentionedLocals(const OnlyMentionedLocals&) = delete;
  ~OnlyMentionedLocals();

 private:
  Scope& scope_;
  Locals others_;
};

}  // namespace paraiso::dsl
