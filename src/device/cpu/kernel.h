// This file instantiates kernels for the instruction set that it is being compiled for.
#pragma once

#include "core/wide.h"
#include "device/launch.h"

namespace lightproof::internal {

#ifdef __AVX512F__
using NativePacket = Wide<xsimd::avx512dq>;
#elif defined(__AVX2__)
using NativePacket = Wide<xsimd::fma3<xsimd::avx2> >;
#else
using NativePacket = Wide<xsimd::default_arch>;
#endif

// Flattening leaves no inline function behind that code built for an older processor could call.
template <InstructionSet kSet, class Kernel>
LP_FLATTEN void run_on_cpu(const Kernel& kernel, int begin, int end) {
  if constexpr (std::is_invocable_v<Kernel, int>) {
    for (int i = begin; i < end; ++i) kernel(i);
  } else {
    LP_ASSERT((end - begin) % kLanes<NativePacket> == 0);
    for (int i = begin; i < end; i += kLanes<NativePacket>) kernel.template run<NativePacket>(i);
  }
}

}  // namespace lightproof::internal

#define LP_KERNEL(...) template void run_on_cpu<InstructionSet::LP_INSTRUCTION_SET>(const __VA_ARGS__&, int, int)
