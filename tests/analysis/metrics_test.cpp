#include "analysis/metrics.h"

#include "analysis/estimate.h"
#include "analysis/exposure.h"
#include "support.h"

namespace lightproof::internal {
namespace {

Image painted(Int2 size, const std::function<Rgb(int x, int y)>& color) {
  Image image(size);
  const Planes<float> rgb = image.add_layer(layer::kBeauty);
  for (int i = 0; i < size.x * size.y; ++i) rgb.set(i, color(i % size.x, i / size.x));
  return image;
}

Rgb pattern(int x, int y) { return Rgb(Vec3<int>(x % 13 + 1, y % 7 + 1, (x + y) % 5 + 1)) / 16; }

LP_ON_EACH_DEVICE(Flip);

TEST_P(Flip, MatchesFlipEvaluator) {
  // The expected means are flip-evaluator 1.7's, for these same patterns.
  const Image reference = painted({61, 47}, [](int x, int y) { return pattern(x, y) * (x > 40 ? 1.0f : 0.1f); });
  const Image test = painted(
      {61, 47}, [](int x, int y) { return pattern(x, y) * (x > 42 ? 0.9f : 0.1f) + Rgb(x * y % 11 == 3 ? 0.1f : 0); });
  const auto mean = [&](const Image& other, DynamicRange range) {
    return mean_of(flip_map(device(), reference.size(), reference.beauty(), other.beauty(), range));
  };
  EXPECT_NEAR(mean(test, DynamicRange::kLow), 0.173118, 1e-4);
  EXPECT_NEAR(mean(test, DynamicRange::kHigh), 0.238693, 1e-4);
  EXPECT_EQ(mean(reference, DynamicRange::kHigh), 0);
}

TEST_P(Flip, RanksErrorsInAFrameThatIsMostlyBlackWhateverItsUnits) {
  const auto night = [](float scale) {
    return painted({64, 64}, [&](int x, int y) { return y < 12 ? pattern(x, y) * scale : Rgb(); });
  };
  const auto flip = [&](float unit, float dimming) {
    return mean_of(
        flip_map(device(), {64, 64}, night(unit).beauty(), night(unit * dimming).beauty(), DynamicRange::kHigh));
  };
  EXPECT_GT(flip(1, 0.98f), 0);
  EXPECT_GT(flip(1, 0.5f), 3 * flip(1, 0.98f));
  EXPECT_NEAR(flip(1e-6f, 0.5f), flip(1, 0.5f), 1e-5);
}

TEST(Metrics, FlatImagesGiveTheirClosedForms) {
  const auto flat = [](float display) {
    return painted({16, 16}, [&](int, int) { return Rgb(srgb_to_linear(display)); });
  };
  const Image reference = flat(0.5f);
  std::map<std::string, double> values;
  for (const Metric& metric : measure_metrics(cpu(), reference, Signal(reference), flat(0.4f).beauty(), {}).figures)
    values[metric.name] = metric.value;
  const double r = 0.2140411;
  const double t = 0.1328683;
  EXPECT_NEAR(values.at("mse"), square(r - t), 1e-7);
  EXPECT_NEAR(values.at("rel_mse"), square(r - t) / (1.01 * r * r), 1e-6);
  EXPECT_NEAR(values.at("mae"), r - t, 1e-6);
  EXPECT_NEAR(values.at("smape"), (r - t) / (1.01 * r + t), 1e-6);
  EXPECT_NEAR(values.at("psnr"), 20, 1e-4);
  EXPECT_NEAR(values.at("ssim"), (0.4 + 1e-4) / (0.41 + 1e-4), 1e-6);
}

TEST(Exposure, AFitIgnoresALocalFaultAndFireflies) {
  const Image reference = painted({128, 128}, pattern);
  const Image test = painted({128, 128}, [](int x, int y) {
    return pattern(x, y) * (x < 32 ? 0.1f : 0.25f) + Rgb(x == 99 && y % 40 == 0 ? 1e4f : 0);
  });
  EXPECT_NEAR(fit_scale(reference, test), 4, 1e-5);
}

}  // namespace
}  // namespace lightproof::internal
