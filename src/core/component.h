// One number for each pixel of an image: its luminance, one of its colours, or the luminance of one lobe. None of them
// includes the image's emission.
#pragma once

#include "core/image.h"

namespace lightproof::internal {

struct Component {
  std::string name;
  std::string layer;
  Double3 weights;  // of the layer's channels
  // Where an average of runs keeps the variance of its value, that of one run, and each run's mean.
  std::string variance_channel, noise_channel, run_means_key;

  bool is_in(const Image& image) const { return image.has_layer(layer); }
  // Whether that channel is one of its layer's.
  bool reads(const std::string& channel) const;
  std::vector<float> values(const Image& image) const;
  double mean(const Image& image) const;
  // From the header; empty unless the image is an average of runs.
  std::vector<double> run_means(const Image& image) const;
};

// Luminance comes first.
std::span<const Component> components();
inline const Component& luminance_component() { return components().front(); }

// Multiplies the image's light by `scale`, and its variances and its runs' means to match.
void apply_scale(Image& image, double scale);

// Moves out the channels that belong to no component, and that no comparison reads.
Image split_off_other_channels(Image& image);

}  // namespace lightproof::internal
