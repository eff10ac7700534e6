// Copying a box of entries, through the cache or past it.
#pragma once

#include "runtime/cpu/memory.hpp"

namespace paraiso::runtime {

void copy_region(const Description& description, const View& from, const View& to, Pool pool,
                 const Region& region, bool stream);

/// Makes what this thread has stored past the cache visible to the others.
void finish_streaming();

}  // namespace paraiso::runtime
