#include <algorithm>
#include <set>
#include <utility>

#include "vvm/schedule/marches/march.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

/// Each layer's first column is where most readers want it, so that it is in their own registers.
void place_layers(March& march, const Box& footprint, bool prefetches) {
  const int axis = march.shape.axis;
  Offset halo;
  for (const Layer& layer : march.layers) halo = greatest(halo, layer.box.high - layer.box.low);
  for (int across = 0; across < kMaxAxes; ++across)
    march.capacity[across] = across < axis ? march.shape.width(across) - halo[across] : 1;

  std::vector<std::map<Offset, int>> votes(march.layers.size());
  for (auto index = std::ssize(march.layers) - 1; index >= 0; --index) {
    Layer& layer = march.layers[index];
    const bool is_early = prefetches && layer.row_loop == nullptr && !votes[index].empty();
    const auto fitted = [&](Offset first) {
      first = least(greatest(first, layer.box.high - halo), layer.box.low);
      first[axis] = 0;
      return first;
    };
    layer.first = fitted(votes[index].empty() ? footprint.low : votes[index].begin()->first);
    for (int most = 0; const auto& [first, count] : votes[index]) {
      if (count > most && fitted(first) == first) std::tie(most, layer.first) = std::pair(count, first);
    }
    for (const auto& [position, read] : layer.loads) {
      Offset wanted = layer.first + read.offset;
      wanted[axis] = 0;
      if (read.queue >= 0) ++votes[march.queues[read.queue].layer][wanted];
    }
    layer.first[axis] = layer.box.high[axis] + (is_early ? 1 : 0);
    march.lead_in = std::max(march.lead_in, layer.first[axis] - layer.box.low[axis]);
  }
}

void size_trails(March& march) {
  std::vector<std::set<int>> own_lags(march.queues.size());
  std::vector<std::set<int>> shared_lags(march.queues.size());
  for (Layer& layer : march.layers) {
    for (auto& [position, read] : layer.loads) {
      if (read.queue < 0) continue;
      read.offset = layer.first + read.offset - march.layers[march.queues[read.queue].layer].first;
      read.lag = -std::exchange(read.offset[march.shape.axis], 0);
      (read.offset == Offset{} ? own_lags : shared_lags)[read.queue].insert(read.lag);
    }
  }
  const int plane = march.shape.thread_count() * march.shape.column_count();
  for (std::size_t index = 0; index < march.queues.size(); ++index) {
    PlaneQueue& queue = march.queues[index];
    const std::set<int>& shared = shared_lags[index];
    queue.is_read = !shared.empty() || !own_lags[index].empty();
    if (!shared.empty()) {
      queue.longest_lag = queue.first_shared_lag = *shared.begin();
      queue.shared_planes = *shared.rbegin() + 1 - *shared.begin();
      queue.shared_offset = march.shared_bytes;
      march.shared_bytes += queue.shared_planes * plane * byte_size(queue.type);
    }
    for (const int lag : own_lags[index]) {
      if (lag >= queue.first_shared_lag + queue.shared_planes) queue.longest_lag = lag;
    }
  }
}

/// A barrier comes between sharing a plane and reading it, and between reading it and sharing over it.
void place_barriers(March& march) {
  std::set<int> shared;
  std::set<int> read;
  const auto take = [&](const std::set<int>& queues, std::set<int>& own, const std::set<int>& other,
                        bool& waits) {
    waits = waits || std::ranges::any_of(queues, [&](int queue) { return other.contains(queue); });
    if (waits) shared = read = {};
    own.insert(queues.begin(), queues.end());
  };
  const auto sharers = [&](int layer) {
    std::set<int> queues;
    for (int index = 0; index < std::ssize(march.queues); ++index) {
      const PlaneQueue& queue = march.queues[index];
      if (queue.shared_planes > 0 && layer == (queue.first_shared_lag > 0 ? -1 : queue.layer))
        queues.insert(index);
    }
    return queues;
  };
  // The second turn meets what the first has left.
  for (int turn = 0; turn < 2; ++turn) {
    take(sharers(-1), shared, read, march.waits_to_start);
    for (int index = 0; index < std::ssize(march.layers); ++index) {
      Layer& layer = march.layers[index];
      std::set<int> queues;
      for (const auto& [position, load] : layer.loads) {
        if (load.queue >= 0 && load.offset != Offset{}) queues.insert(load.queue);
      }
      take(queues, read, shared, layer.waits_to_read);
      take(sharers(index), shared, read, layer.waits_to_share);
    }
  }
}

}  // namespace

void lay_out_march(March& march, const Box& footprint, bool prefetches) {
  place_layers(march, footprint, prefetches);
  size_trails(march);
  place_barriers(march);
}

}  // namespace paraiso::vvm
