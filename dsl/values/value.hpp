// What an expression expands to: a tree of lists and records, with numbers or functions as leaves.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "dsl/schema/document.hpp"
#include "dsl/values/number.hpp"

namespace paraiso::dsl {

struct Builtin;
class Value;
using Locals = std::map<std::string, Value>;
using Values = std::span<const Value>;

constexpr std::int64_t kMaxListSize = 250'000;

/// Of the items in this thread's lists and records, for the budget.
struct ItemCounts {
  std::int64_t made = 0;
  std::int64_t held = 0;
};
[[nodiscard]] const ItemCounts& item_counts();

struct Function {
  const Statement* definition = nullptr;
  const Document* file = nullptr;
  const Locals* captured = nullptr;  ///< For a `def` among other statements, the locals as it found them.

  auto operator<=>(const Function&) const = default;
};

/// `kronecker`, which has no length, before or between its two subscripts.
struct Kronecker {
  std::optional<std::int64_t> row;

  auto operator<=>(const Kronecker&) const = default;
};

struct TableName {
  int number = 0;

  auto operator<=>(const TableName&) const = default;
};

struct SetName {
  vvm::SetId set = vvm::kNoSet;

  auto operator<=>(const SetName&) const = default;
};

class Value {
 public:
  /// A Document is a module, as the record of its definitions.
  using Leaf =
      std::variant<Number, Complex, Function, const Builtin*, const Document*, Kronecker, TableName, SetName>;

  Value(const Number& number) : leaf_(number) {}  // Implicit: most values are numbers.
  explicit Value(const Leaf& leaf) : leaf_(leaf) {}
  static Value list(std::vector<Value> items);
  static Value record(std::vector<std::string> names, std::vector<Value> items);

  [[nodiscard]] bool is_leaf() const { return parts_ == nullptr; }
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_record() const { return !is_leaf() && !is_list(); }
  template <class Alternative>
  [[nodiscard]] const Alternative* as() const {
    return is_leaf() ? std::get_if<Alternative>(&leaf_) : nullptr;
  }
  /// Throws unless this is one.
  [[nodiscard]] const Number& number() const;

  /// The items of a list, or the members of a record.
  [[nodiscard]] const std::vector<Value>& items() const;
  [[nodiscard]] const std::vector<std::string>& names() const;
  [[nodiscard]] std::optional<std::size_t> position_of(const std::string& name) const;
  /// The count of all lists, records and leaves in the tree.
  [[nodiscard]] std::int64_t size() const;

  /// Changes one item or member, without copying the others unless they are shared.
  void update(std::size_t position, const std::function<void(Value&)>& change);
  void add_member(const std::string& name, const Value& value);

  std::strong_ordering operator<=>(const Value& other) const;
  bool operator==(const Value& other) const { return std::is_eq(*this <=> other); }

 private:
  struct Parts;
  explicit Value(Parts parts);
  void count_in(const Value& item);

  Leaf leaf_;
  std::shared_ptr<Parts> parts_;
};

/// `a list of 3`, `a uniform real`
[[nodiscard]] std::string describe(const Value& value);

/// Throws unless a list of `length` has an item at `position`.
void check_subscript(std::int64_t position, std::size_t length);

struct Flattened {
  std::vector<int> shape;
  std::vector<Value> leaves;  ///< With the last subscript fastest.
};
/// Throws, naming `role`, unless the value is a leaf or a list with rows of one length.
[[nodiscard]] Flattened flatten(const Value& value, std::string_view role);

/// Combines corresponding leaves of values of one shape. A leaf is repeated to match a list or a record.
[[nodiscard]] Value zip(Values values, const std::function<Value(Values)>& combine);

/// Replaces each number, the parts of complex ones included. `change` sees its path, as below.
[[nodiscard]] Value with_numbers(const Value& value, const std::string& name,
                                 const std::function<Number(const Number&, const std::string&)>& change);

/// Visits each number with its path after `name`, such as `flux.mom[0]` or `psi.re`.
void for_each_number(const Value& value, const std::string& name,
                     const std::function<void(const Number&, const std::string&)>& visit);

}  // namespace paraiso::dsl
