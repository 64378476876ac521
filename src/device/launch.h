// The seam between code that launches kernels and the compilers that build them.
//
// A kernel is a struct of plain views with one of two members:
//   void operator()(int index) const;                   // one item
//   template <class Real> void run(int first) const;    // kLanes<Real> items; the count is a multiple of 16
// Each folder lists its kernels in a kernels.cpp, which is compiled for CUDA and for each instruction set.
#pragma once

#include "platform/processor.h"

namespace lightproof::internal {

template <InstructionSet kSet, class Kernel>
void run_on_cpu(const Kernel& kernel, int begin, int end);

template <class Kernel>
void run_on_cuda(const Kernel& kernel, int count);

}  // namespace lightproof::internal
