#include "vvm/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/figures.hpp"

namespace paraiso::vvm {
namespace {

constexpr std::array<std::string_view, 4> kLayouts = {"soa", "aos", "aosoa", "folded"};
constexpr std::array<std::string_view, 3> kPlacements = {"inline", "window", "store"};
constexpr std::array<std::string_view, 3> kSkips = {"none", "rare", "costly"};
constexpr std::array<std::string_view, 2> kOrders = {"rows", "morton"};
constexpr std::array<std::string_view, 2> kSwitches = {"false", "true"};
constexpr std::int64_t kMostPadding = 4096;
constexpr std::int64_t kMostLookahead = 16;
constexpr std::int64_t kShortestChain = 4;
constexpr std::int64_t kLongestStrip = 64;
constexpr std::int64_t kMostResident = 16;
constexpr std::int64_t kMany = 1'000'000;

template <class Enum>
Enum parse_choice(std::string_view knob, std::string_view text, std::span<const std::string_view> choices) {
  // YAML and Python both spell these with a capital too.
  if (std::is_same_v<Enum, bool> && (text == "True" || text == "False"))
    text = text == "True" ? "true" : "false";
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end()) {
    throw InputError(
        fmt::format("the knob '{}' is one of {}, not '{}'", knob, fmt::join(choices, ", "), text));
  }
  return static_cast<Enum>(found - choices.begin());
}

struct Knob {
  std::string_view name;
  void (*parse)(Plan&, std::string_view name, std::string_view text);
  std::string (*print)(const Plan&, int axes);
};

template <auto kMember, const auto& kChoices>
constexpr Knob choice(std::string_view knob) {
  return {knob,
          [](Plan& plan, std::string_view name, std::string_view text) {
            plan.*kMember =
                parse_choice<std::remove_reference_t<decltype(plan.*kMember)>>(name, text, kChoices);
          },
          [](const Plan& plan, int) { return std::string(kChoices[static_cast<int>(plan.*kMember)]); }};
}

template <class Type>
auto& number_in(auto& plan, std::int64_t Type::*member) {
  if constexpr (std::is_same_v<Type, Cutting>) {
    return plan.cutting.*member;
  } else {
    return plan.*member;
  }
}

/// From kLeast to kMost, or its default.
template <auto kMember, std::int64_t kLeast, std::int64_t kMost>
constexpr Knob count(std::string_view knob) {
  return {knob,
          [](Plan& plan, std::string_view name, std::string_view text) {
            const std::int64_t value = number_in(plan, kMember) = base::parse_count(text).value_or(-1);
            if (Plan usual; (value >= kLeast && value <= kMost) || value == number_in(usual, kMember)) return;
            throw InputError(fmt::format("the knob '{}' is a whole number from {} to {}, not '{}'", name,
                                         kLeast, kMost, text));
          },
          [](const Plan& plan, int) { return std::to_string(number_in(plan, kMember)); }};
}

/// An axis that is left out gets kLeast.
template <auto kMember, std::int64_t kLeast, std::int64_t kMost>
constexpr Knob extents(std::string_view knob) {
  return {knob,
          [](Plan& plan, std::string_view name, std::string_view text) {
            const std::vector<std::int64_t> sizes =
                base::parse_extents(text, kLeast, fmt::format("the knob '{}'", name));
            if (*std::max_element(sizes.begin(), sizes.end()) > kMost) {
              throw InputError(
                  fmt::format("the knob '{}' is at most {} along an axis, not '{}'", name, kMost, text));
            }
            (plan.*kMember).fill(kLeast);
            std::copy(sizes.begin(), sizes.end(), (plan.*kMember).begin());
          },
          [](const Plan& plan, int axes) { return to_text(plan.*kMember, axes); }};
}

constexpr std::array kKnobs = {
    choice<&Plan::layout, kLayouts>("layout"),
    extents<&Plan::tile, 0, INT64_MAX>("tile"),
    Knob{"block", extents<&Plan::block, 1, kMostBlockThreads>("block").parse,
         [](const Plan& plan, int) { return to_text(plan.block, kMaxAxes); }},
    count<&Plan::resident, 0, kMostResident>("resident"),
    extents<&Plan::split, 1, kMany>("split"),
    count<&Plan::halo, 1, kMostHalo>("halo"),
    choice<&Plan::overlap, kSwitches>("overlap"),
    count<&Plan::stages, 1, kMany>("stages"),
    count<&Plan::time_block, 1, kMostTimeBlock>("time_block"),
    count<&Plan::skew, 0, kMany>("skew"),
    choice<&Plan::in_place, kSwitches>("in_place"),
    extents<&Plan::unroll, 1, kMostUnroll>("unroll"),
    choice<&Plan::shuffle, kSwitches>("shuffle"),
    count<&Plan::lookahead, 0, kMostLookahead>("lookahead"),
    choice<&Plan::prefetch, kSwitches>("prefetch"),
    choice<&Plan::stream, kSwitches>("stream"),
    count<&Plan::pad, 0, kMostPadding>("pad"),
    choice<&Plan::order, kOrders>("order"),
    count<&Plan::width, kLeastWidth, kMostWidth>("width"),
    choice<&Plan::jam, kSwitches>("jam"),
    count<&Cutting::cut, kShortestCut, kMany>("cut"),
    count<&Cutting::chain, kShortestChain, kMany>("chain"),
    count<&Cutting::strip, 0, kLongestStrip>("strip"),
    choice<&Plan::skip, kSkips>("skip"),
    choice<&Plan::fusion, kPlacements>("fusion"),
};

constexpr std::array kLoopKnobs = {std::pair("cut", &Cutting::cut), std::pair("chain", &Cutting::chain),
                                   std::pair("strip", &Cutting::strip)};

[[noreturn]] void refuse_knob(const std::string& name) {
  std::vector<std::string_view> names;
  names.reserve(kKnobs.size());
  for (const Knob& knob : kKnobs) names.push_back(knob.name);
  throw InputError(
      fmt::format("unknown knob '{}'; the knobs are {}, cut.LOOP, chain.LOOP, strip.LOOP and {}NAME", name,
                  fmt::join(names, ", "), kPlacePrefix));
}

}  // namespace

Cutting Plan::cutting_of(const std::string& loop) const {
  Cutting own = cutting;
  for (const auto& [knob, member] : kLoopKnobs) {
    if (const auto found = loop_knobs.find(fmt::format("{}.{}", knob, loop)); found != loop_knobs.end())
      own.*member = found->second;
  }
  return own;
}

void Plan::set_cutting_of(const std::string& loop, const Cutting& own) {
  for (const auto& [knob, member] : kLoopKnobs) {
    const std::string name = fmt::format("{}.{}", knob, loop);
    loop_knobs.erase(name);
    if (own.*member != cutting.*member && (own.cuts() || member != &Cutting::strip))
      loop_knobs[name] = own.*member;
  }
}

Plan with_knobs(Plan plan, const Knobs& knobs) {
  for (const auto& given : knobs) {
    if (given.first.starts_with(kPlacePrefix)) {
      plan.places[given.first.substr(kPlacePrefix.size())] =
          parse_choice<Placement>(given.first, given.second, kPlacements);
      continue;
    }
    const std::string stem = given.first.substr(0, given.first.find('.'));
    const auto* const knob = std::ranges::find(kKnobs, stem, &Knob::name);
    const auto* const of_loop =
        std::ranges::find_if(kLoopKnobs, [&](const auto& each) { return each.first == stem; });
    if (knob == kKnobs.end() || (stem != given.first && of_loop == kLoopKnobs.end()))
      refuse_knob(given.first);
    if (stem == given.first) {
      knob->parse(plan, given.first, given.second);
      continue;
    }
    Plan alone;
    knob->parse(alone, given.first, given.second);
    plan.loop_knobs[given.first] = alone.cutting.*of_loop->second;
  }
  return plan;
}

Knobs knobs_of(const Plan& plan, int axes) {
  Knobs knobs;
  for (const Knob& knob : kKnobs) knobs.emplace(knob.name, knob.print(plan, axes));
  if (plan.ranks() == 1 && plan.halo == 1 && !plan.overlap) {
    for (const char* name : {"split", "halo", "overlap"}) knobs.erase(name);
  }
  for (const char* name : {"block", "resident"}) {
    if (!plan.on_gpu()) knobs.erase(name);
  }
  for (const char* name :
       {"width", "jam", "chain", "strip", "lookahead", "order", "skew", "in_place", "shuffle"}) {
    if (plan.on_gpu()) knobs.erase(name);
  }
  for (const auto& [group, placement] : plan.places) {
    knobs.emplace(std::string(kPlacePrefix) + group, kPlacements[static_cast<int>(placement)]);
  }
  for (const auto& [name, value] : plan.loop_knobs) knobs.emplace(name, std::to_string(value));
  return knobs;
}

std::string to_text(const Plan& plan, int axes) {
  std::vector<std::string> settings;
  for (const Knob& knob : kKnobs) {
    const std::string value = knob.print(plan, axes);
    if (settings.size() < 2 || value != knob.print({}, axes))
      settings.push_back(fmt::format("{}={}", knob.name, value));
  }
  for (const auto& [name, value] : knobs_of(plan, axes)) {
    if (name.find('.') != std::string::npos) settings.push_back(fmt::format("{}={}", name, value));
  }
  return fmt::format("{}", fmt::join(settings, " "));
}

std::string to_text(const Extents& extents, int axes) {
  return fmt::format("{}", fmt::join(extents.begin(), extents.begin() + axes, "x"));
}

}  // namespace paraiso::vvm
