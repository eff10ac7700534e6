#include "vvm/schedule/vector_loops/cuts.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/kernels/min_cut.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

/// The rows of an array that make its stencil worth a piece, and the rows that a piece may follow at once.
constexpr std::size_t kFewestStreams = 4;
constexpr std::size_t kMostStreams = 16;

/// The end of a loop that has so many instructions, and so many for each cycle of its chain, never waits.
constexpr int kWideEnd = 40;
constexpr int kWideEndPerCycle = 3;
/// In cycles: the longest chain that it hides.
constexpr int kWideEndChain = 22;

/// Far more than anything that only breaks ties.
constexpr int kCarryCost = 100;

using StreamSource = std::tuple<Storage, int, int>;

StreamSource source_of(const Instruction& load) {
  return {load.from.storage, load.from.index, load.from.row};
}

/// A piece for each array or window value that is read on many rows, in the order of their first loads.
std::map<StreamSource, int> stencil_pieces(const Body& body) {
  std::map<StreamSource, std::set<std::pair<int, int>>> streams;
  std::vector<StreamSource> order;
  for (const Instruction& load : body) {
    if (load.from.storage == Storage::None || load.from.storage == Storage::Profile || load.is_rare) continue;
    auto& rows = streams[source_of(load)];
    if (rows.emplace(load.offset[1], load.offset[2]).second && rows.size() == kFewestStreams)
      order.push_back(source_of(load));
  }
  std::map<StreamSource, int> pieces;
  int piece = -1;
  for (std::size_t room = 0; const StreamSource& source : order) {
    const std::size_t rows = streams[source].size();
    if (rows > room) std::tie(piece, room) = std::pair(piece + 1, std::max(kMostStreams, rows));
    room -= rows;
    pieces[source] = piece;
  }
  return pieces;
}

/// The pieces that an instruction may be in.
struct PieceRange {
  int first = 0;
  int last = 0;
};

/// None comes before the piece of a stencil that it reads, or after it if it reads nothing else.
std::vector<PieceRange> stencil_ranges(const Body& body) {
  const std::map<StreamSource, int> pieces = stencil_pieces(body);
  int count = 0;
  for (const auto& [source, piece] : pieces) count = std::max(count, piece + 1);
  std::vector<PieceRange> ranges;
  for (const Instruction& instruction : body) {
    PieceRange range = {0, count};
    if (const auto own = pieces.find(source_of(instruction)); own != pieces.end() && !instruction.is_rare)
      range = {instruction.offset == Offset{} ? 0 : own->second, own->second};
    const std::vector<int> inputs = inputs_of(instruction);
    if (!inputs.empty()) range = ranges[inputs[0]];
    for (const int input : inputs)
      range = {std::max(range.first, ranges[input].first),
               range.last == ranges[input].last ? range.last : count};
    ranges.push_back(range);
  }
  return ranges;
}

/// What each instruction needs that cannot be repeated, directly or through what can.
std::vector<std::vector<int>> carried_inputs(const Body& body, const std::vector<bool>& repeatable) {
  std::vector<std::vector<int>> all;
  for (const Instruction& instruction : body) {
    std::set<int> own;
    for (const int input : inputs_of(instruction)) {
      if (repeatable[input]) {
        own.insert(all[input].begin(), all[input].end());
      } else {
        own.insert(input);
      }
    }
    all.emplace_back(own.begin(), own.end());
  }
  return all;
}

/// Makes one cut after another, each where the fewest values cross. `lateness` is what it costs to leave an
/// instruction that could come before a cut until after it.
PieceNumbers cut_within(const Graph& graph, const Body& body, const std::vector<PieceRange>& ranges,
                        const std::function<int(const Instruction&)>& lateness) {
  const std::vector<bool> repeatable = find_repeatable(graph, body);
  const std::vector<std::vector<int>> inputs = carried_inputs(body, repeatable);
  int last = 0;
  for (const PieceRange& range : ranges) last = std::max(last, range.last);
  PieceNumbers numbers(body.size());
  for (int cut = 1; cut <= last; ++cut) {
    std::vector<CutValue> values(body.size());
    for (std::size_t position = 0; position < body.size(); ++position) {
      if (repeatable[position]) continue;
      const bool is_early = numbers[position] < cut - 1 || ranges[position].last < cut;
      values[position] = {.inputs = inputs[position],
                          .before = ranges[position].first >= cut ? kForbidden : 0,
                          .after = is_early ? kForbidden : lateness(body[position]),
                          .crossing = kCarryCost};
    }
    const std::vector<CutSide> sides = cheapest_cut(values);
    for (std::size_t position = 0; position < body.size(); ++position) {
      if (sides[position] == CutSide::After) numbers[position] = cut;
    }
  }
  return numbers;
}

/// The cycle from which a chain fans out into many results, or its length if it does not. They would keep the
/// core from looking ahead to the next turn's chain, so they get a piece of their own.
int wide_end(const Body& body, const std::vector<int>& earliest, int length) {
  for (int start = std::max(length - kWideEndChain, 1); start < length; ++start) {
    int count = 0;
    for (std::size_t position = 0; position < body.size(); ++position)
      count += earliest[position] >= start && !body[position].is_rare ? 1 : 0;
    if (count >= std::max(kWideEnd, kWideEndPerCycle * (length - start))) return start;
  }
  return length;
}

}  // namespace

std::vector<bool> find_repeatable(const Graph& graph, const Body& body) {
  std::vector<bool> repeatable;
  for (const Instruction& instruction : body) {
    const int cost = info(graph[instruction.node].op).cost;
    const std::vector<int> inputs = inputs_of(instruction);
    repeatable.push_back(instruction.is_rare || std::ranges::all_of(inputs, [&](int input) {
                           const bool is_plain_load =
                               inputs_of(body[input]).empty() && body[input].from.storage != Storage::Carried;
                           return cost == 0 ? repeatable[input]
                                            : cost == 1 && is_plain_load && inputs.size() <= 2;
                         }));
  }
  return repeatable;
}

PieceNumbers cut_by_streams(const Graph& graph, const RowLoop& loop) {
  return cut_within(graph, loop.body, stencil_ranges(loop.body), [](const Instruction&) { return 1; });
}

PieceNumbers cut_by_length(const Graph& graph, const RowLoop& loop, int most) {
  const Body& body = loop.body;
  const std::vector<bool> repeatable = find_repeatable(graph, body);
  const std::vector<std::vector<int>> inputs = carried_inputs(body, repeatable);
  std::vector<int> common;  // the positions that count
  std::vector<int> last_reader(body.size());
  for (int position = 0; position < std::ssize(body); ++position) {
    if (body[position].is_rare) continue;
    last_reader[position] = static_cast<int>(common.size());
    for (const int input : inputs[position]) last_reader[input] = last_reader[position];
    common.push_back(position);
  }
  const int size = static_cast<int>(common.size());
  std::vector<int> crossing(size + 1);
  for (int place = 0; place < size; ++place) {
    if (repeatable[common[place]]) continue;
    ++crossing[place + 1];
    --crossing[last_reader[common[place]] + 1];
  }
  std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
  PieceNumbers numbers;
  int piece = 0;
  for (int begin = 0; size - begin > most;) {
    int best = std::min(begin + most, size - most / 2);
    for (int end = best; end >= begin + most / 2; --end) best = crossing[end] < crossing[best] ? end : best;
    numbers.resize(common[best], piece++);
    begin = best;
  }
  numbers.resize(body.size(), piece);
  return numbers;
}

PieceNumbers cut_by_latency(const Graph& graph, const RowLoop& loop, int cycles) {
  const Body& body = loop.body;
  const std::vector<int> earliest = earliest_starts(graph, body);
  const int length = chain_of(graph, body);
  const int narrow = wide_end(body, earliest, length);
  const int count = (narrow + cycles / 2) / cycles;
  if (count < (narrow < length ? 1 : 2)) return PieceNumbers(body.size());
  std::vector<int> latest(body.size(), length);
  std::vector<PieceRange> ranges(body.size());
  const auto piece_at = [&](int cycle) {
    return std::min(cycle * count / narrow, narrow < length ? count : count - 1);
  };
  for (auto position = std::ssize(body) - 1; position >= 0; --position) {
    latest[position] -= latency_of(graph, body[position]);
    for (const int input : inputs_of(body[position]))
      latest[input] = std::min(latest[input], latest[position]);
    ranges[position] = {piece_at(earliest[position]), piece_at(latest[position])};
    if (narrow < length && length - latest[position] <= kWideEndChain) ranges[position].last = count;
  }
  // Nothing waits for a division that ends a piece.
  return cut_within(graph, body, ranges, [&](const Instruction& each) {
    return latency_of(graph, each) >= kDivisionLatency ? 1 : 0;
  });
}

}  // namespace paraiso::vvm
