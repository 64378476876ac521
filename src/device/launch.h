// This file separates the code that launches kernels from the compilers that build them.
//
// A kernel is a struct of plain views with one of two members:
//   void operator()(int index) const;                   // This runs one item.
//   template <class Real> void run(int first) const;    // This runs kLanes<Real> items.
// The second form needs an item count that is a multiple of 16.
// Each folder lists its kernels in a kernels.cpp, which is compiled for CUDA and for each instruction set.
#pragma once

#include "platform/processor.h"

namespace lightproof::internal {

template <InstructionSet kSet, class Kernel>
void run_on_cpu(const Kernel& kernel, int begin, int end);

// Unless `tiles` is null, the items are those of the listed tiles.
template <class Kernel>
void run_on_cuda(const Kernel& kernel, int count, const int* tiles, int items_per_tile);

}  // namespace lightproof::internal
