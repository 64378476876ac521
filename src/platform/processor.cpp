#include "platform/processor.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace lightproof::internal {

#ifdef __x86_64__

InstructionSet widest_supported_instruction_set() {
  if (__builtin_cpu_supports("x86-64-v4")) return InstructionSet::kAvx512;
  return __builtin_cpu_supports("x86-64-v3") ? InstructionSet::kAvx2 : InstructionSet::kBaseline;
}

DenormalsFlushed::DenormalsFlushed() : saved_mode_(_mm_getcsr()) {
  _mm_setcsr(saved_mode_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

DenormalsFlushed::~DenormalsFlushed() { _mm_setcsr(saved_mode_); }

#else

InstructionSet widest_supported_instruction_set() { return InstructionSet::kBaseline; }
DenormalsFlushed::DenormalsFlushed() = default;
DenormalsFlushed::~DenormalsFlushed() = default;

#endif

}  // namespace lightproof::internal
