// Marks a function that a GPU may run too.
#pragma once

#ifdef __CUDACC__
#define PARAISO_ANYWHERE __host__ __device__ inline
#else
#define PARAISO_ANYWHERE inline
#endif
