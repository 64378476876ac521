#include "analysis/emission.h"

#include "core/parallel.h"

namespace lightproof {

void drop_emission(Image& image) {
  for (int c = 0; c < 3; ++c) image.take_channel(channel_name(layer::kEmission, c));
}

void take_emission_from(const Image& reference, const Signal& reflected, Image& test) {
  drop_emission(test);
  if (mean_emission(reference) == 0) return;
  const Planes<const float> emitted = reference.layer(layer::kEmission);
  const ReflectedLight truth(reference);
  const Planes<float> emission = test.add_layer(layer::kEmission);
  parallel_for(test.pixel_count(), [&, seen = test.beauty()](size_t i) {
    // On a bright bulb, half floats or another pixel filter change the value by more than the lights ever could. Such
    // a difference is put down to the emission, and the pixel then says nothing of the lights.
    const double most_from_lights = 4 * sqrt(reflected.error_scale(i));
    const bool is_swamped =
        luminance(emitted[i]) > most_from_lights && abs(luminance(seen[i] - emitted[i] - truth[i])) > most_from_lights;
    emission.set(i, is_swamped ? seen[i] - truth[i] : emitted[i]);
  });
}

double mean_emission(const Image& image) {
  if (!image.has_layer(layer::kEmission)) return 0;
  const auto [red, green, blue] = image.layer(layer::kEmission).channels;
  return luminance(Double3(mean_of(red), mean_of(green), mean_of(blue)));
}

}  // namespace lightproof
