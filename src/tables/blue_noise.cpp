// This file makes spatiotemporal blue noise by filling voids (Ulichney 1993), with the energy of Wolfe, Morrical,
// Akenine-Moller and Ramamoorthi 2022: a point repels others in its own frame, and others in its own pixel.
#include <algorithm>

#include "core/random.h"
#include "tables/tables.h"

namespace lightproof::internal {
namespace {

constexpr int kFramePixels = kBlueNoiseSide * kBlueNoiseSide;
constexpr int kReach = 12;

// The energy is a Gaussian with a faint wide tail, which spreads the first points while they are still far apart.
float repulsion(int distance_squared) {
  const auto d = static_cast<float>(distance_squared);
  return std::exp(-d / (2 * square(1.9f))) + 1e-3f * std::exp(-d / (2 * square(5.0f)));
}

void add_point(std::vector<float>& energy, int frame, int pixel) {
  const auto wrap = [](int x) { return (x + kBlueNoiseSide) % kBlueNoiseSide; };
  static const std::vector<float> by_distance_squared = [] {
    std::vector<float> table(2 * kReach * kReach + 1);
    for (size_t i = 0; i < table.size(); ++i) table[i] = repulsion(static_cast<int>(i));
    return table;
  }();
  for (int dy = -kReach; dy <= kReach; ++dy) {
    const int row = frame * kFramePixels + wrap(pixel / kBlueNoiseSide + dy) * kBlueNoiseSide;
    for (int dx = -kReach; dx <= kReach; ++dx)
      energy[row + wrap(pixel % kBlueNoiseSide + dx)] += by_distance_squared[dx * dx + dy * dy];
  }
  for (int dt = -kReach; dt <= kReach; ++dt) {
    energy[(frame + dt + kBlueNoiseFrames) % kBlueNoiseFrames * kFramePixels + pixel] +=
        by_distance_squared[square(dt)];
  }
  energy[frame * kFramePixels + pixel] = kInfinity;
}

}  // namespace

std::vector<uint16_t> make_blue_noise() {
  std::vector<uint16_t> ranks(static_cast<size_t>(kFramePixels) * kBlueNoiseFrames);
  std::vector<float> energy(ranks.size());
  // Without this jitter, ties would settle into a lattice.
  for (size_t i = 0; i < energy.size(); ++i) energy[i] = 1e-3f * to_unit(hash(1U, i));
  for (int rank = 0; rank < kFramePixels; ++rank) {
    for (int turn = 0; turn < kBlueNoiseFrames; ++turn) {
      const int frame = (13 * turn + rank) % kBlueNoiseFrames;
      const auto first = energy.begin() + static_cast<ptrdiff_t>(frame) * kFramePixels;
      const int pixel = static_cast<int>(std::min_element(first, first + kFramePixels) - first);
      ranks[frame * kFramePixels + pixel] = static_cast<uint16_t>(rank);
      add_point(energy, frame, pixel);
    }
  }
  return ranks;
}

}  // namespace lightproof::internal
