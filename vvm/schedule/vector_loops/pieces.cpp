#include <algorithm>
#include <functional>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/steps.hpp"
#include "vvm/schedule/vector_loops/cuts.hpp"

namespace paraiso::vvm {
namespace {

/// In vectors. They are on a thread's stack.
constexpr int kMostCarried = 4000;

class PieceCutter {
 public:
  PieceCutter(const Graph& graph, const RowLoop& whole) : graph_(graph), pieces_{whole} {}

  /// Cuts each piece further.
  void refine(const std::function<PieceNumbers(const RowLoop&)>& numbers_for) {
    for (const RowLoop& piece : std::exchange(pieces_, {})) append_parts(piece, numbers_for(piece));
  }

  /// Until now, each carried value has had a slot of its own.
  void finish(VectorLoop& loop, int strip) {
    if (pieces_.size() < 2) return;
    last_readers_.resize(values_);
    for (int number = 0; number < std::ssize(pieces_); ++number)
      for_each_carried(pieces_[number], [&](int& value, bool) { last_readers_[value] = number; });
    loop.slots = strip == 0 ? hand_on() : share_slots();
    loop.strip = std::min(strip, std::max(kMostCarried / std::max(loop.slots, 1), 1));
    loop.pieces = std::move(pieces_);
  }

 private:
  static void for_each_carried(RowLoop& piece, const std::function<void(int& slot, bool is_made)>& visit) {
    for (Instruction& load : piece.body) {
      if (load.from.storage == Storage::Carried) visit(load.from.index, false);
    }
    for (Output& output : piece.outputs) {
      if (output.to.storage == Storage::Carried) visit(output.to.index, true);
    }
  }

  void append_parts(const RowLoop& whole, const PieceNumbers& numbers) {
    const std::vector<bool> repeatable = find_repeatable(graph_, whole.body);
    const int last = numbers.empty() ? 0 : *std::ranges::max_element(numbers);
    RowLoop empty = whole;
    empty.body.clear();
    empty.outputs.clear();
    std::vector<RowLoop> parts(last + 1, empty);
    std::vector<std::map<int, int>> positions(parts.size());
    std::map<int, Location> carried;
    const std::function<Operand(int, Operand)> value_in = [&](int part, Operand operand) {
      const int position = operand.instruction;
      if (position < 0) return operand;
      if (positions[part].contains(position)) return Operand{positions[part][position]};
      Instruction instruction = whole.body[position];
      if (const int maker = numbers[position]; repeatable[position] || maker == part) {
        for (Operand& each : instruction.operands) each = value_in(part, each);
      } else {
        const auto [slot, is_new] = carried.try_emplace(position, Location{Storage::Carried, values_});
        if (is_new) parts[maker].outputs.push_back({{positions[maker].at(position)}, slot->second});
        values_ += is_new ? 1 : 0;
        instruction = {instruction.node, slot->second};
      }
      parts[part].body.push_back(instruction);
      return Operand{positions[part][position] = static_cast<int>(parts[part].body.size()) - 1};
    };
    for (int position = 0; position < std::ssize(numbers); ++position) {
      if (!repeatable[position] || last == 0) value_in(numbers[position], {position});
    }
    for (Output output : whole.outputs) {
      const int part =
          output.waits || output.value.instruction < 0 ? last : numbers[output.value.instruction];
      output.value = value_in(part, output.value);
      parts[part].outputs.push_back(output);
    }
    std::ranges::copy_if(parts, std::back_inserter(pieces_),
                         [](const RowLoop& part) { return !part.outputs.empty(); });
  }

  /// For strips: a slot is used again after its last reader.
  int share_slots() {
    std::vector<int> busy_until;
    std::vector<int> slots(values_);
    for (int number = 0; number < std::ssize(pieces_); ++number) {
      for_each_carried(pieces_[number], [&](int& value, bool is_made) {
        if (is_made) {
          const auto free = std::ranges::find_if(busy_until, [&](int until) { return until < number; });
          slots[value] = static_cast<int>(free - busy_until.begin());
          (free == busy_until.end() ? busy_until.emplace_back() : *free) = last_readers_[value];
        }
        value = slots[value];
      });
    }
    return static_cast<int>(busy_until.size());
  }

  /// For a pipeline: a slot lasts for one turn, so each piece hands on what later ones need.
  int hand_on() {
    std::map<int, NodeId> alive;
    std::vector<int> slots(values_);
    int count = 0;
    for (int number = 0; number < std::ssize(pieces_); ++number) {
      RowLoop& piece = pieces_[number];
      std::erase_if(alive, [&](const auto& value) { return last_readers_[value.first] <= number; });
      for (const auto& [value, node] : alive) {
        piece.outputs.push_back({{static_cast<int>(piece.body.size())}, {Storage::Carried, value}});
        piece.body.push_back({node, {Storage::Carried, value}});
      }
      for (const Output& output : piece.outputs) {
        if (output.to.storage == Storage::Carried)
          alive[output.to.index] = piece.body[output.value.instruction].node;
      }
      for_each_carried(
          piece, [&](int& value, bool is_made) { value = is_made ? slots[value] = count++ : slots[value]; });
    }
    return count;
  }

  const Graph& graph_;
  std::vector<RowLoop> pieces_;
  int values_ = 0;
  std::vector<int> last_readers_;
};

/// The loop as a straight one, in which rare work is still marked.
RowLoop without_branches(RowLoop loop) {
  InstructionPositions positions;
  std::vector<int> moved;
  const auto move = [&](Operand& operand) {
    if (operand.instruction >= 0) operand.instruction = moved[operand.instruction];
  };
  for (Instruction instruction : std::exchange(loop.body, {})) {
    if (instruction.role == Role::Assign)
      moved[instruction.operands[0].instruction] = moved[instruction.operands[1].instruction];
    moved.push_back(-1);
    if (instruction.role != Role::Plain) continue;
    std::ranges::for_each(instruction.operands, move);
    const auto [known, is_new] =
        positions.try_emplace(identity_of(instruction), static_cast<int>(loop.body.size()));
    moved.back() = known->second;
    if (is_new) loop.body.push_back(instruction);
    if (!instruction.is_rare) loop.body[known->second].is_rare = false;
  }
  for (Output& output : loop.outputs) move(output.value);
  return loop;
}

}  // namespace

bool is_cuttable(const Body& body) {
  return !has_loop(body) && std::ranges::none_of(body, [](const Instruction& each) {
    return each.role == Role::If && !each.is_rare;
  });
}

void cut_into_pieces(const Graph& graph, const Rarity& rarity, const Cutting& cutting, VectorLoop& loop) {
  if (!cutting.cuts() || !is_cuttable(loop.whole.body)) return;
  const bool has_branches = !is_straight(loop.whole.body);
  PieceCutter cutter(graph, has_branches ? without_branches(loop.whole) : loop.whole);
  if (cutting.cut > 0 && std::ssize(loop.whole.body) > cutting.cut) {
    cutter.refine([&](const RowLoop& piece) { return cut_by_streams(graph, piece); });
    cutter.refine(
        [&](const RowLoop& piece) { return cut_by_length(graph, piece, static_cast<int>(cutting.cut)); });
  }
  if (cutting.chain > 0)
    cutter.refine(
        [&](const RowLoop& piece) { return cut_by_latency(graph, piece, static_cast<int>(cutting.chain)); });
  cutter.finish(loop, static_cast<int>(cutting.strip));
  if (!has_branches) return;
  for (RowLoop& piece : loop.pieces) {
    for (Instruction& instruction : piece.body) instruction.is_rare = false;
    skip_branches(graph, rarity, piece);
  }
}

}  // namespace paraiso::vvm
