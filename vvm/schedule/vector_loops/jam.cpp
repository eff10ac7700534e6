#include <algorithm>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

constexpr std::size_t kLongestJam = 800;

bool is_same_row(const Instruction& load) { return load.offset[1] == 0 && load.offset[2] == 0; }

RowLoop jammed(const Kernel& kernel, const std::vector<int>& members) {
  RowLoop whole = kernel.row_loops[members.back()];
  whole.body.clear();
  whole.outputs.clear();
  InstructionPositions positions;
  std::set<std::pair<int, int>> read_later;
  for (const int member : members) {
    std::vector<int> moved;
    for (Instruction instruction : kernel.row_loops[member].body) {
      const auto [known, is_new] =
          positions.try_emplace(identity_of(instruction), static_cast<int>(whole.body.size()));
      moved.push_back(known->second);
      if (!is_new) continue;
      for (Operand& operand : instruction.operands) {
        if (operand.instruction >= 0) operand.instruction = moved[operand.instruction];
      }
      if (instruction.from.storage == Storage::Window)
        read_later.emplace(instruction.from.index, instruction.from.row);
      whole.body.push_back(instruction);
    }
    for (Output output : kernel.row_loops[member].outputs) {
      output.value.instruction = moved[output.value.instruction];
      positions[identity_of({whole.body[output.value.instruction].node, output.to})] =
          output.value.instruction;
      whole.outputs.push_back(output);
    }
  }
  std::erase_if(whole.outputs, [&](const Output& each) {
    return each.to.index != members.back() && !read_later.contains({each.to.index, each.to.row});
  });
  return whole;
}

/// The one vector loop that reads the maker's values, if it can take the maker in. Each row loop's is named
/// by its last member, in `lasts`.
std::optional<int> only_reader(const Kernel& kernel, const std::vector<int>& lasts, int maker) {
  std::set<int> readers;
  for (std::size_t reader = maker + 1; reader < lasts.size(); ++reader) {
    for (const Instruction& load : kernel.row_loops[reader].body) {
      if (load.from.storage != Storage::Window || load.from.index != maker) continue;
      if (!may_jam(kernel.row_loops[maker], kernel.row_loops[reader], load)) return std::nullopt;
      readers.insert(lasts[reader]);
    }
  }
  // The last loop has too many streams already.
  if (readers.size() != 1 || readers.contains(lasts.back())) return std::nullopt;
  return *readers.begin();
}

}  // namespace

bool may_jam(const RowLoop& maker, const RowLoop& reader, const Instruction& load) {
  return maker.box.low[0] == reader.box.low[0] && maker.box.high[0] == reader.box.high[0] &&
         (load.offset[0] == 0 || !is_same_row(load)) && is_straight(maker.body) && is_straight(reader.body);
}

std::vector<VectorLoop> vector_loops_of(const Kernel& kernel, bool jams) {
  const int count = static_cast<int>(kernel.row_loops.size());
  std::vector<int> lasts(count);
  std::vector<std::size_t> lengths(count);
  for (int index = count - 1; index >= 0; --index) {
    const std::size_t length = kernel.row_loops[index].body.size();
    const std::optional<int> reader = jams ? only_reader(kernel, lasts, index) : std::nullopt;
    lasts[index] = reader && lengths[*reader] + length <= kLongestJam ? *reader : index;
    lengths[lasts[index]] += length;
  }
  std::vector<VectorLoop> loops;
  for (int last = 0; last < count; ++last) {
    std::vector<int> members;
    for (int index = 0; index <= last; ++index) {
      if (lasts[index] == last) members.push_back(index);
    }
    if (!members.empty())
      loops.push_back({members, members.size() == 1 ? kernel.row_loops[last] : jammed(kernel, members)});
  }
  if (kernel.blocked) loops.push_back({.members = {0}, .whole = *kernel.blocked, .is_blocked = true});
  return loops;
}

}  // namespace paraiso::vvm
