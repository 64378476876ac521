#include "device/cpu/threads.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "core/tiling.h"

namespace lightproof::internal {
namespace {

// The sets are listed narrowest first.
constexpr std::array kBuiltSets{
#ifdef LP_WITH_BASELINE
    InstructionSet::kBaseline,
#endif
#ifdef LP_WITH_AVX2
    InstructionSet::kAvx2,
#endif
#ifdef LP_WITH_AVX512
    InstructionSet::kAvx512,
#endif
};

}  // namespace

int thread_count() {
  return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

const char* instruction_set_name(InstructionSet set) {
  return std::array{"baseline", "avx2", "avx512"}[static_cast<size_t>(set)];
}

InstructionSet best_instruction_set() {
  static const InstructionSet best = [] {
    if (kBuiltSets.front() > widest_supported_instruction_set())
      throw std::runtime_error(
          "this build is only for the processor that it was built on; scripts/build makes one for any");
    const char* limit = std::getenv("LIGHTPROOF_ISA");
    InstructionSet chosen = kBuiltSets.front();
    for (const InstructionSet set : kBuiltSets) {
      if (set <= widest_supported_instruction_set()) chosen = set;
      if (limit != nullptr && std::string_view(limit) == instruction_set_name(set)) break;
    }
    return chosen;
  }();
  return best;
}

void for_each_range(int count, const std::function<void(int begin, int end)>& body) {
  tbb::parallel_for(tbb::blocked_range<int>(0, divide_up(count, kTilePixels)),
                    [&](const tbb::blocked_range<int>& tiles) {
                      const DenormalsFlushed flushed;
                      body(tiles.begin() * kTilePixels, min(tiles.end() * kTilePixels, count));
                    });
}

void for_each_range(TileList list, int items_per_tile, const std::function<void(int begin, int end)>& body) {
  if (list.tiles == nullptr) {
    for_each_range(list.count * items_per_tile, body);
    return;
  }
  tbb::parallel_for(tbb::blocked_range<int>(0, list.count), [&](const tbb::blocked_range<int>& places) {
    const DenormalsFlushed flushed;
    for (int i = places.begin(); i < places.end(); ++i)
      body(list.tiles[i] * items_per_tile, (list.tiles[i] + 1) * items_per_tile);
  });
}

}  // namespace lightproof::internal
