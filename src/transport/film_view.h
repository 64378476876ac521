// This file holds the running sums of a render, in double precision.
//
// Samples come in batches. Each batch is a fresh scramble of the Sobol points, so the batches' means are independent
// and their spread gives an honest variance, which the spread of single stratified samples would not.
#pragma once

#include "core/image.h"
#include "core/tiling.h"

namespace lightproof::internal {

// Each value is the first channel of one sum.
enum FilmChannel : uint8_t {
  kDirectDiffuse = 0,
  kDirectSpecular = 3,
  kEmitted = 6,
  kAlbedo = 9,
  kNormal = 12,
  kDepth = 15,
  kHitCount = 16,
  kBatchMean = 17,     // This is the RGB mean over batches.
  kBatchSquares = 20,  // These are the sums of squared deviations from that mean, for RGB and luminance.
  kLobeMeans = 24,     // This mean and the squares that follow are for diffuse and specular luminance.
  kLobeSquares = 26,
  // A film that needs none of the following channels ends here.
  kIndirectDiffuse = 28,
  kIndirectSpecular = 31,
  kLightGroups = 34,  // Each light group has three channels.
};

class FilmPixel {
 public:
  FilmPixel() = default;
  LP_HD explicit FilmPixel(double* first) : first_(first) {}

  LP_HD double& operator[](int channel) const { return first_[static_cast<ptrdiff_t>(channel) * kTilePixels]; }
  LP_HD Double3 rgb(int channel) const { return {(*this)[channel], (*this)[channel + 1], (*this)[channel + 2]}; }

  template <class T>
  LP_HD void add(int channel, const Vec3<T>& value) const {
    if (value.x == 0 && value.y == 0 && value.z == 0) return;
    LP_UNROLL
    for (int c = 0; c < 3; ++c) (*this)[channel + c] += value[c];
  }

  LP_HD void add_surface(const Rgb& albedo, const Float3& normal, float depth_m) const {
    add(kAlbedo, albedo);
    add(kNormal, normal);
    (*this)[kDepth] += depth_m;
    (*this)[kHitCount] += 1;
  }

  LP_HD void add_to_group(int group, const Rgb& value) const {
    if (group >= 0) add(kLightGroups + 3 * group, value);
  }

  // Applies Welford's update with the light that was added since the last of the `earlier` batches.
  LP_HD void finish_batch(int earlier, int batch_size, bool has_indirect) const {
    const Double3 diffuse = rgb(kDirectDiffuse) + (has_indirect ? rgb(kIndirectDiffuse) : Double3());
    const Double3 specular = rgb(kDirectSpecular) + (has_indirect ? rgb(kIndirectSpecular) : Double3());
    const double per_sample = 1.0 / (static_cast<double>(batch_size) * (earlier + 1));
    // The mean moves by a known fraction of the batch's deviation, so the step gives that deviation back.
    const double weight = static_cast<double>(earlier) * (earlier + 1);
    const Double3 step = (diffuse + specular + rgb(kEmitted)) * per_sample - rgb(kBatchMean);
    add(kBatchMean, step);
    add(kBatchSquares, step * step * weight);
    (*this)[kBatchSquares + 3] += square(luminance(step)) * weight;
    for (int lobe = 0; lobe < 2; ++lobe) {
      const double lobe_step = luminance(lobe == 0 ? diffuse : specular) * per_sample - (*this)[kLobeMeans + lobe];
      (*this)[kLobeMeans + lobe] += lobe_step;
      (*this)[kLobeSquares + lobe] += square(lobe_step) * weight;
    }
  }

 private:
  double* first_ = nullptr;
};

// Within a tile each channel is contiguous, so that neighbouring threads touch neighbouring words.
struct FilmView {
  Tiling tiling;
  double* sums = nullptr;
  const int* batch_size = nullptr;  // Each tile has its own batch size.
  int channel_count = 0;
  int batch_count = 0;                 // Every tile has finished this many batches.
  int tiles_ahead = 0;                 // This many tiles, from the first, have finished one batch more.
  const Int2* tile_corners = nullptr;  // These say where each tile lies in the frame. This is null for a whole frame.

  LP_HD Int2 frame_pixel(int index) const {
    return tile_corners == nullptr ? tiling.pixel(index)
                                   : tile_corners[index / kTilePixels] + Tiling::pixel_in(index % kTilePixels, 1);
  }

  LP_HD int batches_in(int tile) const {
    return sums == nullptr || batch_size[tile] == 0 ? 0 : batch_count + (tile < tiles_ahead ? 1 : 0);
  }

  LP_HD FilmPixel pixel(int index) const {
    return FilmPixel(sums + static_cast<ptrdiff_t>(index / kTilePixels) * channel_count * kTilePixels +
                     index % kTilePixels);
  }

  LP_HD void finish_batch(int index) const {
    pixel(index).finish_batch(batch_count, batch_size[index / kTilePixels], channel_count > kIndirectDiffuse);
  }

  LP_HD double emitted_at(int index) const {
    const int tile = index / kTilePixels;
    const double samples = batches_in(tile) == 0 ? 0 : static_cast<double>(batch_size[tile]) * batches_in(tile);
    return samples == 0 ? 0 : luminance(pixel(index).rgb(kEmitted)) / samples;
  }

  // Returns the factor that turns a sum of squared deviations into the variance of the mean.
  LP_HD double variance_scale(int tile) const {
    const double batches = batches_in(tile);
    return batches > 1 ? 1 / (batches * (batches - 1)) : 0;
  }
};

// This kernel normalises one sum of each pixel, and adds it to a channel of the finished image, stored in rows.
struct DevelopChannel {
  static constexpr int kNoChannel = -1;
  enum class Divisor : uint8_t { kOne, kSamples, kHits, kBatchPairs };

  FilmView film;
  int channel = 0;
  Divisor divisor = Divisor::kOne;
  int second_channel = kNoChannel;  // This channel, if any, is added to the first.
  float* out = nullptr;

  LP_HD void operator()(int index) const {
    const Int2 p = film.tiling.pixel(index);
    const int tile = index / kTilePixels;
    if (!film.tiling.contains(p) || film.batches_in(tile) == 0) return;
    const FilmPixel pixel = film.pixel(index);
    double value = pixel[channel] + (second_channel != kNoChannel ? pixel[second_channel] : 0);
    if (divisor == Divisor::kSamples) value /= static_cast<double>(film.batch_size[tile]) * film.batches_in(tile);
    if (divisor == Divisor::kHits) value /= max(pixel[kHitCount], 1.0);
    if (divisor == Divisor::kBatchPairs) value *= film.variance_scale(tile);
    out[film.tiling.in_rows(p)] += static_cast<float>(value);
  }
};

// Points to the exact part of an image that was set aside, stored in rows. The pointers are null if there is none.
struct KeptPart {
  using Layer = std::array<const float*, 3>;
  Layer rgb{}, emission{};

  LP_HD float luminance_at(size_t place) const { return luminance_of(rgb, place); }
  LP_HD float emitted_at(size_t place) const { return luminance_of(emission, place); }

  static LP_HD float luminance_of(const Layer& layer, size_t place) {
    return layer[0] == nullptr ? 0 : luminance(Rgb(layer[0][place], layer[1][place], layer[2][place]));
  }
};

// Holds sums over a tile's pixels.
struct TileError {
  double pixels = 0;
  double luminance = 0, emitted = 0;
  double relative_variance = 0, partners_relative_variance = 0;
};

// This kernel sums the luminance and the relative variance of each tile's pixels.
struct MeasureTile {
  FilmView film, partner;
  KeptPart kept;
  double mean_luminance = 0;
  TileError* out = nullptr;

  LP_HD void operator()(int tile) const {
    TileError error;
    const bool has_partner = partner.batches_in(tile) > 0;
    for (int index = tile * kTilePixels; index < (tile + 1) * kTilePixels && film.batch_size[tile] > 0; ++index) {
      const Int2 p = film.tiling.pixel(index);
      if (!film.tiling.contains(p)) continue;
      const double value = luminance(film.pixel(index).rgb(kBatchMean)) + kept.luminance_at(film.tiling.in_rows(p)) +
                           (has_partner ? luminance(partner.pixel(index).rgb(kBatchMean)) : 0);
      const auto relative_variance = [&](const FilmView& part) {
        return part.pixel(index)[kBatchSquares + 3] * part.variance_scale(tile) /
               relative_error_scale(value, mean_luminance);
      };
      ++error.pixels;
      error.luminance += value;
      error.emitted += film.emitted_at(index) + partner.emitted_at(index) + kept.emitted_at(film.tiling.in_rows(p));
      error.relative_variance += relative_variance(film);
      if (has_partner) error.partners_relative_variance += relative_variance(partner);
    }
    out[tile] = error;
  }
};

}  // namespace lightproof::internal
