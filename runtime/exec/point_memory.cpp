#include "runtime/exec/point_memory.hpp"

#include <bit>

#include "runtime/math/arithmetic.hpp"

namespace paraiso::runtime {

PointMemory::PointMemory(const Decomposition& grid, Engine& engine)
    : description_(grid.description()),
      engine_(engine),
      slots_(std::bit_ceil(static_cast<unsigned>(grid.settings().time_block))),
      arrays_(description_.point_arrays.size()),
      blocks_(arrays_.size()),
      lists_(description_.sparse_count) {
  if (arrays_.empty()) return;
  engine.state().point_arrays = filled(array_table_, arrays_);
  engine.state().sparse_rows = filled(rows_table_, std::vector<SparseRows>(lists_.size()));
}

bool PointMemory::grow(Block& block, Index bytes) {
  if (block.memory && bytes <= block.bytes) return false;
  // Points come and go between ranks, so one that has grown gets some room.
  block.bytes = round_up(bytes + 1 + (block.memory ? bytes / 8 : 0), kCacheLine * kTraceSlots);
  if (char first = 0; block.memory) engine_.download(&first, block.memory.get(), 1);  // waits for its readers
  block.memory.reset();
  block.memory = engine_.allocate(block.bytes);
  return true;
}

template <class T>
const T* PointMemory::filled(Block& block, const std::vector<T>& values) {
  const Index bytes = std::ssize(values) * Index{sizeof(T)};
  grow(block, bytes);
  engine_.upload(block.memory.get(), values.data(), bytes);
  return reinterpret_cast<const T*>(block.memory.get());
}

void PointMemory::reserve(int array, Index entries) {
  const PointArrayInfo& info = description_.point_arrays[array];
  const Index slots = !info.has_slots ? 1 : info.kind == PointArrayInfo::Kind::Trace ? kTraceSlots : slots_;
  Block& block = blocks_[array];
  if (!grow(block, slots * entries * description_.entry_bytes(info.pool))) return;
  arrays_[array] = {block.memory.get(), slots - 1, block.bytes / slots};
  engine_.upload(array_table_.memory.get() + array * sizeof(PointArray), &arrays_[array], sizeof(PointArray));
}

char* PointMemory::slot_of(int array, Index step) const {
  return arrays_[array].origin + (step & arrays_[array].slot_mask) * arrays_[array].slot_bytes;
}

Column PointMemory::read(int array, Index entries, Index step) const {
  Column values;
  with_entry_type(description_, description_.point_arrays[array].pool, [&]<class T>(T) {
    std::vector<T> own(entries);
    engine_.download(own.data(), slot_of(array, step), entries * Index{sizeof(T)});
    if constexpr (std::is_same_v<T, double>) {
      values = std::move(own);
    } else {
      values.assign(own.begin(), own.end());
    }
  });
  return values;
}

void PointMemory::write(int array, const Column& values, Index step) {
  reserve(array, std::ssize(values));
  with_entry_type(description_, description_.point_arrays[array].pool, [&]<class T>(T) {
    std::vector<T> own(values.size());
    std::ranges::transform(values, own.begin(), math::convert<T, double>);
    engine_.upload(slot_of(array, step), own.data(), std::ssize(own) * Index{sizeof(T)});
  });
}

void PointMemory::set_rows(int sparse, const SparseLists& lists) {
  std::array<Block, 5>& blocks = lists_[sparse];
  const SparseRows rows{filled(blocks[0], lists.starts),
                        filled(blocks[1], lists.columns),
                        {lists.rows[0].begin, lists.rows[1].begin},
                        {lists.rows[0].size(), lists.rows[1].size()},
                        filled(blocks[2], lists.terms),
                        filled(blocks[3], lists.sources),
                        filled(blocks[4], lists.weights)};
  engine_.upload(rows_table_.memory.get() + sparse * sizeof(SparseRows), &rows, sizeof rows);
}

}  // namespace paraiso::runtime
