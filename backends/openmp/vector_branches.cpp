// A branch in vector code. It is taken if any lane that counts passes one of its tests.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/openmp/vector_body.hpp"

namespace paraiso::backends {

void VectorBody::open_branch(CodeWriter& out, int position, int vectors) {
  std::vector<std::string> passing;
  std::vector<std::string> counting;
  const bool is_rare = body_[position].is_rare;
  branches_ += is_rare ? 1 : 0;
  for (const vvm::Instruction& test : tests_of(body_, position)) {
    for (int vector = 0; vector < vectors; ++vector) {
      passing.push_back((test.role == vvm::Role::WhereTrue ? "" : "~") + name_of(test.operands[0], vector));
      counting.push_back(fmt::format("({} & {})", passing.back(), needed_lanes(test, vector)));
    }
  }
  branches_ += is_rare ? 0 : 1;
  // Padding seldom passes a test, so which lanes count is worked out only when one has.
  const std::string any_passes = fmt::format("any({})", fmt::join(passing, " | "));
  out.open(fmt::format("if ({} && any({}))",
                       is_rare ? fmt::format("PARAISO_RARELY({})", any_passes) : any_passes,
                       fmt::join(counting, " | ")));
}

void VectorBody::emit_branch_part(CodeWriter& out, int position, int vectors) {
  const vvm::Instruction& part = body_[position];
  if (part.role == vvm::Role::If) open_branch(out, position, vectors);
  for (int vector = 0; vector < vectors; ++vector) {
    if (part.role == vvm::Role::Blank)
      out.line("{} {}{{}};", vector_type(node_at(position).type), plain_name(position, vector));
    if (part.role == vvm::Role::Assign)
      out.line("{} = {};", name_of(part.operands[0], vector), name_of(part.operands[1], vector));
  }
  if (part.role != vvm::Role::EndIf) return;
  --branches_;
  out.close();
}

}  // namespace paraiso::backends
