#include <algorithm>
#include <set>

#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

constexpr int kNever = -1;

/// The arrays that a kernel reads only at the entries that it is about to write.
std::set<ArrayId> read_pointwise(const Kernel& kernel) {
  std::set<ArrayId> pointwise;
  std::set<ArrayId> shifted;
  for (const RowLoop& row_loop : kernel.row_loops) {
    for (const Instruction& load : row_loop.body) {
      if (load.source != kNoArray) shifted.insert(load.source);
      if (load.from.storage != Storage::Array) continue;
      (&row_loop == &kernel.row_loops.back() && load.offset == Offset{} ? pointwise : shifted)
          .insert(load.from.index);
    }
  }
  std::erase_if(pointwise, [&](ArrayId array) { return shifted.contains(array); });
  return pointwise;
}

/// Gives each of a draft's arrays a slot: one of the schedule's arrays.
class Allocator {
 public:
  Allocator(Draft& draft, std::vector<Type>& slots)
      : draft_(draft), slots_(slots), components_(static_cast<int>(draft.final_arrays.size())) {
    last_use_.assign(draft.arrays.size(), kNever);
    for (int index = 0; index < std::ssize(draft.tasks); ++index) {
      for_each_array(draft.tasks[index], [&](ArrayId& array, Access) { last_use_[array] = index; });
    }
    for (int component = 0; component < components_; ++component) {
      last_use_[draft.final_arrays[component]] = static_cast<int>(draft.tasks.size());
      if (draft.keeps_start) last_use_[component] = static_cast<int>(draft.tasks.size());
      destinations_[draft.final_arrays[component]] = component;
      slot_of_[component] = component;
    }
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
      if (slot >= components_ || last_use_[slot] == kNever) free_.insert(slot);
    }
  }

  void allocate(int index) {
    Task& task = draft_.tasks[index];
    std::set<int> overwritable;
    if (const auto* kernel = std::get_if<Kernel>(&task)) {
      for (const ArrayId array : read_pointwise(*kernel)) {
        if (last_use_[array] == index) overwritable.insert(slot_of_.at(array));
      }
    }
    std::vector<ArrayId> made;
    for_each_array(task, [&](ArrayId& array, Access access) {
      if (access == Access::Write && std::find(made.begin(), made.end(), array) == made.end())
        made.push_back(array);
    });
    // A component's new value gets the first pick of its old slot, which keeps interleaved ones together.
    std::erase_if(made, [&](ArrayId array) {
      const auto home = destinations_.find(array);
      if (home == destinations_.end() || overwritable.erase(home->second) + free_.erase(home->second) == 0)
        return false;
      slot_of_[array] = home->second;
      return true;
    });
    for (const ArrayId array : made) slot_of_[array] = take_slot(draft_.arrays[array], overwritable);

    std::set<int> released;
    std::set<int> kept;
    for_each_array(task, [&](ArrayId& array, Access) {
      (last_use_[array] == index ? released : kept).insert(slot_of_.at(array));
      array = slot_of_.at(array);
    });
    std::set_difference(released.begin(), released.end(), kept.begin(), kept.end(),
                        std::inserter(free_, free_.end()));
  }

  [[nodiscard]] std::vector<ArrayId> renaming() {
    std::vector<ArrayId> result;
    result.reserve(slots_.size());
    for (const ArrayId array : draft_.final_arrays) result.push_back(slot_of_.at(array));
    for (int slot = 0; draft_.keeps_start && slot < components_; ++slot) {
      if (std::ranges::count(result, slot) == 0) free_.insert(slot);
    }
    for (int slot = components_; slot < std::ssize(slots_); ++slot)
      result.push_back(take(free_, slots_[slot]).value());
    return result;
  }

 private:
  std::optional<int> take(std::set<int>& from, Type type) const {
    const auto found = std::find_if(from.begin(), from.end(), [&](int slot) { return slots_[slot] == type; });
    return found == from.end() ? std::nullopt : std::optional(from.extract(found).value());
  }

  int take_slot(Type type, std::set<int>& overwritable) {
    if (const auto slot = take(overwritable, type)) return *slot;
    if (const auto slot = take(free_, type)) return *slot;
    slots_.push_back(type);
    return static_cast<int>(slots_.size()) - 1;
  }

  Draft& draft_;
  std::vector<Type>& slots_;
  int components_;
  std::vector<int> last_use_;
  std::map<ArrayId, int> destinations_;
  std::map<ArrayId, int> slot_of_;
  std::set<int> free_;
};

}  // namespace

std::vector<ArrayId> share_arrays(Draft& draft, std::vector<Type>& arrays) {
  Allocator allocator(draft, arrays);
  for (int index = 0; index < std::ssize(draft.tasks); ++index) allocator.allocate(index);
  return allocator.renaming();
}

}  // namespace paraiso::vvm
