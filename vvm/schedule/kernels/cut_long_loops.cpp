#include <algorithm>
#include <numeric>
#include <utility>

#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

/// A load is simply made again in a later loop, and so is a coordinate.
bool is_computed(const Instruction& instruction) {
  return std::any_of(instruction.operands.begin(), instruction.operands.end(),
                     [](const Operand& each) { return each.instruction >= 0; });
}

/// For each instruction, the last that reads it. Outputs read after all of them.
std::vector<int> last_readers(const RowLoop& row_loop) {
  const int size = static_cast<int>(row_loop.body.size());
  std::vector<int> last(size);
  for (int position = 0; position < size; ++position) {
    for (const Operand& operand : row_loop.body[position].operands) {
      if (operand.instruction >= 0) last[operand.instruction] = position;
    }
  }
  for (const Output& output : row_loop.outputs) {
    if (output.value.instruction >= 0) last[output.value.instruction] = size;
  }
  return last;
}

/// Where each piece ends: where fewest values cross, of the places from half to all of `most`.
std::vector<int> choose_ends(const Body& body, const std::vector<int>& last_reader, int most) {
  const int size = static_cast<int>(body.size());
  std::vector<int> crossing(size + 2);
  for (int position = 0; position < size; ++position) {
    if (!is_computed(body[position])) continue;
    ++crossing[position + 1];
    --crossing[last_reader[position] + 1];
  }
  std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
  std::vector<int> ends;
  for (int begin = 0; size - begin > most; begin = ends.back()) {
    int best = begin + most;
    for (int end = best; end >= begin + most / 2; --end) best = crossing[end] < crossing[best] ? end : best;
    ends.push_back(best);
  }
  ends.push_back(size);
  return ends;
}

/// Appends the pieces of a row loop. Its outputs, and so its own window, go to the last.
void append_pieces(const RowLoop& whole, int most, std::vector<RowLoop>& row_loops) {
  const std::vector<int> last_reader = last_readers(whole);
  std::map<int, Location> kept;  // by position in the whole
  int begin = 0;
  for (const int end : choose_ends(whole.body, last_reader, most)) {
    RowLoop piece{.name = whole.name, .box = whole.box};
    std::map<int, int> positions;
    const auto fetch = [&](Operand operand) {
      if (operand.instruction < 0) return operand;
      const auto [entry, added] =
          positions.try_emplace(operand.instruction, static_cast<int>(piece.body.size()));
      const Instruction& source = whole.body[operand.instruction];
      if (added)
        piece.body.push_back(is_computed(source) ? Instruction{source.node, kept.at(operand.instruction)}
                                                 : source);
      return Operand{entry->second};
    };
    const int own = static_cast<int>(row_loops.size());
    const bool is_last = end == std::ssize(whole.body);
    for (int position = begin; position < end; ++position) {
      Instruction instruction = whole.body[position];
      if (!is_computed(instruction)) continue;
      for (Operand& operand : instruction.operands) operand = fetch(operand);
      positions[position] = static_cast<int>(piece.body.size());
      piece.body.push_back(instruction);
      if (is_last || last_reader[position] < end) continue;
      kept[position] = {Storage::Window, own, piece.window_values++};
      piece.outputs.push_back({{positions[position]}, kept[position]});
    }
    for (Output output : is_last ? whole.outputs : std::vector<Output>{}) {
      output.value = fetch(output.value);
      if (output.to.storage == Storage::Window) output.to.index = own;
      piece.outputs.push_back(output);
      piece.window_values = whole.window_values;
    }
    if (!piece.outputs.empty()) row_loops.push_back(std::move(piece));
    begin = end;
  }
}

}  // namespace

void cut_long_loops(Kernel& kernel, int most) {
  std::vector<int> renumbered;
  for (RowLoop& row_loop : std::exchange(kernel.row_loops, {})) {
    for (Instruction& load : row_loop.body) {
      if (load.from.storage == Storage::Window) load.from.index = renumbered[load.from.index];
    }
    if (has_loop(row_loop.body) || has_branch(row_loop.body)) {
      for (Output& output : row_loop.outputs) {
        if (output.to.storage == Storage::Window) output.to.index = static_cast<int>(kernel.row_loops.size());
      }
      kernel.row_loops.push_back(std::move(row_loop));
    } else {
      append_pieces(row_loop, most, kernel.row_loops);
    }
    renumbered.push_back(static_cast<int>(kernel.row_loops.size()) - 1);
  }
}

}  // namespace paraiso::vvm
