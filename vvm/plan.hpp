// A plan: the choices that change a solver's speed, and never its results.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

enum class Layout : std::uint8_t { Soa, Aos, Aosoa, Folded };

/// Where a value that is read at several offsets lives.
enum class Placement : std::uint8_t { Inline, Window, Store };

/// Which branches a vector skips if no lane takes them: those that `rarely` marks, or all costly ones.
enum class Skip : std::uint8_t { None, Rare, Costly };

enum class TileOrder : std::uint8_t { Rows, Morton };

/// How a loop is cut into pieces, and how those take turns along a row.
struct Cutting {
  std::int64_t cut = 0;    ///< The most instructions in a piece; 0 is any number.
  std::int64_t chain = 0;  ///< About how many cycles of latency a piece has; 0 is any number.
  std::int64_t strip = 8;  ///< Vectors that a piece takes at once. With 0 they form a software pipeline.

  [[nodiscard]] bool cuts() const { return cut > 0 || chain > 0; }
  bool operator==(const Cutting&) const = default;
};

struct Plan {
  Layout layout = Layout::Soa;
  Placement fusion = Placement::Window;
  std::map<std::string, Placement> places;  ///< For the groups that do not follow `fusion`.
  Extents unroll = {1, 1, 1};
  Cutting cutting;
  /// The knobs of `cutting` for single loops of the step, by their whole names, as `strip.2.flux`.
  std::map<std::string, std::int64_t> loop_knobs;
  bool jam = false;
  std::int64_t width =
      0;  ///< The longest row that windows are laid out for; with 0, that is not compiled in.
  std::int64_t lookahead = 0;  ///< In row loops. Only whether it is 0 decides the code.
  Skip skip = Skip::Rare;
  bool in_place = false;
  bool shuffle = false;

  // With OpenMP these are run-time arguments of a solver: changing them needs no compilation.
  Extents tile = {0, 0, 0};  ///< 0 is the whole axis.
  std::int64_t pad = 0;
  TileOrder order = TileOrder::Rows;
  std::int64_t stages = 1;
  std::int64_t time_block = 1;
  std::int64_t skew = 0;  ///< The slabs in a round of skewed tiles. With 0, tiles overlap.
  bool stream = false;
  bool prefetch = false;
  Extents split = {1, 1, 1};
  std::int64_t halo = 1;
  bool overlap = false;

  Extents block = {0, 0, 0};  ///< Threads of a GPU. A plan for the processor has none.
  std::int64_t resident = 0;  ///< Blocks that a multiprocessor must hold, which limits their registers.

  [[nodiscard]] bool on_gpu() const { return block[0] > 0; }
  [[nodiscard]] std::int64_t ranks() const { return split[0] * split[1] * split[2]; }
  [[nodiscard]] Placement placement_of(const std::string& group) const {
    const auto found = places.find(group);
    return found == places.end() ? fusion : found->second;
  }
  /// `loop` is a kernel's number and a loop's name, as `2.flux`.
  [[nodiscard]] Cutting cutting_of(const std::string& loop) const;
  void set_cutting_of(const std::string& loop, const Cutting& own);
  /// The knobs that decide the generated code, with the others at their defaults.
  [[nodiscard]] Plan code_knobs() const {
    if (!on_gpu())
      return {layout, fusion,   places, unroll, cutting, loop_knobs, jam, width, lookahead > 0 ? 1 : 0,
              skip,   in_place, shuffle};
    return {.layout = layout,
            .fusion = fusion,
            .places = places,
            .unroll = unroll,
            .cutting = {.cut = cutting.cut},
            .skip = skip,
            .stages = stages,
            .time_block = time_block,
            .stream = stream,
            .prefetch = prefetch,
            .block = block,
            .resident = resident};
  }

  bool operator==(const Plan&) const = default;
};

constexpr std::int64_t kMostTimeBlock = 64;
constexpr std::int64_t kMostHalo = 4096;
constexpr std::int64_t kMostUnroll = 8;
constexpr std::int64_t kMostBlockThreads = 1024;
constexpr std::int64_t kShortestCut = 8;
constexpr std::int64_t kLeastWidth = 16;
constexpr std::int64_t kMostWidth = 1 << 16;
constexpr std::string_view kPlacePrefix = "place.";

/// Knobs as people write them: `layout` to `soa`, `tile` to `0x16x0`.
using Knobs = std::map<std::string, std::string>;

/// Throws InputError for an unknown knob or a bad value.
[[nodiscard]] Plan with_knobs(Plan plan, const Knobs& knobs);

/// Every knob of the plan, but on one rank none of those for several, and none of the other back end's. A
/// tile is written for `axes` axes.
[[nodiscard]] Knobs knobs_of(const Plan& plan, int axes);

/// `layout=soa tile=0x16x0 time_block=4`: those two, and the knobs that differ from their defaults.
[[nodiscard]] std::string to_text(const Plan& plan, int axes);

/// Of the knob `strip.2.flux`, it is `2.flux`.
[[nodiscard]] inline std::string loop_of_knob(const std::string& knob) {
  return knob.substr(knob.find('.') + 1);
}

[[nodiscard]] std::string to_text(const Extents& extents, int axes);

}  // namespace paraiso::vvm
