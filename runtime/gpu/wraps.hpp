// The periodic ghosts of several arrays along several axes, as copies that can all run at once.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "runtime/gpu/storage.hpp"

namespace paraiso::device {

class WrapSet {
 public:
  struct Copy {
    Region ghosts;
    std::array<Index, 3> shift;  ///< To their sources.
  };

  [[nodiscard]] bool has(const char* origin) const { return arrays_.contains(const_cast<char*>(origin)); }
  [[nodiscard]] bool is_empty() const { return arrays_.empty(); }

  /// A source that is one of these ghosts gives way to that ghost's own. False if the copy must wait for
  /// them.
  [[nodiscard]] bool add(char* origin, Pool pool, const Copy& copy);

  /// Arrays with the same copy share a job.
  [[nodiscard]] std::vector<Wraps> batches(const Storage& storage) const;

 private:
  struct Array {
    Pool pool;
    std::vector<Copy> copies;
  };

  std::map<char*, Array> arrays_;  ///< By origin.
};

}  // namespace paraiso::device
