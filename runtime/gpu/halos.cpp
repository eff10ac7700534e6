#include "runtime/gpu/halos.hpp"

namespace paraiso::device {

GpuExchange::Side::Side(const std::vector<runtime::Halo>& halos, const Decomposition& grid, bool is_sent)
    : Messages(grid.description(), grid.subdomain(), halos, is_sent),
      on_device(device_memory(bytes)),
      on_host(grid.settings().network->takes_device_memory == 0 ? pinned_memory(bytes) : nullptr) {}

GpuExchange::GpuExchange(const std::vector<runtime::Halo>& halos, const Decomposition& grid,
                         const Storage& storage, Queue& queue, cudaStream_t stream)
    : network_(*grid.settings().network),
      storage_(storage),
      queue_(queue),
      stream_(stream),
      sent_(halos, grid, true),
      received_(halos, grid, false),
      prepared_(prepare_exchange(network_, received_, received_.buffer(), sent_, sent_.buffer()),
                network_.release) {}

void GpuExchange::start() {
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

void GpuExchange::finish() {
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
