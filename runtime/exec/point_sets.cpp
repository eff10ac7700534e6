#include "runtime/exec/point_sets.hpp"

#include <numeric>
#include <utility>

namespace paraiso::runtime {

PointSets::PointSets(const Decomposition& grid, Engine& engine)
    : grid_(grid),
      memory_(grid, engine),
      sets_(description_.point_sets.size()),
      gathered_(description_.point_arrays.size()) {}

std::vector<int> PointSets::arrays_of(int set, std::initializer_list<PointArrayInfo::Kind> kinds) const {
  std::vector<int> arrays;
  for (int array = 0; array < description_.point_arrays.size(); ++array) {
    const PointArrayInfo& info = description_.point_arrays[array];
    if (info.set == set && std::ranges::count(kinds, info.kind) > 0) arrays.push_back(array);
  }
  return arrays;
}

void PointSets::resize(int set, Index count) {
  if (count == sets_[set].count) return;
  for (const int array : arrays_of(set, {PointArrayInfo::Kind::Field})) gathered_[array].assign(count, 0);
  sets_[set] = {count};
  traces_.clear();
}

void PointSets::set_own_count(int set, Index own) {
  using enum PointArrayInfo::Kind;
  sets_[set].own = own;
  for (const int array : arrays_of(set, {Field, Temporary, Scratch, Trace})) memory_.reserve(array, own);
}

void PointSets::gather() {
  for (int set = 0; set < std::ssize(sets_); ++set) {
    if (sets_[set].is_gathered) continue;
    const Column numbers = memory_.read(set * kArraysOfSet, sets_[set].own);
    for (const int array : arrays_of(set, {PointArrayInfo::Kind::Field})) {
      const Column own = memory_.read(array, sets_[set].own);
      gathered_[array].assign(sets_[set].count, 0);
      for (std::size_t point = 0; point < own.size(); ++point)
        gathered_[array][static_cast<std::size_t>(numbers[point])] = own[point];
      merge_entries(network_, gathered_[array]);
    }
    sets_[set].is_gathered = true;
  }
}

bool PointSets::scatter() {
  const Split& split = grid_.subdomain().split();
  const Index ranks = split.parts[0] * split.parts[1] * split.parts[2];
  bool was_set = false;
  for (int set = 0; set < std::ssize(sets_); ++set) {
    if (sets_[set].is_scattered) continue;
    const Index first = sets_[set].count * grid_.subdomain().rank() / ranks;
    set_own_count(set, sets_[set].count * (grid_.subdomain().rank() + 1) / ranks - first);
    Column numbers(sets_[set].own);
    std::iota(numbers.begin(), numbers.end(), static_cast<double>(first));
    memory_.write(set * kArraysOfSet, numbers);
    for (const int array : arrays_of(set, {PointArrayInfo::Kind::Field}))
      memory_.write(array,
                    {gathered_[array].begin() + first, gathered_[array].begin() + first + sets_[set].own});
    // So that no rubbish moves with a point.
    for (const int array : arrays_of(set, {PointArrayInfo::Kind::Temporary})) memory_.write(array, numbers);
    was_set = sets_[set].is_scattered = true;
  }
  return was_set;
}

void PointSets::note_change() {
  for (Set& set : sets_) set.is_gathered = false;
  for (Column& column : gathered_) column = Column();
}

Column& PointSets::gathered(int array, bool changes) {
  const PointArrayInfo& info = description_.point_arrays[array];
  if (!sets_[info.set].is_gathered || info.kind != PointArrayInfo::Kind::Field)
    throw Refusal{PARAISO_BAD_ARGUMENT, "the points have not been gathered"};
  if (changes) sets_[info.set].is_scattered = false;
  return gathered_[array];
}

std::vector<PointCell> PointSets::cells(int set) const {
  std::vector<PointCell> all(sets_[set].own);
  for (int axis = 0; axis < description_.axes; ++axis) {
    for (auto cell = all.begin();
         const double each : memory_.read(set * kArraysOfSet + 1 + axis, std::ssize(all)))
      (*cell++)[axis] = static_cast<int>(each);
  }
  return all;
}

void PointSets::relocate(int set, bool sorts) {
  std::vector<PointCell> places = cells(set);
  const PointRoutes routes = PointRoutes::to_owners(grid_, places);
  if (routes.is_idle() && !sorts) return;
  const Index before = sets_[set].own;
  std::vector<int> arrays = arrays_of(set, {PointArrayInfo::Kind::Field, PointArrayInfo::Kind::Temporary});
  const std::size_t moved = arrays.size();
  for (int axis = 0; axis < description_.axes && !routes.is_idle(); ++axis)
    arrays.push_back(set * kArraysOfSet + 1 + axis);
  std::vector<Column> columns;
  for (const int array : arrays) columns.push_back(memory_.read(array, before));
  routes.trade(columns);

  places.resize(columns[0].size());
  for (std::size_t axis = 0; moved + axis < columns.size(); ++axis) {
    for (std::size_t point = before; point < places.size(); ++point)
      places[point][axis] = static_cast<int>(columns[moved + axis][point]);
  }
  std::vector<int> kept(places.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (const auto& [rank, points] : routes.sent()) {
    for (const int point : points) kept[point] = -1;
  }
  std::erase(kept, -1);
  if (sorts) {
    for (std::size_t point = 0; point < kept.size(); ++point) places[point] = places[kept[point]];
    std::vector<int> order;
    memory_.set_rows(set, sort_by_cell(std::span(places).first(kept.size()), order));
    for (int& point : order) point = kept[point];
    kept = std::move(order);
  }
  set_own_count(set, std::ssize(kept));
  Column ordered(kept.size());
  for (std::size_t each = 0; each < moved; ++each) {
    std::ranges::transform(kept, ordered.begin(), [&](int point) { return columns[each][point]; });
    memory_.write(arrays[each], ordered);
  }
}

void PointSets::keep_traces(Index first, Index steps, const double* times_by_slot) {
  for (int set = 0; set < std::ssize(sets_); ++set) {
    const std::vector<int> arrays = arrays_of(set, {PointArrayInfo::Kind::Trace});
    const Column numbers = memory_.read(set * kArraysOfSet, arrays.empty() ? 0 : sets_[set].own);
    for (Index step = std::max(first, last_traced_ + 1); step < first + steps && !arrays.empty(); ++step) {
      Column values(arrays.size() * sets_[set].count);
      for (std::size_t each = 0; each < arrays.size(); ++each) {
        const Column own = memory_.read(arrays[each], sets_[set].own, step);
        for (std::size_t point = 0; point < own.size(); ++point)
          values[each * sets_[set].count + static_cast<std::size_t>(numbers[point])] = own[point];
      }
      traces_.push_back({step, times_by_slot[step % kTraceSlots], std::move(values)});
      last_traced_ = step;
    }
  }
}

std::vector<TraceRow> PointSets::take_traces() {
  Column all;
  if (network_ == nullptr) return std::exchange(traces_, {});
  for (const TraceRow& row : traces_) all.insert(all.end(), row.values.begin(), row.values.end());
  merge_entries(network_, all);
  for (auto next = all.begin(); TraceRow & row : traces_) {
    std::copy_n(next, row.values.size(), row.values.begin());
    next += std::ssize(row.values);
  }
  return std::exchange(traces_, {});
}

}  // namespace paraiso::runtime
