#include "analysis/run_average.h"

#include "core/parallel.h"

namespace lightproof {

void RunAverage::add(const Image& run) {
  const Planes<const float> rgb = run.beauty();
  const auto earlier = static_cast<double>(run_means_.size());
  pixels_.resize(run.pixel_count());
  parallel_for(pixels_.size(), [&](size_t i) {
    const Double3 deviation = Double3(rgb[i]) - pixels_[i].mean;
    pixels_[i].mean += deviation / (earlier + 1);
    pixels_[i].luminance_squares += square(luminance(deviation)) * earlier / (earlier + 1);
  });
  run_means_.push_back(mean_luminance(run));
  last_run_ = Image(run.size());
  last_run_.header = run.header;
  last_run_.copy_layer(layer::kSingleRun, rgb);
}

Image RunAverage::image() const {
  Image image = last_run_;
  const auto runs = static_cast<double>(run_means_.size());
  const Planes<float> mean = image.add_layer(layer::kBeauty);
  const std::span<float> noise = image.add_channel(layer::kLuminanceNoise);
  const std::span<float> variance = image.add_channel(layer::kLuminanceVariance);
  parallel_for(pixels_.size(), [&](size_t i) {
    mean.set(i, Rgb(pixels_[i].mean));
    noise[i] = static_cast<float>(pixels_[i].luminance_squares / (runs - 1));
    variance[i] = static_cast<float>(pixels_[i].luminance_squares / (runs - 1) / runs);
  });
  return image;
}

}  // namespace lightproof
