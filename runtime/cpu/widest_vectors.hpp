// Marks a loop of the runtime that needs the processor's widest vectors.
#pragma once

// The prebuilt runtime is for any processor, so it holds a copy of such a function for each width.
#if defined(PARAISO_PREBUILT) && defined(__x86_64__) && !defined(__clang__)
#define PARAISO_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default"), gnu::flatten]]
#else
#define PARAISO_WIDEST_VECTORS
#endif
