#include "analysis/emission.h"

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// Returns the greatest value within two pixels of each pixel, which is as far as a pixel filter reaches.
std::vector<float> greatest_nearby(std::vector<float> values, Int2 size) {
  constexpr int kReachPixels = 2;
  for (const bool is_across : {true, false}) {
    values = parallel_map(values.size(), [&](size_t i) {
      const auto place = static_cast<int>(is_across ? i % size.x : i / size.x);
      float most = 0;
      for (int step = -min(kReachPixels, place); step <= min(kReachPixels, (is_across ? size.x : size.y) - 1 - place);
           ++step)
        most = max(most, values[i + static_cast<ptrdiff_t>(step) * (is_across ? 1 : size.x)]);
      return most;
    });
  }
  return values;
}

// On or beside a bright bulb, half floats or another pixel filter change a pixel by more than the lights ever could.
// Such a difference is put down to the emission, and the pixel then says nothing of the lights.
void excuse_swamped_pixels(const Image& reference, const Signal& reflected, Image& test) {
  const ReflectedLight truth(reference);
  const Planes<const float> seen = test.beauty();
  const Planes<float> emission = test.add_layer(layer::kEmission);
  const std::vector<float> glow = greatest_nearby(
      parallel_map(test.pixel_count(), [&, own = reference.layer(layer::kEmission)](
                                           size_t i) { return max(luminance(own[i]), luminance(emission[i])); }),
      test.size());
  const auto is_swamped = [&](size_t i) {
    if (glow[i] == 0) return false;
    const double most_from_lights = 4 * sqrt(reflected.error_scale(i));
    return glow[i] > most_from_lights && abs(luminance(seen[i] - emission[i] - truth[i])) > most_from_lights;
  };
  // A glowing wall that takes much of the light is no bulb, and to excuse it would hide the method's error.
  const double excused =
      parallel_sum(test.pixel_count(), [&](size_t i) { return is_swamped(i) ? reflected.value[i] : 0; });
  if (excused > 0.1 * reflected.mean * static_cast<double>(test.pixel_count())) return;
  parallel_for(test.pixel_count(), [&](size_t i) {
    if (is_swamped(i)) emission.set(i, seen[i] - truth[i]);
  });
}

}  // namespace

std::vector<uint32_t> background_pixels(const Image& reference) {
  if (!reference.has_layer(layer::kEmission) || !reference.has_channel(layer::kDepth)) return {};
  const ReflectedLight reflected(reference);
  const std::span<const float> depth = reference.channel(layer::kDepth);
  std::vector<uint32_t> pixels;
  for (uint32_t i = 0; i < depth.size(); ++i) {
    if (depth[i] == 0 && max_component(reflected[i]) == 0) pixels.push_back(i);
  }
  return pixels;
}

size_t copy_background(const Image& reference, std::span<const uint32_t> background, Image& test) {
  if (background.empty()) return 0;
  const Planes<const float> truth = reference.beauty();
  const Planes<float> seen = test.add_layer(layer::kBeauty);
  const Planes<float> emission = test.add_layer(layer::kEmission);
  return static_cast<size_t>(parallel_sum(background.size(), [&](size_t k) {
    const bool differs = max_component(abs(seen[background[k]] - truth[background[k]])) > 0;
    seen.set(background[k], truth[background[k]]);
    emission.set(background[k], truth[background[k]]);
    return differs ? 1 : 0;
  }));
}

void estimate_emission(const Image& reference, const Signal& reflected, std::span<const uint32_t> background,
                       Image& test) {
  if (!reference.has_layer(layer::kEmission)) {
    drop_emission(test);
    return;
  }
  const bool has_its_own = test.has_layer(layer::kEmission);
  if (!has_its_own && background.empty() && mean_emission(reference) == 0) return;
  const Planes<float> emission = test.add_layer(layer::kEmission);
  const Planes<const float> seen = test.beauty();
  if (!has_its_own) {
    // An image that is too dark as a whole has not lost more than all of its reflected light.
    parallel_for(test.pixel_count(), [&, emitted = reference.layer(layer::kEmission)](size_t i) {
      emission.set(i, min(emitted[i], max(seen[i], Rgb())));
    });
  }
  parallel_for(background.size(), [&](size_t k) { emission.set(background[k], seen[background[k]]); });
  excuse_swamped_pixels(reference, reflected, test);
}

void drop_emission(Image& image) {
  for (int c = 0; c < 3; ++c) image.take_channel(channel_name(layer::kEmission, c));
}

double mean_emission(const Image& image) {
  if (!image.has_layer(layer::kEmission)) return 0;
  const auto [red, green, blue] = image.layer(layer::kEmission).channels;
  return luminance(Double3(mean_of(red), mean_of(green), mean_of(blue)));
}

}  // namespace lightproof::internal
