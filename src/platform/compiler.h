// These annotations let one source compile both for the CPU and for CUDA.
#pragma once

// LP_HD marks code that runs on either device.
//
// LP_OUTLINE marks a large function that runs on either device and stays out of line. LP_OUTLINE_ON_CPU marks one that
// a GPU inlines, because it is too hot to call. CPU kernels are compiled once per instruction set and inline everything
// else, so that the linker can never swap in a copy built for another set. Internal linkage is just as safe.
#ifdef __CUDACC__
#define LP_HD __host__ __device__ __forceinline__
#define LP_OUTLINE [[maybe_unused]] static __host__ __device__ __noinline__
#define LP_OUTLINE_ON_CPU LP_HD
#else
#define LP_HD inline
#define LP_OUTLINE [[gnu::noinline, maybe_unused]] LP_FLATTEN static
#define LP_OUTLINE_ON_CPU LP_OUTLINE
#endif

// GCC does not flatten its clones of a function.
#if defined(LP_FLATTENS_KERNELS) && __has_cpp_attribute(gnu::noclone)
#define LP_FLATTEN [[gnu::flatten, gnu::noclone]]
#elif defined(LP_FLATTENS_KERNELS)
#define LP_FLATTEN [[gnu::flatten]]
#else
#define LP_FLATTEN
#endif

#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
#define LP_PREFETCH(address) __builtin_prefetch(address)
#else
#define LP_PREFETCH(address) static_cast<void>(address)
#endif

#ifdef __CUDA_ARCH__
#define LP_UNROLL _Pragma("unroll")
#else
#define LP_UNROLL
#endif
