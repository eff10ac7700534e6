#include <algorithm>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/kernels/min_cut.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

// In additions. A window is mostly in the second cache.
constexpr int kWindowLoad = 3;
constexpr int kWindowStore = 6;

class Hoister {
 public:
  Hoister(const Graph& graph, const std::vector<int>& rare_copies, std::vector<RowLoop>& row_loops, int maker)
      : graph_(graph),
        rare_copies_(rare_copies),
        row_loops_(row_loops),
        maker_(maker),
        pool_(row_loops[maker].body),
        values_(pool_.size()) {
    for (int position = 0; position < std::ssize(pool_); ++position)
      positions_[identity_of(pool_[position])] = position;
  }

  void run() {
    for (RowLoop& reader : std::span(row_loops_).subspan(maker_ + 1)) {
      std::set<Offset> shifts;
      for (const Instruction& load : reader.body) {
        if (reads_maker(load)) shifts.insert(load.offset);
      }
      for (const Offset& shift : shifts) price(readings_.emplace_back(match(reader, shift)));
    }
    RowLoop& maker = row_loops_[maker_];
    for (const Output& output : maker.outputs) values_[output.value.instruction].after = kForbidden;
    const std::vector<CutSide> sides = cheapest_cut(values_);
    std::vector<int> kept;
    for (int position = 0; position < std::ssize(pool_); ++position) {
      if (sides[position] == CutSide::Crosses && values_[position].crossing > 0) kept.push_back(position);
    }
    const auto is_kept = [&](const Output& each) {
      return std::ranges::count(kept, each.value.instruction) > 0;
    };
    if (kept.size() != maker.outputs.size() || !std::ranges::all_of(maker.outputs, is_kept)) keep(kept);
  }

 private:
  /// How one later loop reads the maker's values at one offset.
  struct Reading {
    RowLoop* reader;
    Offset shift;
    std::vector<int> matches;   ///< For each instruction, that of the pool which gives the same, or -1.
    std::vector<bool> follows;  ///< Whether it is matched, and comes of the maker's values.
  };

  [[nodiscard]] bool reads_maker(const Instruction& load) const {
    return load.from.storage == Storage::Window && load.from.index == maker_;
  }

  /// The maker could compute what needs no load but its own.
  int match_of(Instruction instruction, const Reading& reading, bool may_move) {
    if (reads_maker(instruction))
      return instruction.offset == reading.shift
                 ? row_loops_[maker_].outputs[instruction.from.row].value.instruction
                 : -1;
    if (!may_move) return -1;
    instruction.offset = instruction.offset - reading.shift;
    const std::vector<int> inputs = inputs_of(instruction);
    if (std::ranges::any_of(inputs, [&](int input) { return reading.matches[input] < 0; })) return -1;
    if (const auto found = positions_.find(identity_of(instruction)); found != positions_.end())
      return found->second;
    const Node& node = graph_[instruction.node];
    if (inputs.empty() || node.op == Op::Lookup || rare_copies_[instruction.node] > 0) return -1;
    for (Operand& operand : instruction.operands) {
      if (operand.instruction >= 0) operand.instruction = reading.matches[operand.instruction];
    }
    pool_.push_back(instruction);
    values_.push_back({.before = info(node.op).cost});
    return positions_[identity_of(instruction)] = static_cast<int>(pool_.size()) - 1;
  }

  Reading match(RowLoop& reader, const Offset& shift) {
    Reading reading{&reader, shift};
    const bool may_move = is_straight(reader.body);
    for (const Instruction& instruction : reader.body) {
      reading.matches.push_back(match_of(instruction, reading, may_move));
      reading.follows.push_back(
          reading.matches.back() >= 0 &&
          (reads_maker(instruction) ||
           std::ranges::any_of(inputs_of(instruction), [&](int input) { return reading.follows[input]; })));
    }
    return reading;
  }

  void price(const Reading& reading) {
    const Body& body = reading.reader->body;
    std::vector<int> uses(body.size());
    for (const Instruction& instruction : body) {
      for (const int input : inputs_of(instruction)) ++uses[input];
    }
    const auto need = [&](int position) {
      if (position >= 0 && reading.follows[position])
        values_[reading.matches[position]].is_needed_after = true;
    };
    // An instruction bears its share of the inputs that would move with it.
    std::vector<double> costs(body.size());
    for (std::size_t position = 0; position < body.size(); ++position) {
      const std::vector<int> inputs = inputs_of(body[position]);
      if (reading.matches[position] < 0) {
        std::ranges::for_each(inputs, need);
        continue;
      }
      costs[position] = inputs.empty() ? kWindowLoad : info(graph_[body[position].node].op).cost;
      for (const int input : inputs)
        costs[position] += reading.follows[input] ? 0 : costs[input] / uses[input];
      if (!reading.follows[position]) continue;
      CutValue& value = values_[reading.matches[position]];
      value.after += static_cast<std::int64_t>(costs[position]);
      value.crossing = std::max<std::int64_t>(value.crossing, kWindowStore) + kWindowLoad;
      for (const int input : inputs) {
        if (reading.follows[input]) value.inputs.push_back(reading.matches[input]);
      }
    }
    for (const Output& output : reading.reader->outputs) need(output.value.instruction);
  }

  void keep(const std::vector<int>& kept) {
    RowLoop& maker = row_loops_[maker_];
    maker.body = pool_;
    maker.outputs.clear();
    for (int row = 0; row < std::ssize(kept); ++row)
      maker.outputs.push_back({{kept[row]}, {Storage::Window, maker_, row}});
    for (const Reading& reading : readings_) {
      for (std::size_t position = 0; position < reading.matches.size(); ++position) {
        const auto row = std::ranges::find(kept, reading.matches[position]);
        if (!reading.follows[position] || row == kept.end()) continue;
        Instruction& load = reading.reader->body[position];
        load = {load.node, maker.outputs[row - kept.begin()].to, reading.shift};
      }
    }
    prune(maker);
    for (const Reading& reading : readings_) {
      if (is_straight(reading.reader->body)) prune(*reading.reader);
    }
  }

  const Graph& graph_;
  const std::vector<int>& rare_copies_;
  std::vector<RowLoop>& row_loops_;
  int maker_;
  Body pool_;                     ///< The maker's body, and then all that it could go on to compute.
  std::vector<CutValue> values_;  ///< One for each of those.
  InstructionPositions positions_;
  std::vector<Reading> readings_;
};

}  // namespace

void hoist_into_makers(const Graph& graph, const std::vector<int>& rare_copies,
                       std::vector<RowLoop>& row_loops) {
  for (int maker = static_cast<int>(row_loops.size()) - 2; maker >= 0; --maker) {
    if (is_straight(row_loops[maker].body)) Hoister(graph, rare_copies, row_loops, maker).run();
  }
}

}  // namespace paraiso::vvm
