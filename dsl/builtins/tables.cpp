// Tables, and lookups in them and in grid values.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"
#include "data/array.hpp"
#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "runtime/math/arithmetic.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;
using Indices = std::vector<Number>;

data::Array written_array(Scope& scope, const Expr& written) {
  const Flattened rows = flatten(evaluate(scope, written), "a table");
  data::Array array{{rows.shape.begin(), rows.shape.end()}};
  scope.expansion.budget.spend(std::ssize(rows.leaves));
  for (const Value& leaf : rows.leaves) {
    const std::optional<double> entry = scope.arithmetic().known_real(leaf.number());
    if (!entry)
      throw Fault({}, "the entries of a table must be known at compile time",
                  "use constants, and not parameters");
    array.values.push_back(*entry);
  }
  return array;
}

data::Array array_in(const std::filesystem::path& file) {
  try {
    data::Array array = data::read_array(file);
    if (!array.first_nan.empty()) {
      throw Fault({}, data::describe_non_finite(array, file),
                  "a table may mark a missing entry with inf, which 'isfinite' finds too");
    }
    if (array.is_table && array.shape[1] == 1) array.shape.pop_back();
    return array;
  } catch (const InputError& error) {
    throw Fault({}, error.what());
  }
}

void check_entries(const data::Array& array, const Declaration& table) {
  const std::string name = "the table " + quote(table.name.text);
  if (array.is_complex)
    throw Fault({}, name + " holds complex numbers", "keep each part in a table of its own");
  if (array.shape.empty() || array.shape.size() > vvm::kMaxTableRank) {
    throw Fault({}, fmt::format("{} has {} subscripts, but a table has from 1 to {}", name,
                                array.shape.size(), vvm::kMaxTableRank));
  }
  if (array.values.empty() || array.values.size() > INT32_MAX) {
    throw Fault({}, fmt::format("{} has {} entries, but a table has from 1 to {}", name, array.values.size(),
                                INT32_MAX));
  }
  const auto misfit = std::ranges::find_if(
      array.values, [](double value) { return math::convert<std::int32_t>(value) != value; });
  if (table.is_int && misfit != array.values.end())
    throw Fault({}, fmt::format("{} holds {}, but takes only whole numbers that fit an int", name, *misfit));
}

Number table_extent(Expansion& expansion, int table, int subscript) {
  return expansion.arithmetic.number(expansion.graph.table_extent(table, subscript), Kind::Uniform);
}

Value shape(Scope& scope, Values arguments) {
  const auto* table = arguments[0].as<TableName>();
  if (table == nullptr) {
    throw Fault({}, "'shape' takes a table, but is given " + describe(arguments[0]),
                "a list has 'len', and the grid has 'cells'");
  }
  std::vector<Value> lengths;
  for (const std::int64_t length : scope.expansion.table_data[table->number]->shape) {
    const Number present = scope.arithmetic().number(scope.expansion.graph.integer(length), Kind::Uniform);
    lengths.emplace_back(scope.world.phase == Phase::Setup ? present
                                                           : table_extent(scope.expansion, table->number,
                                                                          static_cast<int>(lengths.size())));
  }
  return Value::list(std::move(lengths));
}

/// The kind, place and reach of a lookup's result.
Number meeting_of(const Indices& indices) {
  Number result = Arithmetic::meeting(indices);
  result.kind = std::max(result.kind, Kind::Uniform);
  return result;
}

Number read(Expansion& expansion, vvm::Value source, Sort sort, Indices indices) {
  Arithmetic& arithmetic = expansion.arithmetic;
  Number result = meeting_of(indices);
  indices.resize(vvm::kMaxAxes, arithmetic.integer(0));
  std::array<vvm::Value, vvm::kMaxAxes> nodes;
  std::ranges::transform(indices, nodes.begin(), [&](const Number& index) {
    return arithmetic.widened(index, Sort::Int, result).node;
  });
  result.node =
      expansion.graph.convert(expansion.graph.lookup(source, nodes), arithmetic.type(sort, result.kind));
  result.sort = sort;
  return result;
}

Number in_table(Expansion& expansion, int number, Indices indices) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const vvm::Table& table = expansion.tables[number];
  if (std::ssize(indices) != table.rank) {
    throw Fault({}, fmt::format("the table {} has the shape ({}), so 'at' takes {} ind{}, not {}",
                                quote(table.name), fmt::join(expansion.table_data[number]->shape, ", "),
                                table.rank, table.rank == 1 ? "ex" : "ices", indices.size()));
  }
  // The third index of a lookup runs over all further subscripts.
  Number further = arithmetic.integer(0);
  for (int subscript = table.rank - 1; table.rank > vvm::kMaxAxes && subscript >= vvm::kMaxAxes - 1;
       --subscript) {
    const Number extent = table_extent(expansion, number, subscript);
    const Number last = arithmetic.apply(Op::Sub, {extent, arithmetic.integer(1)});
    const Number clamped = arithmetic.apply(
        Op::Min, {arithmetic.apply(Op::Max, {indices[subscript], arithmetic.integer(0)}), last});
    indices[subscript] = further = arithmetic.apply(Op::Add, {arithmetic.times(further, extent), clamped});
  }
  indices.resize(std::min(table.rank, vvm::kMaxAxes));
  const vvm::Type type =
      table.is_real ? arithmetic.type(Sort::Real, meeting_of(indices).kind) : vvm::Type::Int32;
  return read(expansion, expansion.graph.table(number, type), table.is_real ? Sort::Real : Sort::Int,
              indices);
}

Number in_grid(Scope& scope, const Number& source, const Indices& indices) {
  Expansion& expansion = scope.expansion;
  const GridShape& grid = expansion.grid;
  if (std::ssize(indices) < grid.axes || indices.size() > vvm::kMaxAxes) {
    throw Fault({}, fmt::format("'at' takes an index for each of the grid's {} axes, but is given {}",
                                grid.axes, indices.size()));
  }
  if (source.kind != Kind::Grid)
    return expansion.arithmetic.widened(source, source.sort, meeting_of(indices));
  refuse_points(source, "looked up");
  if (set_at(meeting_of(indices).place) != vvm::kNoSet)
    throw Fault({}, "points cannot look up a grid value", "read it where they are, with sample(e, set)");
  if (scope.world.rule && source.place) throw Fault({}, "a boundary rule cannot look up a field");
  const vvm::Offset extra = grid.extra(source.place.value_or(kCells));
  check_reach(expansion, source, extra);
  note_spread(expansion, source, "look up");
  unsigned periodic = 0;
  for (int axis = 0; axis < grid.axes; ++axis) periodic |= grid.periodic[axis] ? 1U << axis : 0;
  return read(expansion, expansion.graph.source(source.node, extra, periodic), source.sort, indices);
}

Value at(Scope& scope, Values arguments) {
  return zip(arguments, [&](Values leaves) -> Value {
    scope.expansion.budget.spend(std::ssize(leaves));
    Indices indices;
    for (const Value& leaf : leaves.subspan(1)) {
      if (indices.emplace_back(leaf.number()).sort == Sort::Real)
        throw Fault({}, "an index of 'at' must be an int, but this is " + describe(leaf),
                    "convert it with int(...), or divide with '//'");
    }
    if (const auto* table = leaves[0].as<TableName>())
      return in_table(scope.expansion, table->number, indices);
    if (const auto* number = leaves[0].as<Complex>())
      return Value(Complex{in_grid(scope, number->re, indices), in_grid(scope, number->im, indices)});
    return in_grid(scope, leaves[0].number(), indices);
  });
}

}  // namespace

Value load_table(Scope& scope, const Declaration& table) {
  const data::Array array = located(table.value.span, [&] {
    data::Array given = table.from ? array_in(*table.from) : written_array(scope, table.value);
    check_entries(given, table);
    return given;
  });
  vvm::TableData held{array.shape, std::vector<double>(array.values.size())};
  for (std::size_t entry = 0; entry < held.values.size(); ++entry)
    held.values[entry] = array.values[data::transposed(entry, array.shape)];
  Expansion& expansion = scope.expansion;
  if (!array.first_infinity.empty())
    expansion.table_doubts.push_back(data::describe_non_finite(array, *table.from));
  expansion.tables.push_back({table.label, !table.is_int, static_cast<int>(array.shape.size())});
  expansion.table_data.push_back(std::make_shared<const vvm::TableData>(std::move(held)));
  return Value(TableName{static_cast<int>(expansion.tables.size()) - 1});
}

std::vector<Builtin> lookup_builtins() {
  return {{"at", at, Arity{2, kAnyCount}, Builtin::Needs::Run}, {"shape", shape, Arity{1, 1}}};
}

}  // namespace paraiso::dsl
