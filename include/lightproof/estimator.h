// A program's own method for direct light. Once it is registered, every job treats it as it does the built-in ones.
#pragma once

#include "lightproof/realtime.h"

namespace lightproof {

// Positions are in the world's axes, relative to the camera.
struct SurfaceSample {
  float depth_m = 0;  // It is zero where the pixel shows no surface.
  std::array<float, 3> position_m{}, normal{};
};

// A pixel's choice of a light, and of a point on that light.
struct LightChoice {
  int light = -1;                                  // A negative index chooses none.
  std::array<float, 3> numbers{0.5f, 0.5f, 0.5f};  // Uniform numbers in [0, 1) give an unbiased point.
};

// What an estimator works with in one frame. Every array has an entry for each pixel, with the top row first.
class Frame {
 public:
  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  virtual ~Frame() = default;

  virtual Size size() const = 0;
  virtual int light_count() const = 0;
  // Frame 0 starts a run, and must use no history.
  virtual int index() const = 0;
  // The seed differs for each frame and run. Random numbers must depend on nothing else.
  virtual uint32_t seed() const = 0;
  virtual std::vector<SurfaceSample> surfaces() const = 0;

  // Returns the radiance that each choice would give without a shadow.
  virtual std::vector<std::array<float, 3>> shade(std::span<const LightChoice> choices) = 0;
  // Traces a counted shadow ray to each choice, and returns 1 where it gets through and 0 elsewhere. A choice that
  // would give no light takes no ray, and gets 0.
  virtual std::vector<float> trace(std::span<const LightChoice> choices) = 0;
  // Adds each choice's unshadowed radiance, times its weight, to the frame, which starts black.
  virtual void add(std::span<const LightChoice> choices, std::span<const float> weights) = 0;
};

class Estimator {
 public:
  Estimator() = default;
  Estimator(const Estimator&) = delete;
  Estimator& operator=(const Estimator&) = delete;
  virtual ~Estimator() = default;

  virtual void render_frame(Frame& frame) = 0;
};

struct EstimatorSetting {
  std::string name, help;
  double default_value = 0, low = 0, high = 1e30;
  // A setting that causes bias gives the value at which it causes none. The ledger then has a cause of its name.
  std::optional<double> neutral;
};

struct MethodDescription {
  std::string name;
  std::vector<EstimatorSetting> settings;
  // A study makes several estimators, each from a value for every one of `settings`.
  std::function<std::unique_ptr<Estimator>(const std::map<std::string, double>& settings)> make;
};

// Call this while no job is running. Throws InputError if the name is taken. Outside the estimator, a setting is called
// METHOD.NAME, which may be shortened to NAME wherever that is unambiguous.
void register_method(const MethodDescription& method);

}  // namespace lightproof
