// This file detects the processor's instruction sets and controls its floating-point mode.
#pragma once

#include <cstdint>

namespace lightproof::internal {

enum class InstructionSet : uint8_t { kBaseline, kAvx2, kAvx512 };

InstructionSet widest_supported_instruction_set();

// While this object exists, its thread flushes denormal numbers to zero, as Embree asks and as a GPU does.
class DenormalsFlushed {
 public:
  DenormalsFlushed();
  DenormalsFlushed(const DenormalsFlushed&) = delete;
  DenormalsFlushed& operator=(const DenormalsFlushed&) = delete;
  ~DenormalsFlushed();

 private:
  unsigned int saved_mode_ = 0;
};

}  // namespace lightproof::internal
