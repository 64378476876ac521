#include "analysis/signal.h"

#include "analysis/estimate.h"
#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// A file from elsewhere may have variances for its colours only. Their errors are then taken to move together, as
// those of a renderer mostly do.
std::vector<float> read_variance(const Image& image, const Component& component, const std::string& channel,
                                 const char* color_layer) {
  if (image.has_channel(channel)) return {image.channel(channel).begin(), image.channel(channel).end()};
  if (!component.layer.empty() || !image.has_layer(color_layer)) return {};
  const Planes<const float> colors = image.layer(color_layer);
  return parallel_map(image.pixel_count(), [&](size_t i) {
    return square(
        dot(Double3(safe_sqrt(colors[i].x), safe_sqrt(colors[i].y), safe_sqrt(colors[i].z)), component.weights));
  });
}

// At the edge of a bulb, nearly all of a path-traced pixel's variance comes from emission.
// The lobes' variances bound the rest.
void leave_out_emission(const Image& image, std::span<float> variance) {
  if (!image.has_layer(layer::kEmission) || !image.has_channel(layer::kLuminanceVariance) ||
      !image.has_channel(layer::kDiffuseVariance) || !image.has_channel(layer::kSpecularVariance))
    return;
  parallel_for(
      variance.size(),
      [variance, emission = image.layer(layer::kEmission), all = image.channel(layer::kLuminanceVariance),
       diffuse = image.channel(layer::kDiffuseVariance), specular = image.channel(layer::kSpecularVariance)](size_t i) {
        if (max_component(emission[i]) == 0) return;
        const float bound = square(safe_sqrt(diffuse[i]) + safe_sqrt(specular[i]));
        if (bound < all[i]) variance[i] *= bound / all[i];
      });
}

}  // namespace

Signal::Signal(const Image& image, const Component& component)
    : size(image.size()),
      value(component.values(image)),
      variance(read_variance(image, component, component.variance_channel, layer::kVariance)),
      noise(read_variance(image, component, component.noise_channel, layer::kNoise)),
      run_means(component.run_means(image)),
      mean(mean_of(value)),
      image_mean(mean) {
  if (component.layer.empty()) leave_out_emission(image, variance);
}

Signal whole_luminance(const Image& image) {
  Signal result;
  result.size = image.size();
  result.value = parallel_map(image.pixel_count(), [rgb = image.beauty()](size_t i) { return luminance(rgb[i]); });
  result.mean = result.image_mean = mean_of(result.value);
  return result;
}

Signal Signal::part(std::span<const uint32_t> pixels) const {
  const auto gather = [&](const std::vector<float>& all) {
    return parallel_map(all.empty() ? 0 : pixels.size(), [&](size_t i) { return all[pixels[i]]; });
  };
  Signal result;
  result.size = {static_cast<int>(pixels.size()), 1};
  result.value = gather(value);
  result.variance = gather(variance);
  result.noise = gather(noise);
  result.mean = mean_of(result.value);
  result.image_mean = image_mean;
  return result;
}

void Moments::add(std::span<const float> run) {
  LP_ASSERT(mean_.empty() || mean_.size() == run.size());
  const auto earlier = static_cast<float>(run_means_.size());
  mean_.resize(run.size());
  squares_.resize(run.size());
  const double sum = parallel_sum(run.size(), [&, share = 1 / (earlier + 1)](size_t i) {
    const float deviation = run[i] - mean_[i];
    mean_[i] += deviation * share;
    squares_[i] += square(deviation) * (earlier * share);
    return run[i];
  });
  run_means_.push_back(sum / static_cast<double>(run.size()));
}

Signal Moments::signal(Int2 size) const {
  Signal result;
  result.size = size;
  result.value = mean_;
  result.run_means = run_means_;
  result.mean = result.image_mean = mean_of(run_means_);
  const auto runs = static_cast<float>(run_means_.size());
  if (runs < 2) return result;
  result.noise = parallel_map(mean_.size(), [&](size_t i) { return squares_[i] / (runs - 1); });
  result.variance = parallel_map(mean_.size(), [&](size_t i) { return result.noise[i] / runs; });
  return result;
}

std::vector<float> block_means(std::span<const float> values, Int2 size, int side) {
  const Int2 blocks = size_in_blocks(size, side);
  return parallel_map(static_cast<size_t>(blocks.x) * blocks.y, [&](size_t block) {
    const Int2 first = Int2{static_cast<int>(block % blocks.x), static_cast<int>(block / blocks.x)} * side;
    const Int2 end{min(first.x + side, size.x), min(first.y + side, size.y)};
    double sum = 0;
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) sum += values[static_cast<size_t>(y) * size.x + x];
    }
    return sum / ((end.x - first.x) * (end.y - first.y));
  });
}

}  // namespace lightproof::internal
