#include "report/color_map.h"

#include <algorithm>

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

std::vector<Rgb> from_hex(std::initializer_list<uint32_t> codes) {
  std::vector<Rgb> colors;
  for (const uint32_t code : codes)
    colors.push_back(Rgb(Vec3<uint32_t>(code >> 16U, (code >> 8U) & 255U, code & 255U)) / 255);
  return colors;
}

// Returns the smallest of 1, 2 and 5 times a power of ten that 95% of the magnitudes stay under, from 0.1% to 100%.
// Zeros do not count, or a map of a few pixels would have no range.
float round_limit(std::span<const float> values) {
  const auto count_above = [&](float limit) {
    return parallel_sum(values.size(), [&](size_t i) { return abs(values[i]) > limit ? 1 : 0; });
  };
  const double count = count_above(1e-5f);
  for (const float limit : {0.001f, 0.002f, 0.005f, 0.01f, 0.02f, 0.05f, 0.1f, 0.2f, 0.5f}) {
    if (20 * count_above(limit) <= count) return limit;
  }
  return 1;
}

}  // namespace

ColorScale ColorScale::diverging(std::span<const float> values) {
  const float limit = round_limit(values);
  return {from_hex({0x0b2f6b, 0x2a6fb5, 0x8fbde0, 0xf4f4f2, 0xf3bd7c, 0xcf6a12, 0x6e2c05}), -limit, limit};
}

ColorScale ColorScale::sequential(std::span<const float> values) {
  return {from_hex({0x08060f, 0x351463, 0x82267c, 0xcf4466, 0xf78f55, 0xfcf2b4}), 0, round_limit(values)};
}

Image ColorScale::paint(Int2 size, std::span<const float> values) const {
  Image image(size);
  const Planes<float> out = image.add_layer(layer::kBeauty);
  parallel_for(values.size(), [&](size_t i) {
    const float place = saturate((values[i] - low) / (high - low)) * static_cast<float>(stops.size() - 1);
    const size_t stop = std::min(static_cast<size_t>(place), stops.size() - 2);
    out.set(i, mix(stops[stop], stops[stop + 1], place - static_cast<float>(stop)));
  });
  return image;
}

}  // namespace lightproof::internal
