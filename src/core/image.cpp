#include "core/image.h"

#include <algorithm>

#include "core/parallel.h"

namespace lightproof::internal {
std::string channel_name(const std::string& layer, int index) {
  const char letter = (layer == layer::kNormal ? "XYZ" : "RGB")[index];
  return layer.empty() ? std::string(1, letter) : layer + '.' + letter;
}

void Image::add_channels(const std::vector<std::string>& names) {
  for (const std::string& name : names) channels_.try_emplace(name);
  parallel_for(names.size(), [&](size_t i) { channels_.at(names[i]).resize(pixel_count()); });
}

std::span<float> Image::add_channel(const std::string& name) {
  // Finding an existing channel leaves the map unchanged, so many threads may do that at once.
  const auto found = channels_.find(name);
  return (found != channels_.end() ? found : channels_.try_emplace(name, pixel_count()).first)->second;
}

Planes<float> Image::add_layer(const std::string& name) {
  return {{add_channel(channel_name(name, 0)), add_channel(channel_name(name, 1)), add_channel(channel_name(name, 2))}};
}

bool Image::has_layer(const std::string& name) const {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int c) { return has_channel(channel_name(name, c)); });
}

Planes<const float> Image::layer(const std::string& name) const {
  return {{channel(channel_name(name, 0)), channel(channel_name(name, 1)), channel(channel_name(name, 2))}};
}

void Image::copy_layer(const std::string& name, const Planes<const float>& source) {
  const Planes<float> target = add_layer(name);
  for (int c = 0; c < 3; ++c) std::ranges::copy(source.channels[c], target.channels[c].begin());
}

void Image::add_to_layer(const std::string& name, const Planes<const float>& more) {
  const Planes<float> sum = add_layer(name);
  parallel_for(pixel_count(), [&](size_t i) { sum.set(i, sum[i] + more[i]); });
}

std::vector<float> Image::take_channel(const std::string& name) {
  auto node = channels_.extract(name);
  return node.empty() ? std::vector<float>() : std::move(node.mapped());
}

void Image::accumulate(const Image& other) {
  LP_ASSERT(other.size() == size());
  for (const auto& [name, values] : other.channels_) {
    const std::span<float> sum = add_channel(name);
    parallel_for(sum.size(), [&, more = values.data()](size_t i) { sum[i] += more[i]; });
  }
}

ReflectedLight::ReflectedLight(const Image& image) : all_(image.beauty()) {
  if (image.has_layer(layer::kEmission)) emission_ = image.layer(layer::kEmission);
  if (image.has_layer(layer::kDiffuse) && image.has_layer(layer::kSpecular))
    lobes_ = {image.layer(layer::kDiffuse), image.layer(layer::kSpecular)};
}

// On a bright bulb, beauty minus emission is mostly rounding error, while the lobes keep their precision. Another
// renderer's lobes need not add up to its image, so their sum is used only where it agrees with the difference.
Rgb ReflectedLight::less_emission(size_t pixel, const Rgb& emitted) const {
  const Rgb difference = all_[pixel] - emitted;
  if (!lobes_ || max_component(emitted) == 0) return difference;
  const Rgb sum = (*lobes_)[0][pixel] + (*lobes_)[1][pixel];
  return max_component(abs(sum - difference)) <= 1e-6f * max_component(emitted) ? sum : difference;
}

Image to_display(Int2 size, const Planes<const float>& linear, std::optional<double> ev100) {
  const auto exposure = static_cast<float>(std::exp2(-ev100.value_or(0)));
  Image result(size);
  const Planes<float> display = result.add_layer(layer::kBeauty);
  parallel_for(result.pixel_count(), [&](size_t i) {
    for (int c = 0; c < 3; ++c) {
      const float exposed = clamp(linear.channels[c][i] * exposure, 0.0f, 100.0f);
      display.channels[c][i] = linear_to_srgb(saturate(ev100 ? aces_curve(exposed) : exposed));
    }
  });
  return result;
}

double meter_ev100(const Image& image) {
  constexpr double kMiddleGrey = 0.18;
  const Planes<const float> rgb = image.beauty();
  // Without a floor, the faint edges of lights would set the exposure.
  const double floor = 0.3 * reflected_or_all(mean_reflected_luminance(image), mean_luminance(image));
  double log_sum = 0;
  double count = 0;
  for (size_t i = 0; i < image.pixel_count(); ++i) {
    if (luminance(rgb[i]) <= 0) continue;
    log_sum += std::log2(max(luminance(Double3(rgb[i])), floor) / kMiddleGrey);
    ++count;
  }
  return count == 0 ? 0 : std::round(10 * log_sum / count) / 10;
}

double mean_of(std::span<const float> values) {
  return parallel_sum(values.size(), [&](size_t i) { return values[i]; }) / static_cast<double>(values.size());
}

double mean_luminance(const Image& image) {
  const auto [red, green, blue] = image.beauty().channels;
  return luminance(Double3(mean_of(red), mean_of(green), mean_of(blue)));
}

double mean_reflected_luminance(const Image& image) {
  const ReflectedLight light(image);
  return parallel_sum(image.pixel_count(), [&](size_t i) { return luminance(Double3(light[i])); }) /
         static_cast<double>(image.pixel_count());
}

}  // namespace lightproof::internal
