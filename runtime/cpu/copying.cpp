#include "runtime/cpu/copying.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

namespace paraiso::runtime {
namespace {

/// Copies whole cache lines past the cache, and the ends plainly.
void stream_bytes(char* to, const char* from, Index bytes) {
  Index done = 0;
#ifdef __SSE2__
  done = std::min(bytes, -reinterpret_cast<Index>(to) & (kCacheLine - 1));
  std::memcpy(to, from, done);
  for (const Index end = done + round_down(bytes - done, kCacheLine); done < end; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

void copy_region(const Description& description, const View& from, const View& to, Pool pool,
                 const Region& region, bool stream) {
  const Index stride = description.entry_stride(pool);
  const Index bytes = description.entry_bytes(pool);
  const Index run = stride == bytes ? region.end[0] - region.begin[0] : 1;
  for (Index k = region.begin[2]; k < region.end[2]; ++k) {
    for (Index j = region.begin[1]; j < region.end[1]; ++j) {
      for (Index i = region.begin[0]; i < region.end[0]; i += run) {
        char* target = to.row(j, k) + i * stride;
        const char* source = from.row(j, k) + i * stride;
        stream ? stream_bytes(target, source, run * bytes) : void(std::memcpy(target, source, run * bytes));
      }
    }
  }
}

}  // namespace paraiso::runtime
