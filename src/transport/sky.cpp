#include "transport/sky.h"

#include <numeric>
#include <span>

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// Fills `table` with the cumulative distribution of the weights, and returns their sum.
double accumulate_shares(const std::vector<double>& weights, std::span<float> table) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double sum = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    sum += total > 0 ? weights[i] / total : 1.0 / static_cast<double>(weights.size());
    table[i + 1] = static_cast<float>(sum);
  }
  table[weights.size()] = 1;
  return total;
}

// Returns the mean luminance of the bilinear image over a texel's square, which takes in a little of each neighbour.
double cell_luminance(const Texture& texture, int x, int y) {
  constexpr std::array<double, 3> kWeights{0.125, 0.75, 0.125};
  double sum = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const size_t row = wrap_texel(y + tap / 3 - 1, texture.size.y, Wrap::kClamp);
    const size_t index = row * texture.size.x + wrap_texel(x + tap % 3 - 1, texture.size.x, Wrap::kRepeat);
    sum += kWeights[tap / 3] * kWeights[tap % 3] * luminance(texture.floats[index].xyz);
  }
  return sum;
}

}  // namespace

SkyTables tabulate_sky(const Scene& scene) {
  if (!scene.has_sky()) return {};
  const Texture* texture = scene.sky.texture == kNone ? nullptr : &scene.textures[scene.sky.texture];
  SkyTables tables{texture != nullptr ? texture->size : Int2{1, 64}, {}};
  const auto width = static_cast<size_t>(tables.size.x);
  const auto height = static_cast<size_t>(tables.size.y);
  tables.shares.resize(height + 1 + height * (width + 1));

  std::vector<double> row_weights(height);
  parallel_for(height, [&](size_t y) {
    std::vector<double> weights(width, 1.0);
    for (size_t x = 0; x < width && texture != nullptr; ++x) {
      weights[x] = cell_luminance(*texture, static_cast<int>(x), static_cast<int>(y));
    }
    const double sin_polar = std::sin(std::numbers::pi * (static_cast<double>(y) + 0.5) / static_cast<double>(height));
    row_weights[y] =
        sin_polar * accumulate_shares(weights, std::span(tables.shares).subspan(height + 1 + y * (width + 1)));
  });
  accumulate_shares(row_weights, tables.shares);
  return tables;
}

}  // namespace lightproof::internal
