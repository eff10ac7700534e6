#include "vvm/graph/points.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

std::vector<Rewrite> rewrites_for(const Program& program) {
  std::vector<Rewrite> all = {
      {"drop-unread-bounds", drop_unread_bounds, false},  // first, so that the rest see through fields
      {"compare-squares", compare_squares, false},
      {"drop-identities", drop_identities},
      {"share-reciprocals", share_reciprocals},
      {"choose-before-dividing", choose_before_dividing, false},  // of what reciprocals have left
      {"gather-uniform-factors", gather_uniform_factors},         // after reciprocals, which are such factors
      {"push-factors-into-terms", push_factors_into_terms},       // after gathering, which would undo it
      {"drop-identities", drop_identities},                       // factors may have cancelled
      {"fuse-multiply-add", fuse_multiply_add},                   // it hides products from the others
      {"drop-unread-bounds", drop_unread_bounds, false},          // a dropped term may have been the reader
      // Last, when no more indices can become uniform.
      {"slice-lookups", [axes = program.axes](const Block& block) { return slice_lookups(block, axes); },
       false}};
  if (program.strict) std::erase_if(all, std::mem_fn(&Rewrite::changes_rounding));
  return all;
}

Program rewritten(Program program, const Rewrite& rewrite) {
  const auto apply = [&](Components components, Block& block) {
    block = rewrite.run(block);
    verify(program, components, block, rewrite.name);
  };
  for (Block& block : program.blocks) {
    // Parameters are folded as they are written, and a library must come to the same ones.
    if (!rewrite.changes_rounding || &block != &program.block(BlockId::Defaults))
      apply(program.components, block);
  }
  for (LoopBody& loop : program.loops) apply(loop.components, loop.block);
  return program;
}

Program simplify(Program program) {
  program = rewritten(std::move(program), {"expansion", [](const Block& block) { return block; }, false});
  for (const Rewrite& rewrite : rewrites_for(program)) program = rewritten(std::move(program), rewrite);
  if (std::ranges::any_of(program.components, &Component::is_profile)) {
    for (Block& block : program.blocks) block = collect_profile_writes(program, std::move(block));
  }
  program.probes_in_step = program.probes_in_step && probes_can_join_step(program);
  return program;
}

}  // namespace paraiso::vvm
