// Annotations that let one source compile for the CPU and for CUDA.
#pragma once

// LP_HD marks code that runs on either device.
//
// LP_OUTLINE marks a large function of that kind. Packet kernels are compiled once per instruction set and inline
// all that they call, so that the linker can never swap in a copy built for another one. Internal linkage lets a
// function stay out of line just as safely.
#ifdef __CUDACC__
#define LP_HD __host__ __device__ __forceinline__
#define LP_OUTLINE __host__ __device__ __forceinline__
#else
#define LP_HD inline
#define LP_OUTLINE [[gnu::noinline, gnu::flatten, maybe_unused]] static
#endif

#ifdef __CUDA_ARCH__
#define LP_UNROLL _Pragma("unroll")
#else
#define LP_UNROLL
#endif
