// Running MegaLights in tests.
#pragma once

#include "analysis/comparison.h"
#include "analysis/experiment.h"
#include "realtime/methods/megalights/megalights.h"
#include "realtime/registry.h"
#include "realtime/simulate.h"
#include "support.h"

namespace lightproof::internal {

inline Configuration settings_from(const std::string& preset, const std::vector<std::string>& assignments = {}) {
  return preset_for(methods().front(), preset).with(assignments);
}

// It keeps the method's buffers for a look afterwards.
struct MegaLightsRig {
  MegaLightsRig(const Device& device, const Scene& scene, const Configuration& settings, double time_s = 0)
      : time_s(time_s),
        scene(device, scene, time_s),
        opaque_pass(opaque_pass_accelerator(this->scene)),
        method({this->scene, opaque_pass, settings, scene.ev100.value_or(0)}) {}

  Simulation run(int frames, int runs, const RunObserver& observer = {}, uint64_t seed = 0) {
    return simulate(scene, opaque_pass, method, {frames, runs, seed, time_s}, {observer});
  }

  // Calls `look` on the last frame, while its G-buffer still exists.
  void inspect(int frames, const std::function<void(const megalights::FrameView&)>& look) {
    simulate(scene, opaque_pass, method, {frames, 1, 0, time_s},
             {.after_image = [&](int, Simulation&) { look(method.frame()); }});
  }

  ErrorStatistics errors(const Image& truth, int frames, int runs) {
    const Simulation simulation = run(frames, runs);
    return measure_errors(Signal(truth), Signal(simulation.image));
  }

  double time_s;
  DeviceScene scene;
  Accelerator opaque_pass;
  megalights::MegaLights method;
};

// Any method, with the truth that it answers to.
struct MethodRig {
  std::string method;
  std::string preset = "ue5.8";
  std::vector<std::string> settings;
  Schedule schedule{.frames = 4, .runs = 8};

  template <class Work>
  auto with_experiment(const Device& device, const Scene& scene, Work work) const {
    DeviceScene on_device(device, scene, schedule.end_time_s);
    Accelerator opaque_pass = opaque_pass_accelerator(on_device);
    const MethodInfo& info = find_method(method);
    const auto make = [&](std::span<const std::string> more) {
      return info.make(
          {on_device, opaque_pass, preset_for(info, preset).with(settings).with(more), scene.ev100.value_or(0)});
    };
    return work(Experiment{&on_device, &opaque_pass, schedule, make, ignore_progress, info.answers_for});
  }

  Simulation run(const Device& device, const Scene& scene, const SimulationHooks& hooks = {}) const {
    return with_experiment(device, scene, [&](const Experiment& e) {
      return simulate(*e.scene, *e.opaque_pass, *e.make_method({}), schedule, hooks);
    });
  }

  MethodRig with(const std::vector<std::string>& more) const {
    MethodRig changed = *this;
    changed.settings.insert(changed.settings.end(), more.begin(), more.end());
    return changed;
  }
};

inline Image indirect(const Device& device, const Scene& scene, int samples) {
  return paths(device, scene, {.budget = {samples}, .filter = PixelFilter::kCenter, .indirect_only = true}).image;
}

inline ErrorStatistics errors_of(const Simulation& simulation, const Image& truth) {
  return measure_errors(Signal(truth), Signal(simulation.image));
}

// Within twice its interval, which chance exceeds about once in a thousand, and an interval that could show
// `resolution`.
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

template <class T>
std::vector<T> download(const Device& device, const T* values, size_t count) {
  std::vector<T> copy(count);
  device.backend().copy_to_host(copy.data(), values, count * sizeof(T));
  return copy;
}

}  // namespace lightproof::internal
