#include "core/run_average.h"

#include <fmt/format.h>

#include <utility>

#include "core/parallel.h"

namespace lightproof::internal {

// Welford's update is done in place, since these are the largest buffers of a simulation.
void RunAverage::add(const Image& run) {
  LP_ASSERT(runs_ == 0 || run.size() == image_.size());
  if (runs_ == 0) image_ = Image(run.size());
  if (runs_ == 0 && run.has_layer(layer::kEmission)) image_.add_layer(layer::kEmission);
  const float share = 1 / static_cast<float>(++runs_);
  for (const Component& component : components()) {
    if (!component.is_in(run) || (runs_ > 1 && !component.is_in(image_))) {
      for (int c = 0; c < 3; ++c) image_.take_channel(channel_name(component.layer, c));
      image_.take_channel(component.noise_channel);
      image_.header.erase(component.run_means_key);
      continue;
    }
    std::string& means = image_.header[component.run_means_key];
    means += fmt::format("{}{}", means.empty() ? "" : " ", component.mean(run));
    const Planes<float> mean = image_.add_layer(component.layer);
    if (runs_ == 1) continue;
    const std::span<float> squares = image_.add_channel(component.noise_channel);
    const auto add_squares = [&](const auto& now, const auto& before) {
      parallel_for(squares.size(), [&, weights = Rgb(component.weights)](size_t i) {
        squares[i] += square(dot(now[i] - before[i], weights)) * (1 - share);
      });
    };
    if (component.layer.empty()) {
      add_squares(ReflectedLight(run), ReflectedLight(image_));
    } else {
      add_squares(run.layer(component.layer), mean);
    }
  }
  for (const auto& [name, values] : run.channels()) {
    const bool is_averaged = name.starts_with(layer::kEmission) ||
                             std::ranges::any_of(components(), [&](const Component& c) { return c.reads(name); });
    if (!is_averaged || !image_.has_channel(name)) continue;
    const std::span<float> mean = image_.add_channel(name);
    parallel_for(mean.size(), [&, now = values.data()](size_t i) { mean[i] += (now[i] - mean[i]) * share; });
  }
}

Image RunAverage::finish(const Image& last_run) {
  const auto runs = static_cast<float>(std::exchange(runs_, 0));
  Image image = std::exchange(image_, {});
  image.header.insert(last_run.header.begin(), last_run.header.end());
  if (runs == 1) return image;
  image.copy_layer(layer::kSingleRun, last_run.beauty());
  for (const Component& component : components()) {
    if (!component.is_in(image)) continue;
    const std::span<float> noise = image.add_channel(component.noise_channel);
    const std::span<float> variance = image.add_channel(component.variance_channel);
    parallel_for(noise.size(), [&](size_t i) {
      noise[i] /= runs - 1;
      variance[i] = noise[i] / runs;
    });
  }
  return image;
}

}  // namespace lightproof::internal
