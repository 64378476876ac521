// These loops run on all of the host's cores.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <functional>
#include <vector>

#include "core/tiling.h"

namespace lightproof::internal {

template <class Body>
void parallel_for(size_t count, const Body& body) {
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count), [&](const tbb::blocked_range<size_t>& range) {
    for (size_t i = range.begin(); i != range.end(); ++i) body(i);
  });
}

// Returns term(i) for each i, as floats.
template <class Term>
std::vector<float> parallel_map(size_t count, const Term& term) {
  std::vector<float> values(count);
  parallel_for(count, [&](size_t i) { values[i] = static_cast<float>(term(i)); });
  return values;
}

// Returns the sum of term(i). The result has the same bits at any thread count.
template <class Term>
double parallel_sum(size_t count, const Term& term) {
  return tbb::parallel_deterministic_reduce(
      tbb::blocked_range<size_t>(0, count, 4096), 0.0,
      [&](const tbb::blocked_range<size_t>& range, double sum) {
        for (size_t i = range.begin(); i != range.end(); ++i) sum += term(i);
        return sum;
      },
      std::plus());
}

// Calls `body(index in an Image, index in a device buffer)` for every pixel.
template <class Body>
void for_each_tiled_pixel(const Tiling& tiling, const Body& body) {
  parallel_for(static_cast<size_t>(tiling.size.y), [&](size_t y) {
    for (int x = 0; x < tiling.size.x; ++x) body(y * tiling.size.x + x, tiling.index({x, static_cast<int>(y)}));
  });
}

}  // namespace lightproof::internal
