// Nodes, instructions and scalar bodies as C++ text, for every emitter.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "backends/common/code_writer.hpp"
#include "vvm/schedule/schedule.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::backends {

constexpr std::array<std::string_view, vvm::kMaxAxes> kLoopIndices = {"i", "j", "k"};

[[nodiscard]] std::string_view scalar_type(vvm::Type type);

/// Keeps a user's name readable, in letters, digits and single underscores, so that it can never be
/// more than part of an identifier or a comment.
[[nodiscard]] std::string escaped(std::string_view name);

/// `v12`, or `v12_flux_rho` if the recipe has a name for it.
[[nodiscard]] std::string instruction_name(const vvm::Graph& graph, const vvm::Body& body, int position);

/// The start of an identifier for the node: its name in the recipe, or else its operation. An underscore and
/// a number must follow, so that it is neither a keyword nor any other name of ours.
[[nodiscard]] std::string stem_of(const vvm::Graph& graph, vvm::NodeId id);

/// Its member of the routine's `Uniforms`, such as `dt_7`.
[[nodiscard]] std::string uniform_name(const vvm::Graph& graph, vvm::NodeId id);

/// A literal, or a member of the routine's `Uniforms u`.
[[nodiscard]] std::string uniform_value(const vvm::Graph& graph, vvm::NodeId id);

/// A pointwise node on scalars. All but Convert, Random and Call read the same on vectors.
[[nodiscard]] std::string operation(const vvm::Graph& graph, const vvm::Node& node,
                                    std::span<const std::string> operands);

/// The runtime::Source that a Lookup or a Slice reads.
[[nodiscard]] std::string source_of(const vvm::Graph& graph, const vvm::Instruction& lookup);

/// A call of `profile_entry` or the like, for the entry whose three indices are given.
[[nodiscard]] std::string profile_call(std::string_view function, const vvm::Location& profile,
                                       vvm::Type type, std::string_view entry);
/// Such as `i + 1, j, k`.
[[nodiscard]] std::string entry_at(const vvm::Offset& offset);
/// A Coordinate or an Index at that entry.
[[nodiscard]] std::string position_of(const vvm::Node& leaf, const vvm::Offset& offset);
/// An instruction of scalars that is an operation on its operands alone, a Lookup included.
[[nodiscard]] std::string scalar_operation(const vvm::Graph& graph, const vvm::Instruction& instruction,
                                           std::span<const std::string> operands);

/// The `for` of the loop that opens at `position`. `step` is the step count.
[[nodiscard]] std::string loop_heading(int position, std::string_view condition, std::string_view step,
                                       std::int64_t site);

/// Such as `Least<Real>`.
[[nodiscard]] std::string accumulator_type(const vvm::Node& reduction);

/// `i + 2`, `i - 1` or `i`.
[[nodiscard]] std::string plus(std::string_view variable, int offset);

/// One of a task's `views` as an array of this type: `RealArray{views[3]}`.
[[nodiscard]] std::string array_view(vvm::Type type, int port);

/// The initialiser of a runtime::Margins.
[[nodiscard]] std::string margins(const runtime::Margins& box);

/// Gives the value of an instruction that is loaded or not pointwise.
using LeafPrinter = std::function<std::string(const vvm::Instruction&)>;

/// A uniform value goes to its member of `u`, and any other to a local. Grid values are those of cell (i, j,
/// k). If `is_needed` is given, it says of an Open whether that cell may keep the loop going, and of a Call
/// whether it is made.
void emit_scalar_body(CodeWriter& out, const vvm::Graph& graph, const vvm::Body& body,
                      const LeafPrinter& leaf, const LeafPrinter& is_needed = {});

[[nodiscard]] std::string scalar_name(const vvm::Graph& graph, const vvm::Body& body,
                                      const vvm::Operand& operand);

}  // namespace paraiso::backends
