#include "core/component.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "core/parallel.h"

namespace lightproof::internal {

std::span<const Component> components() {
  static const Double3 luminous(0.2126, 0.7152, 0.0722);
  static const std::vector<Component> table{
      {"luminance", layer::kBeauty, luminous, layer::kLuminanceVariance, layer::kLuminanceNoise, "run_means"},
      {"red", layer::kBeauty, {1, 0, 0}, "variance.R", "noise.R", "run_means_red"},
      {"green", layer::kBeauty, {0, 1, 0}, "variance.G", "noise.G", "run_means_green"},
      {"blue", layer::kBeauty, {0, 0, 1}, "variance.B", "noise.B", "run_means_blue"},
      {"diffuse", layer::kDiffuse, luminous, layer::kDiffuseVariance, "noise_diffuse.Y", "run_means_diffuse"},
      {"specular", layer::kSpecular, luminous, layer::kSpecularVariance, "noise_specular.Y", "run_means_specular"}};
  return table;
}

bool Component::reads(const std::string& channel) const {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int c) { return channel == channel_name(layer, c); });
}

std::vector<float> Component::values(const Image& image) const {
  const auto weigh = [&](const auto& rgb) {
    return parallel_map(image.pixel_count(), [&](size_t i) { return dot(Double3(rgb[i]), weights); });
  };
  return layer.empty() ? weigh(ReflectedLight(image)) : weigh(image.layer(layer));
}

double Component::mean(const Image& image) const {
  if (layer.empty() && image.has_layer(layer::kEmission)) return mean_of(values(image));
  const Planes<const float> rgb = image.layer(layer);
  double sum = 0;
  for (int c = 0; c < 3; ++c) sum += weights[c] == 0 ? 0 : weights[c] * mean_of(rgb.channels[c]);
  return sum;
}

std::vector<double> Component::run_means(const Image& image) const {
  std::istringstream stored(image.header_entry(run_means_key));
  return {std::istream_iterator<double>(stored), {}};
}

void apply_scale(Image& image, double scale) {
  for (const auto& [name, unscaled] : image.channels()) {
    if (name == layer::kDepth) continue;
    const bool is_variance = name.starts_with(layer::kVariance) || name.starts_with(layer::kNoise);
    for (float& value : image.add_channel(name))
      value = static_cast<float>(value * (is_variance ? square(scale) : scale));
  }
  for (const Component& component : components()) {
    std::vector<double> means = component.run_means(image);
    for (double& mean : means) mean *= scale;
    image.header[component.run_means_key] = fmt::to_string(fmt::join(means, " "));
  }
}

Image split_off_other_channels(Image& image) {
  std::vector<std::string> names;
  for (const auto& [name, values] : image.channels()) {
    const auto owns = [&](const Component& c) {
      return c.reads(name) || name == c.variance_channel || name == c.noise_channel;
    };
    if (std::ranges::none_of(components(), owns) && !name.starts_with(layer::kEmission)) names.push_back(name);
  }
  Image others(image.size());
  for (const std::string& name : names) others.set_channel(name, image.take_channel(name));
  return others;
}

}  // namespace lightproof::internal
