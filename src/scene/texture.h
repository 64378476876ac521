// This file looks up textures. It uses no mip maps, since a reference integrates the texture itself over the pixel.
#pragma once

#include "scene/light.h"

namespace lightproof::internal {

enum class Wrap : uint8_t { kRepeat, kClamp, kMirror };

struct TextureFilter {
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  bool nearest = false;
};

inline constexpr float kPerWord = 1.0f / UINT16_MAX;

// Texels are either linear floats, or 8-bit or 16-bit numbers with a table that decodes the colours. Their one to four
// channels are grey, grey and alpha, RGB or RGBA. Row 0 is at v = 0, the top.
struct TextureView {
  Int2 size;
  int channels = 4;
  const uint8_t* bytes = nullptr;
  const uint16_t* words = nullptr;
  const float* to_linear = nullptr;
  const Float4* floats = nullptr;

  LP_HD Float4 texel(int x, int y) const {
    const size_t index = static_cast<size_t>(y) * size.x + x;
    if (floats != nullptr) return floats[index];
    if (words != nullptr) return decode(words + index * channels);
    return decode(bytes + index * channels);
  }

  const void* address(size_t index) const {
    if (floats != nullptr) return floats + index;
    return words != nullptr ? static_cast<const void*>(words + index * channels) : bytes + index * channels;
  }

 private:
  template <class Code>
  LP_HD Float4 decode(const Code* codes) const {
    const size_t step = channels >= 3 ? 1 : 0;
    const Rgb color(to_linear[codes[0]], to_linear[codes[step]], to_linear[codes[2 * step]]);
    if (channels % 2 != 0) return {color, 1};
    const auto alpha = static_cast<float>(codes[channels - 1]);
    return {color, sizeof(Code) == 1 ? alpha / UINT8_MAX : alpha * kPerWord};
  }
};

// Brings a coordinate into [0, 1].
LP_HD float wrap_coordinate(float u, Wrap wrap) {
  if (wrap == Wrap::kRepeat) return fraction(u);
  return wrap == Wrap::kClamp ? saturate(u) : 1 - abs(2 * fraction(0.5f * u) - 1);
}

// Wraps a texel index that is at most one step outside the texture.
LP_HD int wrap_texel(int i, int size, Wrap wrap) {
  if (wrap == Wrap::kRepeat && (i < 0 || i >= size)) return i < 0 ? size - 1 : 0;
  return clamp(i, 0, size - 1);
}

LP_OUTLINE Float4 sample_texture(const TextureView& texture, Float2 uv, TextureFilter filter) {
  const Int2 size = texture.size;
  const float x = wrap_coordinate(uv.x, filter.wrap_u) * static_cast<float>(size.x);
  const float y = wrap_coordinate(uv.y, filter.wrap_v) * static_cast<float>(size.y);
  const auto fetch = [&](int column, int row) {
    return texture.texel(wrap_texel(column, size.x, filter.wrap_u), wrap_texel(row, size.y, filter.wrap_v));
  };
  if (filter.nearest) return fetch(static_cast<int>(x), static_cast<int>(y));
  const int right = static_cast<int>(x + 0.5f);  // NOLINT(bugprone-incorrect-roundings): x is not negative
  const int below = static_cast<int>(y + 0.5f);  // NOLINT(bugprone-incorrect-roundings)
  const float across = x + 0.5f - static_cast<float>(right);
  return mix(mix(fetch(right - 1, below - 1), fetch(right, below - 1), across),
             mix(fetch(right - 1, below), fetch(right, below), across), y + 0.5f - static_cast<float>(below));
}

// Prefetches the texels around `uv` into the cache.
inline void prefetch_texture(const TextureView& texture, Float2 uv, TextureFilter filter) {
  const auto x = static_cast<size_t>(wrap_coordinate(uv.x, filter.wrap_u) * static_cast<float>(texture.size.x - 1));
  const float y = wrap_coordinate(uv.y, filter.wrap_v) * static_cast<float>(texture.size.y);
  for (const float half : {-0.5f, 0.5f}) {
    const size_t index =
        static_cast<size_t>(clamp(static_cast<int>(y + half), 0, texture.size.y - 1)) * texture.size.x + x;
    LP_PREFETCH(texture.address(index));
  }
}

// The middle of a lat-long image lies along -z, and its top along +y.
LP_HD Float2 lat_long_uv(const Float3& d) {
  return {0.5f + atan2(d.x, -d.z) * (0.5f * kInvPi), atan2(sqrt(d.x * d.x + d.z * d.z), d.y) * kInvPi};
}

LP_HD Float3 lat_long_direction(Float2 uv) {
  const SinCos<float> azimuth = sin_cos_turns(uv.x - 0.5f);
  const SinCos<float> polar = sin_cos_turns(0.5f * uv.y);
  return {polar.sin * azimuth.sin, polar.cos, -polar.sin * azimuth.cos};
}

}  // namespace lightproof::internal
