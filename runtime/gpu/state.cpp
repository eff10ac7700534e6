#include "runtime/gpu/state.hpp"

#include <cstring>
#include <utility>

#include "runtime/math/arithmetic.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::device {
namespace {

constexpr Index kEntriesAtOnce = Index{1} << 20;

Index most_totals_bytes(const Description& description) {
  Index most = 0;
  for (const RoutineInfo& outer : description.routines) {
    for_each_routine(outer, [&](const RoutineInfo& routine, int /*depth*/) {
      for (const Task& task : routine.tasks) {
        if (task.kernel != nullptr && task.kernel->reduces) most = std::max(most, task.kernel->totals->bytes);
      }
    });
  }
  return most;
}

Index failed_cells_bytes() { return Index{kModule.sites} * kFailureSteps * Index{sizeof(Word)}; }

}  // namespace

State::State(const Decomposition& grid, const Storage& storage, cudaStream_t stream)
    : grid_(grid), description_(grid.description()), stream_(stream), tables_(description_.tables.size()) {
  lay_out(storage);
  Solver& solver = host();
  const Index totals_bytes = most_totals_bytes(description_);
  totals_ = device_memory(totals_bytes);
  check(cudaMemsetAsync(solver.totals = totals_.get(), 0, totals_bytes, stream_));
  uniforms_ = device_memory(grid.uniform_slots() * grid.uniform_stride());
  failed_cells_ = device_memory(failed_cells_bytes());
  solver.failed_cells = reinterpret_cast<Word*>(failed_cells_.get());
  check(cudaMemsetAsync(failed_cells_.get(), -1, failed_cells_bytes(), stream_));
  tabulate_coordinates();
  reserve_slices();
}

/// The solver and its small arrays lie in one block, so that one copy moves them.
void State::lay_out(const Storage& storage) {
  const auto take = [&](Index count, Index size) { return std::exchange(bytes_, bytes_ + count * size); };
  take(1, sizeof(Solver));
  const Index scalars = take(grid_.scalar_count(), sizeof(paraiso_scalar));
  const Index tables = take(description_.tables.size(), sizeof(Table));
  const Index arrays = take(kModule.looks_up_arrays ? description_.arrays.size() : 0, sizeof(char*));
  const Index slices = take(kModule.slices, sizeof(Slice));
  host_ = pinned_memory(bytes_);
  device_ = device_memory(bytes_);
  std::memset(host_.get(), 0, bytes_);
  Solver& solver = host();
  start_state(solver, grid_, reinterpret_cast<paraiso_scalar*>(device_.get() + scalars));
  solver.tables = reinterpret_cast<Table*>(device_.get() + tables);
  solver.whole_arrays = reinterpret_cast<char**>(device_.get() + arrays);
  solver.slices = reinterpret_cast<Slice*>(device_.get() + slices);
  solver.slice_count = kModule.slices;
  for (int axis = 0; axis < 3; ++axis) {
    solver.placings[axis] = storage.placing(axis);
    for (const Pool pool : {Pool::Real, Pool::Int})
      solver.strides[static_cast<int>(pool)][axis] = storage.strides(pool)[axis];
  }
}

template <class T, class Value>
DeviceMemory State::tabulated(Index count, const Value& value) {
  DeviceMemory memory = device_memory(count * Index{sizeof(T)});
  for (Index first = 0; first < count; first += kEntriesAtOnce) {
    const Index length = std::min(count - first, kEntriesAtOnce);
    T* entries = reinterpret_cast<T*>(staging(length * Index{sizeof(T)}).first);
    for (Index each = 0; each < length; ++each) entries[each] = math::convert<T>(value(first + each));
    upload(memory.get() + first * sizeof(T), entries, length * Index{sizeof(T)});
  }
  return memory;
}

void State::tabulate_coordinates() {
  Solver& solver = host();
  for (int axis = 0; axis < description_.axes; ++axis) {
    const Placing& placing = solver.placings[axis];
    const Index end = (placing.period + solver.cells[axis]) / 2;
    for (const bool at_faces : {false, true}) {
      const auto position = [&](Index place) {
        const Index entry = placing.first + place - (placing.first + place < end ? 0 : placing.period);
        return math::coordinate(solver.low[axis], solver.high[axis], solver.cells[axis], entry, at_faces);
      };
      with_entry_type(description_, Pool::Real,
                      [&]<class T>(T) { constants_.push_back(tabulated<T>(placing.count, position)); });
      solver.coordinates[axis][at_faces ? 1 : 0] = reinterpret_cast<std::uintptr_t>(constants_.back().get());
    }
  }
}

/// Each has room for the grid less its shortest axis.
void State::reserve_slices() {
  std::vector<Index> lengths(host().cells, host().cells + description_.axes);
  lengths.erase(std::min_element(lengths.begin(), lengths.end()));
  Index bytes = sizeof(double);
  for (const Index length : lengths) bytes *= length + 1;
  for (int slice = 0; slice < kModule.slices; ++slice)
    on_host(host().slices)[slice].transfer.to = constants_.emplace_back(device_memory(bytes)).get();
}

void State::set_table(int number, Table table, const double* values) {
  const Pool pool = description_.tables[number].pool;
  const auto value = [&](Index position) { return values[position]; };
  std::array<DeviceMemory, 2> copies;
  with_entry_type(description_, pool, [&]<class T>(T) { copies[0] = tabulated<T>(table.count(), value); });
  if (pool == Pool::Real && description_.real_bytes != sizeof(double))
    copies[1] = tabulated<double>(table.count(), value);
  table.narrow = copies[0].get();
  table.wide = reinterpret_cast<const double*>(copies[copies[1] ? 1 : 0].get());
  on_host(host().tables)[number] = table;
  tables_[number] = std::move(copies);
}

void State::push() {
  check(cudaMemcpyAsync(device_.get(), host_.get(), bytes_, cudaMemcpyHostToDevice, stream_));
}

void State::pull() {
  download(host_.get(), device_.get(), bytes_);
  if (host().first_failure != runtime::kNoFailure) read_failure();
}

void State::download(void* to, const void* from, Index bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_));
  check(cudaStreamSynchronize(stream_));
}

void State::upload(void* to, const void* from, Index bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_));
  check(cudaStreamSynchronize(stream_));
}

std::pair<char*, char*> State::staging(Index bytes) {
  if (bytes > staged_bytes_) {
    staged_on_host_ = pinned_memory(bytes);
    staged_on_device_ = device_memory(bytes);
    staged_bytes_ = bytes;
  }
  return {staged_on_host_.get(), staged_on_device_.get()};
}

void State::combine_totals(const runtime::TotalsInfo& totals, const paraiso_network& network) {
  char* own = staging(totals.bytes).first;
  download(own, totals_.get(), totals.bytes);
  network.combine(network.context, own, totals.bytes, totals.merge);
  upload(totals_.get(), own, totals.bytes);
}

void State::set_failure(const runtime::RankedFailure& failure) {
  if (failure.rank == runtime::kNoFailure && host().first_failure != runtime::kNoFailure)
    check(cudaMemsetAsync(failed_cells_.get(), -1, failed_cells_bytes(), stream_));
  host().first_failure = failure.rank;
  failure_ = failure;
}

void State::read_failure() {
  const Solver& solver = host();
  runtime::RankedFailure found{solver.first_failure};
  paraiso_failure& failure = found.failure;
  failure.step_count = found.rank >> runtime::kSiteBits;
  failure.site = static_cast<int>(found.rank - runtime::failure_rank(failure.step_count, 0));
  auto* cell = reinterpret_cast<Word*>(staging(sizeof(Word)).first);
  download(cell, solver.failed_cells + failure.site * kFailureSteps + failure.step_count % kFailureSteps,
           sizeof(Word));
  if (*cell == ~Word{0}) return;  // the host or another rank met it
  failure.has_cell = *cell == 0 ? 0 : 1;
  auto place = static_cast<Index>(*cell - 1);
  for (int axis = 0; axis < 3 && failure.has_cell != 0; ++axis) {
    failure.cell[axis] = place % (solver.cells[axis] + 2 * kFailureMargin) - kFailureMargin;
    place /= solver.cells[axis] + 2 * kFailureMargin;
  }
  if (found.precedes(failure_)) failure_ = found;
}

}  // namespace paraiso::device
