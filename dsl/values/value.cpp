#include "dsl/values/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace paraiso::dsl {

namespace {

thread_local ItemCounts counts;

}  // namespace

/// Keeps some items in the counts for as long as it lives, and a copy does so again.
class Tally {
 public:
  explicit Tally(std::int64_t items) : items_(items) {
    counts.made += items;
    counts.held += items;
  }
  Tally(const Tally& other) : Tally(other.items_) {}
  Tally(Tally&& other) noexcept : items_(std::exchange(other.items_, 0)) {}
  ~Tally() { counts.held -= items_; }

 private:
  std::int64_t items_;
};

const ItemCounts& item_counts() { return counts; }

struct Value::Parts {
  bool is_list = true;
  std::vector<std::string> names;
  std::vector<Value> items;
  std::int64_t size = 1;
  int depth = 1;
  Tally tally{std::ssize(items)};
};

namespace {

constexpr int kMaxDepth = 32;

Fault too_large() {
  return {{}, fmt::format("this makes a list or record of more than {} values", kMaxListSize)};
}

void require_members(const Value& record, const Value& other) {
  for (const std::string& name : record.names()) {
    if (other.position_of(name)) continue;
    throw Fault({}, fmt::format("the member {} is in only one of the records that meet here", quote(name)),
                did_you_mean(name, other.names(), "the other is " + describe(other)));
  }
}

void require_same_shape(const Value& a, const Value& b) {
  if (a.is_record() && b.is_record()) {
    if (a.names() == b.names()) return;
    require_members(a, b);
    require_members(b, a);
  } else if (a.is_list() != b.is_list() || a.items().size() != b.items().size()) {
    throw Fault({}, fmt::format("cannot combine {} with {}", describe(a), describe(b)));
  }
}

/// The part of `value` that goes with part `k` of `model`.
const Value& counterpart(const Value& value, const Value& model, std::size_t k) {
  if (value.is_leaf()) return value;
  const bool in_order = value.is_list() || value.names()[k] == model.names()[k];
  return value.items()[in_order ? k : *value.position_of(model.names()[k])];
}

void add_leaves(const Value& value, std::span<const int> shape, std::string_view role,
                std::vector<Value>& leaves) {
  if (shape.empty() && value.is_leaf()) return leaves.push_back(value);
  if (shape.empty() || !value.is_list() || std::ssize(value.items()) != shape[0])
    throw Fault({}, fmt::format("{} must be a number or a list with rows of one length, but holds {}", role,
                                describe(value)));
  for (const Value& item : value.items()) add_leaves(item, shape.subspan(1), role, leaves);
}

std::string path_of(const Value& whole, const std::string& name, std::size_t k) {
  return whole.is_list() ? fmt::format("{}[{}]", name, k) : name + "." + whole.names()[k];
}

}  // namespace

Value::Value(Parts parts) : parts_(std::make_shared<Parts>(std::move(parts))) {
  for (const Value& item : items()) count_in(item);
}

Value Value::list(std::vector<Value> items) { return Value(Parts{true, {}, std::move(items)}); }

Value Value::record(std::vector<std::string> names, std::vector<Value> items) {
  return Value(Parts{false, std::move(names), std::move(items)});
}

void Value::count_in(const Value& item) {
  parts_->size += item.size();
  if (!item.is_leaf()) parts_->depth = std::max(parts_->depth, item.parts_->depth + 1);
  if (parts_->size > kMaxListSize + 1) throw too_large();
  if (parts_->depth > kMaxDepth)
    throw Fault({}, fmt::format("lists and records nest more than {} deep here", kMaxDepth));
}

bool Value::is_list() const { return !is_leaf() && parts_->is_list; }

const Number& Value::number() const {
  if (const auto* held = as<Number>()) return *held;
  if (as<Complex>()) {
    throw Fault({}, "a complex value cannot be used here", "take re(...), im(...) or abs(...) of it");
  }
  if (as<TableName>()) throw Fault({}, "a table cannot be used as a number", "read it with at(table, i)");
  const bool is_function = as<Function>() != nullptr || as<const Builtin*>() != nullptr;
  throw Fault({}, "expected a single number, but found " + describe(*this),
              is_function ? "call it, as in f(a)" : "");
}

const std::vector<Value>& Value::items() const { return parts_->items; }

const std::vector<std::string>& Value::names() const { return parts_->names; }

std::optional<std::size_t> Value::position_of(const std::string& name) const {
  const auto found = std::ranges::find(names(), name);
  return found == names().end() ? std::nullopt : std::optional<std::size_t>(found - names().begin());
}

std::int64_t Value::size() const { return is_leaf() ? 1 : parts_->size; }

void Value::update(std::size_t position, const std::function<void(Value&)>& change) {
  if (parts_.use_count() > 1) parts_ = std::make_shared<Parts>(*parts_);
  Value& item = parts_->items[position];
  parts_->size -= item.size();
  change(item);
  count_in(item);
}

void Value::add_member(const std::string& name, const Value& value) {
  std::vector<std::string> more_names = names();
  std::vector<Value> more_items = items();
  more_names.push_back(name);
  more_items.push_back(value);
  *this = record(std::move(more_names), std::move(more_items));
}

std::strong_ordering Value::operator<=>(const Value& other) const {
  if (is_leaf() != other.is_leaf()) return is_leaf() <=> other.is_leaf();
  if (is_leaf()) return leaf_ <=> other.leaf_;
  if (parts_ == other.parts_) return std::strong_ordering::equal;
  return std::tie(parts_->is_list, names(), items()) <=>
         std::tie(other.parts_->is_list, other.names(), other.items());
}

std::string describe(const Value& value) {
  if (value.is_list()) return fmt::format("a list of {}", value.items().size());
  if (value.is_record())
    return value.names().empty() ? "an empty record" : "a record of " + quote_all(value.names());
  constexpr std::string_view kKinds[] = {"compile-time", "uniform", "grid"};
  if (value.as<SetName>()) return "a set of points";
  if (const auto* number = value.as<Number>())
    return fmt::format(
        "a {} {}", set_at(number->place) != vvm::kNoSet ? "point" : kKinds[static_cast<int>(number->kind)],
        sort_name(number->sort));
  if (const auto* number = value.as<Complex>())
    return fmt::format("a {} complex", kKinds[static_cast<int>(number->re.kind)]);
  if (value.as<TableName>()) return "a table";
  if (const auto* module = value.as<const Document*>()) return "the module " + quote((*module)->name);
  return value.as<Kronecker>() ? "'kronecker' without both its subscripts" : "a function";
}

void check_subscript(std::int64_t position, std::size_t length) {
  if (position >= 0 && std::cmp_less(position, length)) return;
  throw Fault({}, fmt::format("the subscript {} is out of range for a list of {}", position, length),
              "subscripts count from 0");
}

Flattened flatten(const Value& value, std::string_view role) {
  Flattened rows;
  for (const Value* part = &value; part != nullptr && part->is_list();
       part = part->items().empty() ? nullptr : part->items().data())
    rows.shape.push_back(static_cast<int>(part->items().size()));
  add_leaves(value, rows.shape, role, rows.leaves);
  return rows;
}

Value zip(Values values, const std::function<Value(Values)>& combine) {
  const auto model = std::ranges::find_if_not(values, &Value::is_leaf);
  if (model == values.end()) return combine(values);
  for (const Value& value : values) {
    if (!value.is_leaf()) require_same_shape(*model, value);
  }
  std::vector<Value> results;
  std::vector<Value> parts;
  std::int64_t size = 0;
  for (std::size_t k = 0; k < model->items().size(); ++k) {
    parts.clear();
    for (const Value& value : values) parts.push_back(counterpart(value, *model, k));
    size += results.emplace_back(zip(parts, combine)).size();
    if (size > kMaxListSize) throw too_large();
  }
  return model->is_list() ? Value::list(std::move(results))
                          : Value::record(model->names(), std::move(results));
}

Value with_numbers(const Value& value, const std::string& name,
                   const std::function<Number(const Number&, const std::string&)>& change) {
  if (const auto* number = value.as<Number>()) return change(*number, name);
  if (const auto* number = value.as<Complex>())
    return Value(Complex{change(number->re, name + ".re"), change(number->im, name + ".im")});
  if (value.is_leaf()) return value;
  std::vector<Value> items;
  for (const Value& item : value.items())
    items.push_back(with_numbers(item, path_of(value, name, items.size()), change));
  return value.is_list() ? Value::list(std::move(items)) : Value::record(value.names(), std::move(items));
}

void for_each_number(const Value& value, const std::string& name,
                     const std::function<void(const Number&, const std::string&)>& visit) {
  if (const auto* number = value.as<Number>()) visit(*number, name);
  if (const auto* number = value.as<Complex>()) {
    visit(number->re, name + ".re");
    visit(number->im, name + ".im");
  }
  if (value.is_leaf()) return;
  for (std::size_t k = 0; k < value.items().size(); ++k)
    for_each_number(value.items()[k], path_of(value, name, k), visit);
}

}  // namespace paraiso::dsl
