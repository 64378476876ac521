// These rigs run methods and studies through the public interface, on scenes that a test may have edited.
#pragma once

#include "analysis/statistics.h"
#include "lightproof/lightproof.h"
#include "realtime/simulate.h"
#include "support.h"

namespace lightproof::internal {

inline Context context_for(const Device& device) {
  return {.device = device.is_cuda() ? DeviceChoice::kCuda : DeviceChoice::kCpu};
}

// A test's scene that states no exposure is taken at 0, so that closed forms need no metering.
inline lightproof::Scene to_public(Scene scene) {
  scene.ev100 = scene.ev100.value_or(0);
  return lightproof::Scene(std::move(scene));
}

struct RigResult {
  Image image;
  Costs costs;
};

inline ErrorStatistics errors_of(const RigResult& result, const Image& truth) {
  return measure_errors(Signal(truth), Signal(result.image));
}

struct MethodRig {
  std::string method = "megalights";
  std::string preset = "ue5.8";
  std::vector<std::string> settings;
  Schedule schedule{.frames = 4, .runs = 8};
  int advice = 0;
  std::optional<double> target_error = 0.02;

  MethodRig with(const std::vector<std::string>& more) const {
    MethodRig changed = *this;
    changed.settings.insert(changed.settings.end(), more.begin(), more.end());
    return changed;
  }

  RealtimeOptions options() const {
    return {.method = method,
            .preset = preset,
            .settings = settings,
            .frames = schedule.frames,
            .seed = schedule.seed,
            .at_s = schedule.end_time_s};
  }

  RigResult run(const Device& device, const Scene& scene, bool debug = false) const {
    const SimulateResult result = lightproof::simulate(
        to_public(scene), {.realtime = options(), .runs = schedule.runs, .debug = debug}, context_for(device));
    return {result.image.data(), result.costs};
  }

  ErrorStatistics errors(const Device& device, const Scene& scene, const Image& truth) const {
    return errors_of(run(device, scene), truth);
  }

  Findings study(const Device& device, const Scene& scene) const {
    return lightproof::study(
        to_public(scene),
        {.realtime = options(), .runs = schedule.runs, .target_error = target_error, .most_advice = advice},
        context_for(device));
  }

  PixelProbe probe(const Device& device, const Scene& scene, Pixel pixel = {}) const {
    return lightproof::probe(to_public(scene), pixel, options(), context_for(device));
  }
};

inline MethodRig megalights_rig(const std::string& preset, const std::vector<std::string>& settings, int frames,
                                int runs, uint64_t seed = 0, double end_time_s = 0) {
  return {"megalights", preset, settings, {frames, runs, seed, end_time_s}};
}

inline Estimate to_estimate(const Value& value) {
  return {value["value"].number(), value["low"].number(), value["high"].number()};
}

// Returns the item of a report's list whose `key` is `name`, or null.
inline Value item_of(const Value& list, const std::string& key, const std::string& name) {
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i][key].text() == name) return list[i];
  }
  return {};
}

inline Estimate share_of(const Value& report, const std::string& cause) {
  return to_estimate(item_of(report["ledger"], "cause", cause));
}

inline Image indirect(const Device& device, const Scene& scene, int samples) {
  return paths(device, scene, {.budget = {samples}, .filter = PixelFilter::kCenter, .indirect_only = true}).image;
}

// Expects the bias to be within twice its interval, which chance exceeds about once in a thousand. The interval must be
// narrow enough to show a bias of `resolution`.
inline void expect_unbiased(const ErrorStatistics& errors, double resolution) {
  const Estimate& bias = errors.energy_bias;
  EXPECT_LE(abs(bias.value), 2 * (bias.high - bias.value) + 1e-4);
  EXPECT_LT(bias.high - bias.value, resolution);
}

inline bool holds(const Estimate& estimate, double truth) { return estimate.low <= truth && truth <= estimate.high; }

inline double noise_of(const ErrorStatistics& errors) {
  return errors.relative_noise.value_or(RmsError{HUGE_VAL}).value;
}
inline double bias_of(const ErrorStatistics& errors) { return errors.relative_bias.value_or(RmsError{HUGE_VAL}).value; }

}  // namespace lightproof::internal
