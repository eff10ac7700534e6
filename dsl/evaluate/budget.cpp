#include "dsl/evaluate/budget.hpp"

#include <fmt/format.h>

#include "dsl/values/value.hpp"

namespace paraiso::dsl {
namespace {

constexpr std::int64_t kMaxSteps = 15'000'000;
constexpr vvm::NodeId kMaxNodes = 1'000'000;
constexpr std::int64_t kMaxHeldItems = 1'500'000;
constexpr int kMaxCallDepth = 1500;

}  // namespace

Budget::Budget(const vvm::Graph& graph) : graph_(graph), spent_(-item_counts().made) {}

void Budget::spend(std::int64_t steps) {
  constexpr std::string_view kHint = "loops and recursion are unrolled: make them shorter";
  spent_ += steps;
  if (spent_ + item_counts().made > kMaxSteps)
    throw Fault({}, "the recipe takes too long to expand", std::string(kHint));
  if (graph_.size() > kMaxNodes) {
    throw Fault({}, fmt::format("the recipe expands to more than {} operations", kMaxNodes),
                std::string(kHint));
  }
  if (item_counts().held > kMaxHeldItems) {
    throw Fault({}, fmt::format("lists and records hold more than {} values at once", kMaxHeldItems),
                "keep long arrays under 'tables'");
  }
}

Budget::Level::Level(Budget& budget, int weight) : budget_(budget), weight_(weight) {
  budget.spend(1);
  if (budget.depth_ >= kMaxCallDepth) {
    throw Fault({}, "calls and definitions nest too deeply here", "recursion must end at compile time");
  }
  budget.depth_ += weight;
}

}  // namespace paraiso::dsl
