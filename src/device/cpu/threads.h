// This file spreads kernels over the processor's cores, and chooses their instruction set.
#pragma once

#include <functional>

#include "core/tiling.h"
#include "device/launch.h"

namespace lightproof::internal {

int thread_count();

// Returns the widest built set that the processor supports, unless LIGHTPROOF_ISA (baseline or avx2) asks for less.
InstructionSet best_instruction_set();
const char* instruction_set_name(InstructionSet set);

// Covers [0, count) with ranges that start on multiples of a tile's pixels. Denormals are flushed to zero meanwhile,
// as Embree asks and as the GPU does.
void for_each_range(int count, const std::function<void(int begin, int end)>& body);
// Does the same for the items of some tiles.
void for_each_range(TileList list, int items_per_tile, const std::function<void(int begin, int end)>& body);

}  // namespace lightproof::internal
