// A Component is one number for each pixel of an image: its luminance, one colour channel, or the luminance of one
// lobe. No component includes the image's emission.
#pragma once

#include "core/image.h"

namespace lightproof::internal {

struct Component {
  std::string name;
  std::string layer;
  Double3 weights;  // The component is the layer's channels, summed with these weights.
  // These name where an average of runs stores the variance of its value, the variance of one run, and each run's mean.
  std::string variance_channel, noise_channel, run_means_key;

  bool is_in(const Image& image) const { return image.has_layer(layer); }
  // Returns whether `channel` belongs to this component's layer.
  bool reads(const std::string& channel) const;
  std::vector<float> values(const Image& image) const;
  double mean(const Image& image) const;
  // Returns each run's mean from the image's header, or nothing unless the image is an average of runs.
  std::vector<double> run_means(const Image& image) const;
};

// Returns every component, with luminance first.
std::span<const Component> components();
inline const Component& luminance_component() { return components().front(); }

// Multiplies the image's light by `scale`, and its variances and its runs' means to match.
void apply_scale(Image& image, double scale);

// Moves out the channels that belong to no component, and that no comparison reads.
Image split_off_other_channels(Image& image);

}  // namespace lightproof::internal
