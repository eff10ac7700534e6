// What passes run on, and the work on whole arrays between them: fills, copies and exchanges of halos.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/exec/engine.hpp"
#include "runtime/plan/messages.hpp"

namespace paraiso::runtime {

/// What one thread needs for a tile. It is sized before the threads start, where a failure can be reported.
struct alignas(kCacheLine) Workspace {
  Buffer slabs;
  Buffer windows;
  Buffer totals;
  Buffer discarded_totals;  ///< Of the cells that another rank counts.
  std::vector<View> views;
  std::vector<Tile> patches;             ///< The boxes of the tile that each op works on.
  std::vector<std::size_t> first_patch;  ///< By op.
  std::vector<Prefetcher::Span> spans;
  Prefetcher prefetcher{};
  std::vector<Index> loop_ticks;  ///< Empty unless loops are being timed.
};

struct Resources {
  const Decomposition& grid;
  const Description& description;
  const Solver& solver;
  Threads& threads;
  Arrays& arrays;
  std::vector<Workspace>& workspaces;
};

/// Runs one copy, or fills along one axis.
void run_borders_on(const Resources& resources, std::span<const Task> tasks, const Region& box,
                    const void* uniforms);

/// It finds the entries of arrays that adjoin `x`.
void run_box_work_on(const Resources& resources, const BoxWork& work, const Region& box, Index x,
                     const void* uniforms);
/// `memory` is the block of all profiles.
void collect_profile(const Resources& resources, const CollectInfo& info, const ProfileLayout::Place& place,
                     char* memory);
void copy_region(const Description& description, const View& from, const View& to, Pool pool,
                 const Region& region, bool stream);

/// Makes what this thread has stored past the cache visible to the others.
void finish_streaming();

[[nodiscard]] std::unique_ptr<Resampling> make_cpu_resampling(const Arrays& source, const Resources& target,
                                                              const Stencils& taps, const Region& box);

class CpuExchange final : public Exchange {
 public:
  /// It needs the buffers only from `start` to `finish`.
  CpuExchange(const std::vector<Halo>& halos, const Resources& resources, Buffer& outbox, Buffer& inbox);

  void start() override;
  void poll() const override { network_.poll(prepared_.get()); }
  void finish() override;

 private:
  void copy(const Messages& messages, char* buffer, bool packs) const;

  Resources resources_;
  const paraiso_network& network_ = *resources_.grid.settings().network;
  Messages sent_;
  Messages received_;
  Buffer& outbox_;
  Buffer& inbox_;
  std::array<char*, 2> addresses_{};  ///< Of the two, when the exchange was prepared.
  std::unique_ptr<void, void (*)(void*)> prepared_{nullptr, network_.release};
};

}  // namespace paraiso::runtime
