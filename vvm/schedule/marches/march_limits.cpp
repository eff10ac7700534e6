// What a GPU's plan may not ask for, and a march in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vvm/schedule/marches/march.hpp"

namespace paraiso::vvm {
namespace {

/// A compiler takes minutes over more.
constexpr std::size_t kMostUnrolledInstructions = 100'000;

std::optional<std::string> why_illegal(const March& march, int shared_bytes) {
  const std::string_view remedy = march.is_fused() ? "fewer stages or steps in a pass" : "fusion=inline";
  for (int axis = 0; axis < march.shape.axis; ++axis) {
    if (march.capacity[axis] > 0) continue;
    return fmt::format("along {}, block times unroll must exceed the {} cells of halo in a tile; or try {}",
                       kAxisNames[axis], march.shape.width(axis) - march.capacity[axis], remedy);
  }
  if (march.shared_bytes > shared_bytes) {
    return fmt::format(
        "a block would need {} KB of shared memory, and can have {}; try a smaller block or unroll, or {}",
        march.shared_bytes >> 10, shared_bytes >> 10, remedy);
  }
  std::size_t instructions = 0;
  for (const Layer& layer : march.layers)
    instructions += layer.row_loop == nullptr ? 1 : layer.row_loop->body.size();
  const int copies = march.shape.column_count() * march.shape.unrolled;
  if (copies * march.steps > 1 && copies * instructions > kMostUnrolledInstructions)
    return "a kernel would be too long to compile; try a smaller unroll or time_block";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_illegal_on_gpu(const Plan& plan) {
  for (const auto& [knob, is_set] : {std::pair("chain", plan.cutting.chain > 0),
                                     {"strip", plan.cutting.strip != Cutting{}.strip},
                                     {"jam", plan.jam},
                                     {"shuffle", plan.shuffle},
                                     {"width", plan.width > 0},
                                     {"a knob of one loop", !plan.loop_knobs.empty()}}) {
    if (is_set) return fmt::format("{} cannot apply on a GPU, which has no row loops", knob);
  }
  if (plan.skew > 0 || plan.in_place)
    return "skew and in_place cannot apply on a GPU, whose tiles run all at once and so must overlap";
  if (plan.layout == Layout::Folded) return "layout=folded cannot apply on a GPU, which has no vectors";
  if (plan.lookahead > 0) return "lookahead cannot apply on a GPU; prefetch=true loads a plane ahead";
  if (plan.order != TileOrder::Rows) return "order cannot apply on a GPU, which takes its tiles all at once";
  const std::int64_t threads = plan.block[0] * plan.block[1] * plan.block[2];
  if (plan.resident > 1 && threads * plan.resident > kMostBlockThreads)
    return fmt::format("resident times the block's threads can be at most {}", kMostBlockThreads);
  if (threads <= kMostBlockThreads && threads % kWarpThreads == 0) return std::nullopt;
  return fmt::format("block has {} threads, but must have a multiple of {}, and at most {}", threads,
                     kWarpThreads, kMostBlockThreads);
}

std::optional<std::string> why_marches_illegal(const Program& program, const Schedule& schedule,
                                               const Plan& plan, int shared_bytes) {
  std::optional<std::string> reason;
  for_step_marches(program, schedule, plan, [&](const Routine&, const Marches& marches) {
    for (const std::vector<March>* kind : {&marches.plain, &marches.fused}) {
      for (const March& march : *kind) reason = reason ? reason : why_illegal(march, shared_bytes);
    }
  });
  return reason;
}

std::string to_text(const March& march, int axes) {
  int barriers = march.waits_to_start ? 1 : 0;
  for (const Layer& layer : march.layers)
    barriers += (layer.waits_to_read ? 1 : 0) + (layer.waits_to_share ? 1 : 0);
  std::string text = fmt::format("{} threads on tiles of {} cells", march.shape.thread_count(),
                                 fmt::join(std::span(march.capacity.along).first(march.shape.axis), "x"));
  if (axes > 1) text += fmt::format(", marching along {}", kAxisNames[march.shape.axis]);
  text += fmt::format(", with {} barriers and {} bytes of shared memory", barriers, march.shared_bytes);
  if (!march.is_fused()) return text;
  return text + fmt::format("; {} kernels at once, inside a rim of {}", march.kernels * march.steps,
                            fmt::join(std::span(march.rim.along).first(axes), "x"));
}

}  // namespace paraiso::vvm
