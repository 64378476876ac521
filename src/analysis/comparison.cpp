#include "analysis/comparison.h"

#include <cstdlib>

#include "analysis/emission.h"
#include "analysis/significance.h"

namespace lightproof::internal {
namespace {

// Returns the degrees of freedom of an image's variance. They are unlimited if the image is exact or does not say.
double degrees_of_freedom(const Image& image) {
  const double batches = std::strtod(image.header_entry("batches").c_str(), nullptr);
  const double count = max(batches, static_cast<double>(luminance_component().run_means(image).size()));
  return count > 1 ? count - 1 : Uncertainty().degrees_of_freedom;
}

}  // namespace

void Comparison::set_visible(const VisibleShare& visible) {
  visible_share = visible.result();
  maps.set_channel(map_channel::kVisible, visible.map());
}

Comparator::Comparator(const Image& reference, std::vector<Region> regions)
    : reference_(&reference),
      luminance_(reference),
      spread_(luminance_),
      regions_(std::move(regions)),
      region_run_means_(regions_.size()) {}

void Comparator::add_run(const Image& run) {
  const std::vector<float> values = luminance_component().values(run);
  spread_.add(values);
  for (size_t r = 0; r < regions_.size(); ++r) {
    const std::vector<uint32_t>& pixels = regions_[r].pixels;
    region_run_means_[r].push_back(parallel_sum(pixels.size(), [&](size_t i) { return values[pixels[i]]; }) /
                                   static_cast<double>(pixels.size()));
  }
}

Comparison Comparator::judge(const Device& device, const Image& test, std::optional<double> ev100) const {
  const Signal signal(test);
  Comparison result{.runs = max(static_cast<int>(signal.run_means.size()), 1),
                    .errors = measure_all_errors(luminance_, signal, spread_.result()),
                    .maps = Image(test.size())};
  Metrics metrics = measure_metrics(device, *reference_, luminance_, test.beauty(), ev100);
  result.metrics = metrics.figures;
  if (test.has_layer(layer::kSingleRun)) {
    metrics = measure_metrics(device, *reference_, luminance_, test.layer(layer::kSingleRun), ev100);
    result.single_run_metrics = metrics.figures;
  }
  result.maps.set_channel(map_channel::kFlip, std::move(metrics.flip_map));
  result.few_pixels = find_few_pixels(luminance_, signal, result.errors.energy_bias);
  // The tone curve is within a twentieth of white from here on.
  constexpr double kBlownOut = 3;
  result.few_pixels_are_blown_out =
      ev100 && result.few_pixels && result.few_pixels->luminance > kBlownOut * std::exp2(*ev100);
  result.worst_hundredths_share = worst_hundredths_share(luminance_, signal);
  if (const double emitted = mean_emission(*reference_); emitted > 0) {
    result.emitted_share = emitted / (emitted + luminance_.mean);
    result.emission_bias = mean_emission(test) / emitted - 1;
  }
  add_slices(test, signal, result);
  add_maps(test, signal, result);
  return result;
}

void Comparator::add_slices(const Image& test, const Signal& test_luminance, Comparison& result) const {
  const auto slice = [&](const std::string& name, const Signal& truth, const Signal& signal,
                         const std::optional<TypicalErrors>& typical) {
    if (truth.mean <= 0) return Slice{name};
    const double share_of_pixels = static_cast<double>(truth.value.size()) / static_cast<double>(test.pixel_count());
    ErrorStatistics errors = measure_errors(truth, signal);
    errors.typical = typical;
    return Slice{name, errors, share_of_pixels * truth.mean / luminance_.mean};
  };
  for (const Component& component : components().subspan(1)) {
    if (!component.is_in(*reference_) || !component.is_in(test)) continue;
    const Signal truth(*reference_, component);
    const Signal signal(test, component);
    // Without the reference's variance in a lobe, its noise there would pass for bias.
    if (truth.variance.empty() != luminance_.variance.empty()) continue;
    (component.layer.empty() ? result.channels : result.lobes)
        .push_back(slice(component.name, truth, signal, measure_typical(truth, signal)));
  }
  for (size_t r = 0; r < regions_.size(); ++r) {
    Signal part = test_luminance.part(regions_[r].pixels);
    part.run_means = region_run_means_[r];
    result.regions.push_back(slice(regions_[r].name, luminance_.part(regions_[r].pixels), part,
                                   measure_typical(luminance_, test_luminance, regions_[r].pixels)));
  }
}

void Comparator::add_maps(const Image& test, const Signal& test_luminance, Comparison& result) const {
  const Signal& signal = test_luminance;
  result.maps.set_channel(map_channel::kBias, relative_map(luminance_, [&](size_t i) {
                            return static_cast<double>(signal.value[i]) - luminance_.value[i];
                          }));
  if (signal.variance.empty()) return;
  const std::vector<float>& noise = signal.noise.empty() ? signal.variance : signal.noise;
  result.maps.set_channel(map_channel::kNoise, relative_map(luminance_, [&](size_t i) { return safe_sqrt(noise[i]); }));
  const Uncertainty both =
      Uncertainty{relative_mean(luminance_, [&](size_t i) { return signal.variance[i]; }), degrees_of_freedom(test)} +
      Uncertainty{square(result.errors.reference_error.value_or(0)), degrees_of_freedom(*reference_)};
  // With fewer runs the test has no power, and an empty map would pass for a clean one.
  constexpr double kLeastDegreesOfFreedom = 3;
  if (degrees_of_freedom(test) < kLeastDegreesOfFreedom) return;
  std::vector<float> flags =
      significant_bias(luminance_, signal, min(both.degrees_of_freedom, degrees_of_freedom(test)));
  result.significant_share =
      parallel_sum(flags.size(), [&](size_t i) { return abs(flags[i]); }) / static_cast<double>(flags.size());
  result.maps.set_channel(map_channel::kSignificant, std::move(flags));
}

}  // namespace lightproof::internal
