#include "analysis/luminance_planes.h"

#include "core/parallel.h"

namespace lightproof {
namespace {

// A file from elsewhere may have variances for its colours only. Their errors are then taken to move together, as
// those of a renderer mostly do.
std::vector<float> read_variance(const Image& image, const char* luminance_channel, const char* color_layer) {
  if (image.has_channel(luminance_channel))
    return {image.channel(luminance_channel).begin(), image.channel(luminance_channel).end()};
  if (!image.has_layer(color_layer)) return {};
  const Planes<const float> colors = image.layer(color_layer);
  std::vector<float> variance(image.pixel_count());
  parallel_for(variance.size(), [&](size_t i) {
    variance[i] = square(luminance(Rgb(safe_sqrt(colors[i].x), safe_sqrt(colors[i].y), safe_sqrt(colors[i].z))));
  });
  return variance;
}

}  // namespace

LuminancePlanes::LuminancePlanes(const Image& image)
    : size(image.size()),
      value(image.pixel_count()),
      variance(read_variance(image, layer::kLuminanceVariance, layer::kVariance)),
      noise(read_variance(image, layer::kLuminanceNoise, layer::kNoise)),
      mean(mean_luminance(image)) {
  const Planes<const float> rgb = image.beauty();
  parallel_for(value.size(), [&](size_t i) { value[i] = luminance(Double3(rgb[i])); });
}

}  // namespace lightproof
