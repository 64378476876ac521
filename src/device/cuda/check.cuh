// This file turns CUDA's error codes into exceptions.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace lightproof::internal {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("the GPU failed while ") + action + ": " + cudaGetErrorString(status));
  }
}

}  // namespace lightproof::internal
