#include "runner/solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/exec/failure_texts.hpp"

namespace paraiso::runner {

vvm::Extents Solver::entries(int component) const {
  return vvm::entries(program_, problem_, program_.components[component]);
}

std::vector<Region> Region::portions() const {
  constexpr std::int64_t kPortion = std::int64_t{1} << 15;
  if (size() == 0) return {};
  const std::int64_t width = std::min(end[0] - begin[0], kPortion);
  const std::int64_t rows = kPortion / width;
  std::vector<Region> regions;
  for (std::int64_t k = begin[2]; k < end[2]; ++k) {
    for (std::int64_t j = begin[1]; j < end[1]; j += rows) {
      for (std::int64_t i = begin[0]; i < end[0]; i += width)
        regions.push_back(Region{{i, j, k}, {i + width, j + rows, k + 1}}.within(*this));
    }
  }
  return regions;
}

void Solver::share_portions(int component, const Region& region, const PortionWork& work) const {
  const std::vector<Region> portions = region.within(own(component)).portions();
  share(std::ssize(portions),
        [&](std::int64_t each) { work(portions[each], get(component, portions[each])); });
}

void Solver::meet() const {
  if (meets_) comm_.meet();
}

void Solver::without_meetings(const std::function<void()>& work) {
  const std::unique_ptr<bool, void (*)(bool*)> resumes(&meets_, [](bool* meets) { *meets = true; });
  meets_ = false;
  work();
}

void Solver::while_settled(const std::function<void()>& read) {
  const auto run = [&](vvm::BlockId block) {
    if (!program_.block(block).writes.empty()) run_block(block);
  };
  run(vvm::BlockId::Settle);
  gather_points();
  read();
  run(vvm::BlockId::Unsettle);
}

void Solver::refuse_time_step(double time_step) {
  throw RunError(fmt::format("the time step dt is {}, but must be positive and finite", time_step));
}

void Solver::report(const vvm::Failure& failure, vvm::BlockId block) const {
  const vvm::Site& site = program_.sites.at(failure.site);
  const std::string when = block == vvm::BlockId::Initial ? "in 'initial'"
                           : block == vvm::BlockId::Step  ? fmt::format("in step {}", failure.step_count + 1)
                                                          : fmt::format("after step {}", failure.step_count);
  const std::string where =
      !failure.cell ? ""
      : site.set != vvm::kNoSet
          ? ", " + runtime::point_text((*failure.cell)[0], program_.sets[site.set - 1].name)
          : fmt::format(", at cell ({})", fmt::join(std::span(*failure.cell).first(program_.axes), ", "));
  const std::string what =
      site.is_loop
          ? fmt::format(
                "this 'while' has not ended after {} passes; if it needs more, raise 'run.max_passes'",
                problem_.max_passes)
      : site.shows_value ? runtime::with_values(site.text, {failure.value})
                         : "assertion failed: " + site.text;
  throw SiteError(fmt::format("{}: {}{}: {}", site.location, when, where, what), failure);
}

}  // namespace paraiso::runner
