#include "runtime/gpu/halos.hpp"

namespace paraiso::device {

HaloExchange::HaloExchange(const std::vector<runtime::Halo>& halos, const runtime::Subdomain& part,
                           const paraiso_network& network, const Storage& storage, Queue& queue,
                           cudaStream_t stream)
    : network_(network),
      storage_(storage),
      queue_(queue),
      stream_(stream),
      prepared_(nullptr, network.release) {
  std::vector<paraiso_parcel> parcels;
  for (const bool is_sent : {false, true}) {
    Side& side = is_sent ? sent_ : received_;
    const std::size_t first = parcels.size();
    for (const int rank : part.neighbours()) {
      const Index before = side.bytes;
      add_strips(halos, is_sent ? runtime::Subdomain(part.split(), rank) : part,
                 is_sent ? network.rank : rank, side);
      if (side.bytes > before) parcels.push_back({rank, is_sent ? 1 : 0, nullptr, side.bytes - before});
    }
    side.on_device = device_memory(side.bytes);
    if (network.takes_device_memory == 0) side.on_host = pinned_memory(side.bytes);
    char* next = side.on_host ? side.on_host.get() : side.on_device.get();
    for (std::size_t each = first; each < parcels.size(); next += parcels[each++].bytes)
      parcels[each].data = next;
  }
  prepared_.reset(network.prepare(network.context, parcels.data(), static_cast<int>(parcels.size())));
}

/// Strips may overlap, and two threads must not write one entry, so each is cut out of those before it.
void HaloExchange::add_strips(const std::vector<runtime::Halo>& halos, const runtime::Subdomain& receiver,
                              int sender, Side& side) const {
  for (const runtime::Halo& halo : halos) {
    Boxes boxes;
    for (const auto& [rank, region] : receiver.strips(halo)) {
      if (rank != sender || is_empty(region)) continue;
      boxes = outside(boxes, region);
      boxes.push_back(region);
    }
    for (const Region& box : boxes) {
      side.strips.push_back({halo.array, box, side.bytes});
      side.bytes += runtime::round_up(runtime::volume(box) * storage_.entry_bytes(storage_.pool(halo.array)),
                                      sizeof(double));
    }
  }
}

void HaloExchange::start() {
  std::vector<Transfer> jobs;
  for (const auto& [array, box, offset] : sent_.strips)
    jobs.push_back(storage_.packing(array, box, sent_.on_device.get() + offset));
  queue_.flush();
  queue_.launch_transfers(jobs);
  check(cudaEventRecord(packed_.get(), queue_.stream()));
  check(cudaStreamWaitEvent(stream_, packed_.get(), 0));
  if (sent_.on_host)
    check(cudaMemcpyAsync(sent_.on_host.get(), sent_.on_device.get(), sent_.bytes, cudaMemcpyDeviceToHost,
                          stream_));
}

void HaloExchange::finish() {
  queue_.flush();
  check(cudaStreamSynchronize(stream_));
  network_.start(prepared_.get());
  network_.finish(prepared_.get());
  char* buffer = received_.on_device.get();
  if (received_.on_host)
    check(cudaMemcpyAsync(buffer, received_.on_host.get(), received_.bytes, cudaMemcpyHostToDevice, stream_));
  check(cudaEventRecord(arrived_.get(), stream_));
  check(cudaStreamWaitEvent(queue_.stream(), arrived_.get(), 0));
  // Not on its own stream: the interior's work may touch halos whose values it does not need.
  std::vector<Transfer> jobs;
  for (const auto& [array, box, offset] : received_.strips)
    jobs.push_back(storage_.unpacking(array, box, buffer + offset));
  queue_.launch_transfers(jobs);
}

}  // namespace paraiso::device
