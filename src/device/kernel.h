// Each kernels.cpp includes this file, so that LP_KERNEL(Name) builds a kernel with the compiler at hand.
#pragma once

#ifdef __CUDACC__
#include "device/cuda/kernel.cuh"
#else
#include "device/cpu/kernel.h"
#endif
