#include "analysis/reel.h"

#include "support.h"

namespace lightproof::internal {
namespace {

Image grey_image(Int2 size, const std::function<double()>& value) {
  Image image(size);
  const Planes<float> rgb = image.add_layer(layer::kBeauty);
  for (size_t i = 0; i < image.pixel_count(); ++i) rgb.set(i, Rgb(static_cast<float>(value())));
  return image;
}

// The light falls to a quarter at frame 4. The method shows `gain` times a history that keeps this share each frame.
Reel film_dimming(double keep, double gain, double noise) {
  constexpr Int2 kSize{32, 32};
  constexpr int kFrames = 40;
  ReelRecorder recorder(kSize, kFrames, 0);
  Uniform random;
  double history = 1;
  for (int frame = 0; frame < kFrames; ++frame) {
    const double truth = frame < 4 ? 1 : 0.25;
    history = mix(truth, history, keep);
    recorder.add(grey_image(kSize, [&] { return gain * history * (1 + noise * random.normal()); }),
                 grey_image(kSize, [&] { return truth; }), frame == 0 || frame == 4);
  }
  return recorder.result();
}

TEST(Reel, ALagIsAGhostButNoiseAndASteadyBiasAreNot) {
  // A history that keeps three quarters still shows that much of the step, which is three quarters of the light.
  EXPECT_NEAR(mean_of(film_dimming(0.75, 1, 0).ghosting), 0.75 * 0.75, 0.005);
  EXPECT_LT(mean_of(film_dimming(0, 0.7, 0).ghosting), 1e-4);
  EXPECT_LT(mean_of(film_dimming(0, 1, 0.2).ghosting), 0.01);
}

TEST(Reel, ABlurredEdgeThatKeepsUpIsBelowThePagesThreshold) {
  constexpr Int2 kSize{48, 1};
  const auto shadow = [&](double edge, double width) {
    return grey_image(kSize, [=, x = 0.0]() mutable { return saturate(0.5 + (x++ - edge) / width); });
  };
  const auto worst_ghost = [&](double lag) {
    ReelRecorder recorder(kSize, 16, 0);
    for (int frame = 0; frame < 16; ++frame)
      recorder.add(shadow(8.5 + 2 * frame - lag, 4), shadow(8.5 + 2 * frame, 1), true);
    return std::ranges::max(recorder.result().ghosting);
  };
  EXPECT_LT(worst_ghost(0), 0.1);
  EXPECT_GT(worst_ghost(2), 0.1);
}

TEST(Reel, FlickerIsTheNoiseOfTwoFrames) {
  EXPECT_EQ(mean_of(film_dimming(0, 0.7, 0).flicker), 0);
  const double relative_to_scale = 0.25 / sqrt(relative_error_scale(0.25, 1));
  EXPECT_NEAR(mean_of(film_dimming(0, 1, 0.1).flicker), 0.1 * sqrt(2.0) * relative_to_scale, 0.005);
}

TEST(Reel, ALongWideRunIsThinnedAndEndsOnItsLastFrame) {
  const Image image = grey_image({1000, 4}, [] { return 1; });
  ReelRecorder recorder(image.size(), 100, 0);
  for (int frame = 0; frame < 100; ++frame) recorder.add(image, image, frame == 0 || frame == 50);
  const Reel reel = recorder.result();
  EXPECT_EQ(reel.size.x, 334);
  ASSERT_EQ(reel.frames.size(), 34);
  EXPECT_EQ(reel.frames.back().number, 99);
  // The truth changed in a frame that was skipped, so the next one shows it.
  for (const Reel::Frame& frame : reel.frames) EXPECT_EQ(!frame.truth.empty(), frame.number == 0 || frame.number == 51);
}

}  // namespace
}  // namespace lightproof::internal
