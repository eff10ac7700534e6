// The engine for a GPU. The fields and the state stay there, and all work goes through one queue.
#include <cstring>
#include <utility>

#include "runtime/gpu/halos.hpp"
#include "runtime/gpu/passes.hpp"
#include "runtime/gpu/profiles.hpp"
#include "runtime/gpu/resampling.hpp"

namespace paraiso::device {
namespace {

constexpr Index kMostStagedEntries = Index{1} << 20;

/// What all the grids of a solver work through.
struct Channel {
  int gpu;
  Stream stream = make_stream();
  Stream halo_stream = make_stream();
  Replays replays{stream.get()};
};

class GpuEngine final : public runtime::Engine {
 public:
  GpuEngine(const Decomposition& grid, std::shared_ptr<Channel> channel, const runtime::SolverState* finer)
      : grid_(grid), channel_(std::move(channel)) {
    if (finer != nullptr) share_state(state_.host(), *finer);
    queue_.push();
    queue_.pull();
  }

  [[nodiscard]] runtime::SolverState& state() override { return state_.host(); }
  [[nodiscard]] paraiso_scalar* scalars() override { return state_.on_host(state_.host().parameters); }
  [[nodiscard]] runtime::RankedFailure failure() const override { return state_.failure(); }

  void set_failure(const runtime::RankedFailure& failure) override {
    make_current();
    state_.set_failure(failure);
  }

  [[nodiscard]] runtime::ArrayList& arrays() override { return storage_; }
  [[nodiscard]] char* uniforms(int slot) override { return state_.uniforms(slot); }

  void set_table(int number, const Table& shape, const double* values) override {
    make_current();
    state_.set_table(number, shape, values);
  }

  void get_box(int component, const Region& box, paraiso_scalar* values) override {
    for_portions(component, box, [&]<class T>(const Region& portion, T* on_host, char* on_device) {
      queue_.launch_transfers({packing(component, portion, on_device)});
      state_.download(on_host, on_device, runtime::volume(portion) * Index{sizeof(T)});
      values = std::transform(on_host, on_host + runtime::volume(portion), values, runtime::scalar_of<T>);
    });
  }

  void set_box(int component, const Region& box, const paraiso_scalar* values) override {
    for_portions(component, box, [&]<class T>(const Region& portion, T* on_host, char* on_device) {
      std::transform(values, values + runtime::volume(portion), on_host, runtime::entry_of<T>);
      values += runtime::volume(portion);
      state_.upload(on_device, on_host, runtime::volume(portion) * Index{sizeof(T)});
      queue_.launch_transfers({reversed(packing(component, portion, on_device))});
    });
  }

  [[nodiscard]] bool is_finite(int component, const Region& box) override {
    state_.host().found_non_finite = 0;
    push();
    queue_.look_for_non_finite(packing(component, box, nullptr));
    pull();
    return state_.host().found_non_finite == 0;
  }

  [[nodiscard]] std::shared_ptr<runtime::Pass> prepare_pass(const runtime::Action& action) override {
    return std::make_shared<GpuPass>(action, grid_, storage_, state_, queue_);
  }

  [[nodiscard]] std::unique_ptr<runtime::Exchange> prepare_exchange(const runtime::Action& action) override {
    return std::make_unique<GpuExchange>(action.halos, grid_, storage_, queue_, channel_->halo_stream.get());
  }

  [[nodiscard]] std::unique_ptr<runtime::Resampling> prepare_resampling(runtime::Engine& source,
                                                                        const runtime::Stencils& taps,
                                                                        const Region& box) override {
    auto& other = static_cast<GpuEngine&>(source);
    return std::make_unique<GpuResampling>(GpuResampling::Grid{other.storage_, other.queue_},
                                           GpuResampling::Grid{storage_, queue_}, state_, taps, box);
  }

  [[nodiscard]] std::unique_ptr<runtime::Engine> make_coarser(const Decomposition& grid) override {
    return std::make_unique<GpuEngine>(grid, channel_, &state_.host());
  }

  void advance_clock(runtime::ClockTask task, int argument) override {
    queue_.add_scalar_task({ScalarTask::Kind::Clock, static_cast<int>(task), argument});
  }

  void evaluate(const Task& task, char* uniforms) override {
    queue_.add_scalar_task({ScalarTask::Kind::Generated, task.scalar_task, 0, uniforms});
  }

  void run_borders(std::span<const Task> tasks, const Boxes& boxes, const char* uniforms) override {
    for (const Task& task : tasks) queue_.add_border_work(task, boxes, uniforms);
  }

  void run_box_work(const runtime::BoxWork& work, const Region& box, const char* uniforms) override {
    queue_.add_box_work(work, box, box, uniforms);
  }

  void run_point_work(const runtime::BoxWork& work, Index count, const char* uniforms) override {
    const std::array<int, 3> cells{};
    if (count > 0) queue_.add_box_work(work, {{}, {count, 1, 1}}, grid_.own_entries(cells.data()), uniforms);
  }

  [[nodiscard]] char* profile_origin(int profile) override {
    return const_cast<char*>(profiles_.packing(profile, {}, nullptr).from);
  }

  [[nodiscard]] std::shared_ptr<char> allocate(Index bytes) override {
    make_current();
    require_device_memory(static_cast<double>(bytes));
    return device_memory(bytes);
  }

  void upload(char* to, const void* from, Index bytes) override {
    for_staged_parts(bytes, [&](char* staged, Index first, Index length) {
      std::memcpy(staged, static_cast<const char*>(from) + first, length);
      state_.upload(to + first, staged, length);
    });
  }

  void download(void* to, const char* from, Index bytes) override {
    for_staged_parts(bytes, [&](char* staged, Index first, Index length) {
      state_.download(staged, from + first, length);
      std::memcpy(static_cast<char*>(to) + first, staged, length);
    });
  }
  void collect(const runtime::CollectInfo& info) override { profiles_.collect(info); }

  [[nodiscard]] bool is_asynchronous() const override { return true; }

  void push() override {
    make_current();
    queue_.push();
  }

  void pull() override { queue_.pull(); }

  void start_stopwatch() override {
    make_current();
    check(cudaEventRecord(started_.get(), stream_));
    queue_.set_stepping(true);
  }

  [[nodiscard]] double stop_stopwatch() override {
    queue_.set_stepping(false);
    float milliseconds = 0;
    check(cudaEventRecord(ended_.get(), stream_));
    check(cudaStreamSynchronize(stream_));
    check(cudaEventElapsedTime(&milliseconds, started_.get(), ended_.get()));
    return 1e-3 * milliseconds;
  }

 private:
  /// The caller may have used another GPU since its last call.
  void make_current() const { check(cudaSetDevice(channel_->gpu)); }

  [[nodiscard]] Transfer packing(int component, const Region& box, char* buffer) const {
    const int profile = grid_.description().profile_of(component);
    return profile < 0 ? storage_.packing(component, box, buffer) : profiles_.packing(profile, box, buffer);
  }

  template <class Visit>
  void for_portions(int component, const Region& box, const Visit& visit) {
    make_current();
    queue_.set_stepping(false);  // a step that threw has left it on
    with_entry_type(grid_.description(), storage_.pool(component), [&]<class T>(T) {
      for (const Region& each : runtime::portions_of(box, kMostStagedEntries)) {
        const auto [on_host, on_device] = state_.staging(runtime::volume(each) * Index{sizeof(T)});
        visit(each, reinterpret_cast<T*>(on_host), on_device);
      }
    });
  }

  template <class Visit>
  void for_staged_parts(Index bytes, const Visit& visit) {
    constexpr Index kAtOnce = kMostStagedEntries * Index{sizeof(double)};
    if (bytes == 0) return;
    make_current();
    queue_.submit();
    for (Index first = 0; first < bytes; first += kAtOnce) {
      const Index length = std::min(bytes - first, kAtOnce);
      visit(state_.staging(length).first, first, length);
    }
  }

  const Decomposition& grid_;
  std::shared_ptr<Channel> channel_;
  cudaStream_t stream_ = channel_->stream.get();
  Event started_ = make_event();
  Event ended_ = make_event();
  Storage storage_{grid_, stream_};
  State state_{grid_, storage_, stream_};
  Queue queue_{grid_, storage_, state_, channel_->replays};
  Profiles profiles_{grid_, storage_, state_, queue_};
};

}  // namespace
}  // namespace paraiso::device

std::unique_ptr<paraiso::runtime::Engine> paraiso::runtime::make_gpu_engine(const Decomposition& grid) {
  auto channel = std::make_shared<device::Channel>(device::Channel{device::choose_gpu(grid.settings())});
  return std::make_unique<device::GpuEngine>(grid, std::move(channel), nullptr);
}
