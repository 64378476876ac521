// This file instantiates kernels for CUDA, with one thread for each item.
#pragma once

#include <type_traits>

#include "device/cuda/check.cuh"
#include "device/launch.h"

namespace lightproof::internal {

inline constexpr int kCudaBlockSize = 128;

// A kernel may ask for a number of resident blocks, and so trade registers for warps that hide latency.
template <class Kernel>
constexpr int resident_blocks() {
  if constexpr (requires { Kernel::kResidentBlocks; }) {
    return Kernel::kResidentBlocks;
  } else {
    return 1;
  }
}

template <class Kernel>
__global__ void __launch_bounds__(kCudaBlockSize, resident_blocks<Kernel>())
    run_thread(const __grid_constant__ Kernel kernel, int count, const int* tiles, int items_per_tile) {
  int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index >= count) return;
  if (tiles != nullptr) index = tiles[index / items_per_tile] * items_per_tile + index % items_per_tile;
  if constexpr (std::is_invocable_v<Kernel, int>) {
    kernel(index);
  } else {
    kernel.template run<float>(index);
  }
}

template <class Kernel>
void run_on_cuda(const Kernel& kernel, int count, const int* tiles, int items_per_tile) {
  run_thread<<<(count + kCudaBlockSize - 1) / kCudaBlockSize, kCudaBlockSize>>>(kernel, count, tiles, items_per_tile);
  check_cuda(cudaGetLastError(), "starting a kernel");
}

}  // namespace lightproof::internal

#define LP_KERNEL(...) template void run_on_cuda(const __VA_ARGS__&, int, const int*, int)
