#include "backends/common/ports.hpp"

#include <algorithm>

namespace paraiso::backends {

KernelPorts::KernelPorts(const vvm::Kernel& kernel) {
  for (const vvm::RowLoop& row_loop : kernel.row_loops) {
    for (const vvm::Instruction& load : row_loop.body) {
      if (load.from.storage != vvm::Storage::Array) continue;
      const ArrayRead here{load.from.index, row_loop.box.shifted(load.offset), {load.offset, load.offset}};
      const int port = reading(here.array);
      if (port == std::ssize(reads)) reads.push_back(here);
      reads[port] = {here.array, reads[port].footprint.joined(here.footprint),
                     reads[port].offsets.joined(here.offsets)};
    }
  }
  for (const vvm::Output& output : kernel.row_loops.back().outputs) {
    if (output.to.storage == vvm::Storage::Array) writes.push_back(output.to.index);
  }
}

int KernelPorts::reading(vvm::ArrayId array) const {
  const auto found =
      std::find_if(reads.begin(), reads.end(), [&](const ArrayRead& each) { return each.array == array; });
  return static_cast<int>(found - reads.begin());
}

int KernelPorts::writing(vvm::ArrayId array) const {
  return static_cast<int>(std::ssize(reads) +
                          (std::find(writes.begin(), writes.end(), array) - writes.begin()));
}

std::vector<runtime::Reach> reaches_of(const vvm::Kernel& kernel) {
  const KernelPorts ports(kernel);
  std::vector<runtime::Reach> reaches(ports.reads.size());
  std::vector<std::set<vvm::Offset>> used_at(
      kernel.row_loops.size());  // by row loop, from the cell of a result
  used_at.back() = {vvm::Offset{}};
  for (auto row_loop = std::ssize(kernel.row_loops) - 1; row_loop >= 0; --row_loop) {
    for (const vvm::Instruction& load : kernel.row_loops[row_loop].body) {
      if (load.from.storage == vvm::Storage::None) continue;
      for (const vvm::Offset& at : used_at[row_loop]) {
        const vvm::Offset offset = at + load.offset;
        if (load.from.storage == vvm::Storage::Window) used_at[load.from.index].insert(offset);
        if (load.from.storage == vvm::Storage::Array)
          reaches[ports.reading(load.from.index)].add(margins_of({offset, offset}));
      }
    }
  }
  return reaches;
}

std::vector<vvm::ArrayId> arrays_of(const vvm::Fill& fill) {
  std::vector<vvm::ArrayId> arrays = {fill.array};
  for (const vvm::Body& body : fill.rule_bodies) {
    for (const vvm::Instruction& read : body) {
      const bool is_new = std::find(arrays.begin(), arrays.end(), read.from.index) == arrays.end();
      if (read.from.storage == vvm::Storage::Array && is_new) arrays.push_back(read.from.index);
    }
  }
  return arrays;
}

}  // namespace paraiso::backends
