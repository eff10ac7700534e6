#include "vvm/graph/verify.hpp"
#include "vvm/passes/passes.hpp"

namespace paraiso::vvm {
namespace {

struct Pass {
  std::string_view name;
  Block (*run)(const Block&);
  bool changes_rounding = true;
};

constexpr std::array kPasses = {
    Pass{"drop-unread-bounds", drop_unread_bounds, false},  // first, so that the rest see through fields
    Pass{"compare-squares", compare_squares, false},
    Pass{"drop-identities", drop_identities},
    Pass{"share-reciprocals", share_reciprocals},
    Pass{"gather-uniform-factors", gather_uniform_factors},    // after reciprocals, which are such factors
    Pass{"push-factors-into-terms", push_factors_into_terms},  // after gathering, which would undo it
    Pass{"drop-identities", drop_identities},                  // factors may have cancelled
    Pass{"fuse-multiply-add", fuse_multiply_add},              // last: it hides products from the others
    Pass{"drop-unread-bounds", drop_unread_bounds, false},     // a dropped term may have been the reader
};

void simplify_block(const Program& program, Components components, Block& block) {
  // Parameters are folded as they are written, and a library must come to the same ones.
  const bool strict = program.strict || &block == &program.block(BlockId::Defaults);
  verify(program, components, block, "expansion");
  for (const Pass& pass : kPasses) {
    if (strict && pass.changes_rounding) continue;
    block = pass.run(block);
    verify(program, components, block, pass.name);
  }
  block = slice_lookups(block, program.axes);  // last, when no more indices can become uniform
  verify(program, components, block, "slice-lookups");
}

}  // namespace

Program simplify(Program program) {
  for (Block& block : program.blocks) simplify_block(program, program.components, block);
  for (LoopBody& loop : program.loops) simplify_block(program, loop.components, loop.block);
  return program;
}

}  // namespace paraiso::vvm
