#include "analysis/sample.h"

namespace lightproof::internal {

double mean_in_window(std::span<const float> plane, const Viewport& whole, Int2 corner, int margin) {
  const Tiling frame(whole.frame_size());
  const int side = (kWindowSide - 2 * margin) / whole.stride;
  const auto first = [&](int pixel, int length) {
    return min((pixel + margin + whole.stride / 2) / whole.stride, length - side);
  };
  const Int2 start{first(corner.x, frame.size.x), first(corner.y, frame.size.y)};
  double sum = 0;
  for (int i = 0; i < side * side; ++i) sum += plane[frame.in_rows(start + Int2{i % side, i / side})];
  return sum / square(side);
}

}  // namespace lightproof::internal
