// One exchange of halos: a message to each neighbour that needs anything, and one from each that has.
#pragma once

#include <memory>
#include <vector>

#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/plan/subdomain.hpp"

namespace paraiso::runtime {

class Exchange {
 public:
  /// It needs the buffers only from `start` to `finish`.
  Exchange(const std::vector<Halo>& halos, const Subdomain& part, const paraiso_network& network,
           const Arrays& arrays, Threads& threads, Buffer& outbox, Buffer& inbox);

  /// Once this returns, the rank's own entries may change.
  void start();
  void poll() const { network_.poll(prepared_.get()); }
  void finish() const;

 private:
  struct Piece {
    int array;
    Region region;
    Index offset;  ///< In the buffer.
  };
  /// All that is sent, or all that is received.
  struct Side {
    Buffer& buffer;
    std::vector<Piece> pieces;
    Index bytes = 0;
  };

  void add_pieces(const std::vector<Halo>& halos, const Subdomain& receiver, int sender, Side& side) const;
  void address_parcels();
  void copy(const Side& side, bool packs) const;

  const paraiso_network& network_;
  const Arrays& arrays_;
  Threads& threads_;
  Side sent_;
  Side received_;
  std::vector<paraiso_parcel> parcels_;
  std::unique_ptr<void, void (*)(void*)> prepared_;
};

}  // namespace paraiso::runtime
