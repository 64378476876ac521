#include "reference/combine.h"

#include <utility>

#include "core/error.h"
#include "core/parallel.h"

namespace lightproof::internal {

void summarise(Render& render, const Budget& budget) {
  const Image& image = render.image;
  render.samples_per_pixel = 1;
  render.relative_error = 0;
  if (render.batch_count > 0) {
    const std::span<const float> samples = image.channel(layer::kSamples);
    const auto sum = [&](const auto& term) { return parallel_sum(samples.size(), term); };
    const double pixels = sum([&](size_t i) { return samples[i] > 0 ? 1 : 0; });
    render.samples_per_pixel = sum([&](size_t i) { return samples[i]; }) / pixels;
    render.relative_error.reset();
    if (image.has_channel(layer::kLuminanceVariance)) {
      const std::span<const float> variance = image.channel(layer::kLuminanceVariance);
      const Planes<const float> rgb = image.beauty();
      const double mean = reflected_or_all(mean_reflected_luminance(image), mean_luminance(image)) *
                          static_cast<double>(image.pixel_count()) / pixels;
      render.relative_error =
          sqrt(sum([&](size_t i) { return variance[i] / relative_error_scale(luminance(rgb[i]), mean); }) / pixels);
    }
  }
  render.missed_target = misses_target(render.relative_error, budget);
}

bool misses_target(std::optional<double> relative_error, const Budget& budget) {
  // The film's doubles decided when to stop, and the image has floats.
  constexpr double kRounding = 1 + 1e-5;
  return relative_error.value_or(kInfinity) > budget.target_error.value_or(HUGE_VAL) * kRounding;
}

std::optional<Budget> remaining_budget(const Budget& budget, const Render& so_far) {
  if (so_far.batch_count == 0) return {};
  Budget rest = budget;
  if (budget.samples_per_pixel) {
    rest.samples_per_pixel = *budget.samples_per_pixel - static_cast<int>(std::lround(so_far.samples_per_pixel));
    if (rest.samples_per_pixel < 1) return {};
  }
  if (budget.target_error && so_far.relative_error) {
    if (!so_far.missed_target) return {};
    // Inverse variances add. Aiming a little below the error that is needed saves another round.
    rest.target_error = 0.97 / sqrt(1 / square(*budget.target_error) - 1 / square(*so_far.relative_error));
  }
  return rest;
}

uint64_t seed_of_round(uint64_t seed, int round) { return seed + 0x9e3779b97f4a7c15U * static_cast<uint64_t>(round); }

// Renders are weighted by sample count. Weighting by variance would favour one that had missed the rare bright paths.
void add_samples(Render& render, const Render& more) {
  LP_ASSERT(render.image.size() == more.image.size());
  const double share = more.samples_per_pixel / (render.samples_per_pixel + more.samples_per_pixel);
  const auto new_share = static_cast<float>(share);
  const auto old_share = static_cast<float>(1 - share);
  Image& image = render.image;
  // If one render has too few samples for a variance, the other render's variance stands for both.
  const bool had_variance = image.has_layer(layer::kVariance);
  const bool gets_variance = more.image.has_layer(layer::kVariance);
  std::set<std::string> names;
  for (const Image* each : {&std::as_const(image), &more.image}) {
    for (const auto& [name, values] : each->channels()) names.insert(name);
  }
  for (const std::string& name : names) {
    const std::span<float> values = image.add_channel(name);
    const std::span<const float> others = more.image.has_channel(name) ? more.image.channel(name) : values;
    Float2 weights{old_share, new_share};
    if (name == layer::kSamples) weights = {1, 1};
    if (name.starts_with(layer::kVariance)) {
      weights = had_variance && gets_variance ? Float2{square(old_share), square(new_share)}
                                              : Float2{had_variance ? old_share : 0, gets_variance ? new_share : 0};
    }
    parallel_for(values.size(), [&, is_depth = name == layer::kDepth](size_t i) {
      const bool one_missed = is_depth && min(values[i], others[i]) == 0;
      values[i] = one_missed ? max(values[i], others[i]) : weights.x * values[i] + weights.y * others[i];
    });
  }
  // The degrees of freedom follow the Welch-Satterthwaite equation.
  const double freedom =
      had_variance && gets_variance
          ? 1 / (square(1 - share) / (render.batch_count - 1) + square(share) / (more.batch_count - 1))
          : max(render.batch_count, more.batch_count) - 1;
  render.batch_count = 1 + static_cast<int>(std::lround(freedom));
  render.round_count += more.round_count;
  render.was_stopped = more.was_stopped;
  render.ray_count += more.ray_count;
  render.seconds += more.seconds;
}

void add_shard(Render& render, const Render& shard) {
  if (render.image.has_layer(layer::kVariance) != shard.image.has_layer(layer::kVariance))
    throw InputError(
        "only some of the shards had time for the second sample that gives a variance; resume the others to add "
        "samples");
  render.image.accumulate(shard.image);
  render.batch_count = min(render.batch_count, shard.batch_count);
  render.round_count = max(render.round_count, shard.round_count);
}

}  // namespace lightproof::internal
