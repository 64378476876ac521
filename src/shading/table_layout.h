// This file defines the layout of the tables that src/tables computes during the build.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

// Rows step evenly in roughness, and columns in sqrt(1 - cos(view angle)).
inline constexpr int kLtcTableSize = 48;

// Holds a linearly transformed cosine that fits a GGX lobe, in a frame with z along the mirror direction and y normal
// to the plane of incidence.
struct alignas(16) LtcEntry {
  // The matrix that takes directions to the cosine's space is [xx, 0, alpha xz; 0, 1, 0; alpha zx, 0, alpha zz].
  // In this frame, and with alpha taken out, the entries vary slowly enough to interpolate even for a sharp lobe.
  float xx = 1, xz = 0, zx = 0, zz = 1;
  // The lobe's albedo is f0_albedo F0 + f90_albedo F90.
  float f0_albedo = 0, f90_albedo = 0;

  friend LP_HD LtcEntry operator+(const LtcEntry& a, const LtcEntry& b) {
    return {a.xx + b.xx, a.xz + b.xz, a.zx + b.zx, a.zz + b.zz, a.f0_albedo + b.f0_albedo, a.f90_albedo + b.f90_albedo};
  }
  friend LP_HD LtcEntry operator*(const LtcEntry& a, float s) {
    return {a.xx * s, a.xz * s, a.zx * s, a.zz * s, a.f0_albedo * s, a.f90_albedo * s};
  }
};

// The blue noise holds 16-bit ranks that tile in x, y and time. Each frame holds every rank once.
inline constexpr int kBlueNoiseSide = 64;
inline constexpr int kBlueNoiseFrames = 32;
inline constexpr int kBlueNoiseRankBits = 12;

}  // namespace lightproof::internal
