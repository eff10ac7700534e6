#include "runtime/emulator/streams.hpp"

#include <algorithm>

namespace paraiso::emulator {
namespace {

constexpr std::size_t kRememberedOperations = 256;
constexpr Stamp kLastFreshStamp = Stamp{1} << 31;

std::map<int, CUstream_st> streams;
int streams_made = 0;
Order hosts_order;

void join(Order& order, const Order& other) {
  for (const auto& [stream, count] : other) {
    if (streams.contains(stream)) order[stream] = std::max(order[stream], count);
  }
}

void run_until(const Order& order);

void run_next(CUstream_st& stream) {
  Operation operation = std::move(stream.queued.front());
  stream.queued.pop_front();
  operation.order.erase(stream.number);
  run_until(operation.order);
  if (moment.since_barrier > kLastFreshStamp) {
    forget_stamps();
    for (auto& [number, each] : streams) each.latest.clear();
  }
  moment.on_other_streams.clear();
  for (const auto& [number, other] : streams) {
    const auto unordered = std::min(other.done - operation.order[number], std::ssize(other.latest));
    if (&other != &stream)
      moment.on_other_streams.insert(moment.on_other_streams.end(), other.latest.end() - unordered,
                                     other.latest.end());
  }
  moment.own = moment.block = moment.operation = moment.since_barrier;
  if (operation.work && !has_fault()) operation.work();
  stream.latest.push_back({moment.operation, ++moment.since_barrier});
  if (stream.latest.size() > kRememberedOperations) stream.latest.pop_front();
  ++stream.done;
}

void run_until(const Order& order) {
  for (const auto& [number, count] : order) {
    const auto stream = streams.find(number);
    while (stream != streams.end() && stream->second.done < count) run_next(stream->second);
  }
}

}  // namespace

void enqueue(cudaStream_t stream, std::function<void()> work, const Order& after) {
  join(stream->order, hosts_order);
  join(stream->order, after);
  ++stream->order[stream->number];
  stream->queued.push_back({stream->order, std::move(work)});
}

void wait_for(const Order& order) {
  open_device_memory(true);
  run_until(order);
  open_device_memory(false);
  join(hosts_order, order);
}

void wait_for_all() {
  Order all;
  for (const auto& [number, stream] : streams) {
    if (stream.order.contains(number) && stream.order.at(number) > hosts_order[number])
      join(all, stream.order);
  }
  if (!all.empty()) wait_for(all);
}

cudaStream_t add_stream() {
  const int number = ++streams_made;
  return &(streams[number] = {number});
}

void remove_stream(cudaStream_t stream) {
  const int number = stream->number;
  wait_for(stream->order);
  hosts_order.erase(number);
  streams.erase(number);
}

}  // namespace paraiso::emulator
