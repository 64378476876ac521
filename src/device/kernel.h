// Included by a kernels.cpp, where LP_KERNEL(Name) builds a kernel for the compiler at hand.
#pragma once

#ifdef __CUDACC__
#include "device/cuda/kernel.cuh"
#else
#include "device/cpu/kernel.h"
#endif
