// The instructions of a row loop as vector code.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/common/code_writer.hpp"
#include "backends/common/expressions.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::backends {

[[nodiscard]] std::string_view vector_type(vvm::Type type);
[[nodiscard]] std::string converted(const std::string& value, vvm::Type from, vvm::Type to);

/// What does not change along a row. The compiler could not hoist it: for all it knows, the loop's stores
/// change it.
struct Hoisted {
  std::map<std::string, std::string> names;  ///< By value.
  std::set<std::string> deposits;            ///< The names of those that are rows of deposits.
  CodeWriter declarations;
  CodeWriter afterwards;
};

/// What a body is part of.
struct LoopContext {
  const vvm::Graph& graph;
  const vvm::Kernel& kernel;
  const vvm::VectorLoop& loop;
  runtime::Index real_bytes;

  /// If so, `i` and `end` count the entries of kLanes rows as they lie, and a vector has one entry of each.
  [[nodiscard]] bool is_folded() const { return kernel.is_folded && loop.is_blocked; }
  [[nodiscard]] bool has_strips() const { return !loop.pieces.empty() && loop.strip > 0; }
};

/// `vector` says which of an unrolled loop's vectors is meant.
class VectorBody {
 public:
  VectorBody(const LoopContext& context, const vvm::RowLoop& row_loop, Hoisted& hoisted);

  /// For so many vectors, interleaved so that their latencies overlap.
  void emit(CodeWriter& out, int position, int vectors);

  /// Those that each vector of a strip starts with.
  [[nodiscard]] const CodeWriter& cursors() const { return cursors_; }
  [[nodiscard]] bool is_hoisted(const std::string& value) const { return hoisted_.names.contains(value); }
  std::string hoisted(std::string_view stem, const std::string& value, std::string_view type = "const auto");

  [[nodiscard]] vvm::Type type_of(const vvm::Operand& operand) const;
  std::string name_of(const vvm::Operand& operand, int vector);
  std::string value_of(const vvm::Instruction& instruction, int vector);
  /// A statement that puts a value in a window or a slot.
  std::string store(const vvm::Output& output, int vector);
  /// The row that a load reads, or that an output writes.
  std::string row_of(const vvm::Instruction& load);
  std::string row_of(const vvm::Output& output);
  /// Of the vector's first lane, from the start of the tile.
  [[nodiscard]] static std::string entry(int vector, int offset = 0);
  /// Of a vector in a folded loop, in the grid.
  [[nodiscard]] static std::string folded_x(int vector) { return plus("x0 + i / kLanes", vector); }
  /// A statement that fails the run if any of the lanes is true.
  [[nodiscard]] std::string failure(const std::string& lanes, std::int64_t site, int vector,
                                    const vvm::Offset& offset) const;

  /// While it is there, lookups skip their tests, and add to it what the row must then satisfy.
  std::optional<std::set<std::string>> lean;

 private:
  /// How a value differs from lane to lane.
  enum class Spread : std::uint8_t { Same, Counting, Any };

  [[nodiscard]] const vvm::Node& node_at(int position) const { return graph_[body_[position].node]; }
  [[nodiscard]] Spread spread_of(const vvm::Operand& operand) const;
  [[nodiscard]] Spread find_spread(const vvm::Instruction& instruction) const;
  [[nodiscard]] bool is_invariant(const vvm::Operand& operand) const;
  [[nodiscard]] bool is_scalar(const vvm::Operand& operand) const;
  [[nodiscard]] std::string plain_name(int position, int vector) const;
  [[nodiscard]] std::string first_lane(const vvm::Operand& operand, int vector) const;
  [[nodiscard]] std::string step_count() const;
  [[nodiscard]] vvm::NodeId node_of(const vvm::Operand& operand) const;
  std::string row_at(const vvm::Location& location, const vvm::Offset& offset, vvm::NodeId node,
                     vvm::Access access);
  /// The start of a call that loads or stores, up to its entry.
  std::string access(const vvm::Location& location, const vvm::Offset& offset, vvm::NodeId node,
                     vvm::Access kind, int vector);
  std::string folded_position_of(const vvm::Node& node, const vvm::Offset& offset, int vector);
  std::string window_row(int window, const vvm::Offset& offset);
  std::string position_of(const vvm::Node& node, const vvm::Offset& offset, int vector);
  std::string profile_load(const vvm::Instruction& load, int vector);
  std::string lookup(const vvm::Instruction& instruction, int vector);
  std::string needed_lanes(const vvm::Instruction& open, int vector);
  std::string next_value(int position, int vector);
  void define(CodeWriter& out, int position, int vector);
  void open_loop(CodeWriter& out, int position, int vectors);
  void close_loop(CodeWriter& out, int position, int vectors);
  void open_branch(CodeWriter& out, int position, int vectors);
  void emit_branch_part(CodeWriter& out, int position, int vectors);

  const LoopContext& context_;
  const vvm::Graph& graph_;
  const vvm::Kernel& kernel_;
  const vvm::RowLoop& row_loop_;
  const vvm::Body& body_;
  std::vector<bool> stepping_;   ///< By node: a uniform that differs between the steps of an ensemble.
  std::vector<bool> invariant_;  ///< By instruction: the same all along the row.
  std::vector<Spread> spreads_;
  Hoisted& hoisted_;
  std::string piece_;  ///< Keeps the names apart that the pieces of a pipeline hoist.
  std::set<std::string> cursor_names_;
  CodeWriter cursors_;
  int branches_ = 0;  ///< That are open. They hoist nothing, because each row would pay for it.
};

}  // namespace paraiso::backends
