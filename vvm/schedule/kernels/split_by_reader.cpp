#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

using WindowValue = std::pair<int, int>;  // a row loop, and one of its values

/// The maker's outputs, by the one loop that could take them in, or -1.
std::map<int, std::vector<Output>> outputs_by_reader(const std::vector<RowLoop>& row_loops, int index) {
  const RowLoop& maker = row_loops[index];
  if (!is_straight(maker.body) || index + 1 == std::ssize(row_loops)) return {{-1, maker.outputs}};
  boost::disjoint_sets_with_storage<> works(maker.body.size());
  for (std::size_t position = 0; position < maker.body.size(); ++position) {
    for (const std::size_t input : inputs_of(maker.body[position])) {
      if (!inputs_of(maker.body[input]).empty()) works.union_set(position, input);
    }
  }
  const auto work_for = [&](int row) {
    return works.find_set<std::size_t>(maker.outputs[row].value.instruction);
  };
  std::map<std::size_t, int> readers;
  for (int reader = index + 1; reader < std::ssize(row_loops); ++reader) {
    for (const Instruction& load : row_loops[reader].body) {
      if (load.from.storage != Storage::Window || load.from.index != index) continue;
      int& only = readers.try_emplace(work_for(load.from.row), reader).first->second;
      if (only != reader || reader + 1 == std::ssize(row_loops) || !may_jam(maker, row_loops[reader], load))
        only = -1;
    }
  }
  std::map<int, std::vector<Output>> outputs;
  for (const Output& output : maker.outputs) outputs[readers[work_for(output.to.row)]].push_back(output);
  return outputs;
}

}  // namespace

void split_by_reader(std::vector<RowLoop>& row_loops) {
  std::vector<RowLoop> parts;
  std::map<WindowValue, Location> moved;
  for (int index = 0; index < std::ssize(row_loops); ++index) {
    const auto outputs = outputs_by_reader(row_loops, index);
    for (const auto& own : outputs) {
      RowLoop& part = parts.emplace_back(row_loops[index]);
      part.outputs = own.second;
      if (outputs.size() > 1) prune(part);
      for (Instruction& load : part.body) {
        if (load.from.storage == Storage::Window) load.from = moved.at({load.from.index, load.from.row});
      }
      for (int row = 0; Output & output : part.outputs) {
        if (output.to.storage != Storage::Window) continue;
        const WindowValue old = {index, output.to.row};
        output.to = moved[old] = {Storage::Window, static_cast<int>(parts.size()) - 1, row++};
      }
    }
  }
  row_loops = std::move(parts);
}

}  // namespace paraiso::vvm
