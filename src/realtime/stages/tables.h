// This file keeps the real-time methods' look-up tables on a device.
#pragma once

#include "core/random.h"
#include "device/device.h"
#include "shading/table_layout.h"

namespace lightproof::internal {

// Blue noise gives a number in [0, 1) for each pixel, frame and purpose, well spread over neighbouring pixels and
// frames.
// Each run and purpose sees the table under a random shift, and white noise fills the bits below the table's.
// So any one value is exactly uniform, and runs are independent.
struct BlueNoise {
  const uint16_t* ranks = nullptr;
  uint32_t seed = 0;
  int frame = 0;

  template <class Purpose>
  LP_HD float operator()(Int2 p, Purpose purpose) const {
    const uint32_t shift = hash(seed, purpose, frame / kBlueNoiseFrames);
    const uint32_t x = (p.x + shift) % kBlueNoiseSide;
    const uint32_t y = (p.y + (shift >> 8U)) % kBlueNoiseSide;
    const uint32_t t = (frame + (shift >> 16U)) % kBlueNoiseFrames;
    const uint32_t rank = ranks[(t * kBlueNoiseSide + y) * kBlueNoiseSide + x];
    const uint32_t white = mix_bits(shift + static_cast<uint32_t>(p.x + (p.y << 14) + frame) * 0x9e3779b9U);
    return to_unit(rank << (32U - kBlueNoiseRankBits) | white >> kBlueNoiseRankBits);
  }
};

struct RealtimeTables {
  explicit RealtimeTables(const Device& device);

  Buffer<LtcEntry> ltc;
  Buffer<uint16_t> blue_noise;
};

}  // namespace lightproof::internal
