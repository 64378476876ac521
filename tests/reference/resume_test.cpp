#include <cstring>

#include "reference/combine.h"
#include "support.h"

namespace lightproof::internal {
namespace {

class StateInMemory final : public StateStream {
 public:
  StateInMemory(bool is_restoring, std::vector<std::byte>& bytes) : StateStream(is_restoring), bytes_(&bytes) {}

  void transfer_bytes(std::span<std::byte> piece) override {
    if (is_restoring) {
      std::copy_n(bytes_->begin() + place_, piece.size(), piece.begin());
      place_ += std::ssize(piece);
    } else {
      bytes_->insert(bytes_->end(), piece.begin(), piece.end());
    }
  }

 private:
  std::vector<std::byte>* bytes_;
  ptrdiff_t place_ = 0;
};

// Stops a render at the start of one of its launches.
struct Interrupter final : RenderMonitor {
  void restore(const StateTransfer& state) override {
    StateInMemory stream(true, saved);
    if (!saved.empty()) state(stream);
  }
  bool should_stop(const StateTransfer& state) override {
    if (launches++ != stop_at) return false;
    saved.clear();
    StateInMemory stream(false, saved);
    state(stream);
    return true;
  }

  int stop_at = -1, launches = 0;
  std::vector<std::byte> saved;
};

Render render_either(const Device& device, const Scene& scene, bool is_direct, const RenderSettings& settings) {
  const DeviceScene on_device(device, scene);
  return is_direct ? render_direct(on_device, opaque_pass_accelerator(on_device), settings)
                   : render_paths(on_device, settings);
}

LP_ON_EACH_DEVICE(LongRenders);

TEST_P(LongRenders, ResumeToTheSameBitsFromAnyLaunch) {
  // The image is large enough that a batch takes several launches on the CPU.
  const Scene scene = load_scene("tests/io/samples/scene.json", Int2{250, 140});
  for (const bool is_direct : {true, false}) {
    for (const Budget& budget : {Budget{.samples_per_pixel = 3}, Budget{.target_error = 0.08}}) {
      Interrupter counter;
      RenderSettings settings{.budget = budget, .max_bounces = 1, .typical_luminance = 1, .monitor = &counter};
      const Render unbroken = render_either(device(), scene, is_direct, settings);
      for (int launch = 1; launch < counter.launches; launch += 2 + launch / 2) {
        SCOPED_TRACE(testing::Message() << is_direct << " " << budget.samples_per_pixel.has_value() << " " << launch);
        Interrupter interrupter;
        interrupter.stop_at = launch;
        settings.monitor = &interrupter;
        const Render stopped = render_either(device(), scene, is_direct, settings);
        EXPECT_NEAR(mean_luminance(stopped.image) / mean_luminance(unbroken.image), 1, 0.03);
        EXPECT_GE(std::ranges::min(stopped.image.channel(layer::kSamples)), 1);
        const Render resumed = render_either(device(), scene, is_direct, settings);
        EXPECT_TRUE(resumed.image.channels() == unbroken.image.channels());
        EXPECT_EQ(resumed.by_light, unbroken.by_light);
      }
    }
  }
}

TEST_P(LongRenders, ShardsAddUpToTheSameBits) {
  const Scene scene = load_scene("tests/io/samples/scene.json", Int2{61, 35});
  for (const bool is_direct : {true, false}) {
    const auto shard = [&](Shard which, Budget budget) {
      return render_either(device(), scene, is_direct, {.budget = budget, .shard = which});
    };
    const auto merged = [&](const Budget& budget) {
      Render sum = shard({2, 3}, budget);
      for (const int index : {0, 1}) add_shard(sum, shard({index, 3}, budget));
      summarise(sum, budget);
      return sum;
    };
    const Render whole = shard({}, {32});
    EXPECT_TRUE(merged({32}).image.channels() == whole.image.channels());
    const Render adaptive = merged({.target_error = 0.02});
    EXPECT_LT(adaptive.relative_error.value_or(1), 0.0205);
    EXPECT_LT(largest_z_score(adaptive.image, render_either(device(), scene, is_direct, {{256}, 1}).image), 4.5);
  }
}

// Over many pixels that are all alike, the spread of the values is the variance that each should state.
TEST_P(LongRenders, AddedSamplesGiveAnHonestVariance) {
  const FloorRig rig{.lights = R"({"type": "directional", "direction": [0, -1, 0], "angle": 160, "intensity": 1})",
                     .pixels = 128};
  Render render = direct(device(), rig.scene(), {7}, seed_of_round(0, 0));
  add_samples(render, direct(device(), rig.scene(), {13}, seed_of_round(0, 1)));
  summarise(render, {});
  EXPECT_EQ(render.samples_per_pixel, 20);
  double squares = 0;
  for (const float value : render.image.channel("G")) squares += square(value - FloorRig::kAlbedo / kPiD);
  EXPECT_NEAR(mean_of(render.image.channel("variance.G")) / (squares / 128 / 128), 1, 0.05);
  EXPECT_NEAR(mean_of(render.image.channel("variance.G")) /
                  mean_of(direct(device(), rig.scene(), {5}).image.channel("variance.G")),
              0.25, 0.01);
}

}  // namespace
}  // namespace lightproof::internal
