#include "core/error.h"
#include "core/random.h"
#include "core/tiling.h"
#include "support.h"
#include "transport/pixel_filter.h"

namespace lightproof::internal {
namespace {

TEST(Math, SinCosMatchesTheLibrary) {
  for (int i = -3000; i <= 3000; ++i) {
    const float turns = static_cast<float>(i) / 1997;
    EXPECT_NEAR(sin_cos_turns(turns).sin, std::sin(2 * kPiD * turns), 2.5e-7);
    EXPECT_NEAR(sin_cos_turns(turns).cos, std::cos(2 * kPiD * turns), 2.5e-7);
  }
}

TEST(Math, CompensatedSumKeepsSmallTerms) {
  CompensatedSum<float> sum;
  sum.add(1);
  for (int i = 0; i < 1'000'000; ++i) sum.add(1e-8f);
  EXPECT_NEAR(sum.total, 1.01, 2e-7);
}

TEST(Color, BlackBodyHasIlluminantAsChromaticity) {
  // CIE illuminant A is a black body at 2856 K, with x = 0.4476 and y = 0.4074.
  const Rgb c = black_body_color(2856);
  const double x = dot(c, {0.4124f, 0.3576f, 0.1805f});
  const double z = dot(c, {0.0193f, 0.1192f, 0.9505f});
  EXPECT_NEAR(luminance(c), 1, 1e-6);
  EXPECT_NEAR(x / (x + 1 + z), 0.4476, 0.002);
  EXPECT_NEAR(1 / (x + 1 + z), 0.4074, 0.002);
}

TEST(Tiling, IndexAndPixelAreInverses) {
  const Tiling tiling({37, 21});
  for (int i = 0; i < tiling.padded_count(); ++i) EXPECT_EQ(tiling.index(tiling.pixel(i)), i);
}

TEST(Sobol, EveryPairOfDimensionsIsANet) {
  constexpr uint32_t kLog2Count = 8;
  for (int pair = 0; pair < 4; ++pair) {
    for (uint32_t x_bits = 0; x_bits <= kLog2Count; ++x_bits) {
      std::set<std::pair<uint64_t, uint64_t>> cells;
      for (uint32_t i = 0; i < 1U << kLog2Count; ++i) {
        SobolSampler<> sampler(77, i);
        for (int skipped = 0; skipped < pair; ++skipped) sampler.next_bits();
        const Vec2<uint32_t> p = sampler.next_bits();
        cells.emplace(uint64_t{p.x} >> (32 - x_bits), uint64_t{p.y} >> (32 - kLog2Count + x_bits));
      }
      EXPECT_EQ(cells.size(), 1U << kLog2Count);
    }
  }
}

// Counts 64,000 points in an 8x8 grid over the unit square.
testing::AssertionResult is_uniform(const std::function<Float2(uint32_t)>& point) {
  std::vector<double> counts(64);
  for (uint32_t i = 0; i < 64'000; ++i) {
    const Float2 p = point(i);
    counts.at(8 * static_cast<size_t>(8 * p.y) + static_cast<size_t>(8 * p.x)) += 1;
  }
  return passes_chi_square(counts, std::vector<double>(64, 1000));
}

TEST(ChiSquare, SobolIsUniformOverScramblesAndAcrossPairs) {
  EXPECT_TRUE(is_uniform([](uint32_t seed) { return SobolSampler<>(seed, 5).next_2d(); }));
  EXPECT_TRUE(is_uniform([](uint32_t seed) {
    SobolSampler<> sampler(seed, 5);
    return Float2{sampler.next_2d().x, sampler.next_2d().x};
  }));
}

TEST(ChiSquare, Triangle) {
  // The triangle and its reflection in the diagonal cover the square, so the square's test applies.
  Uniform random;
  EXPECT_TRUE(is_uniform([&](uint32_t) {
    const Float2 b = sample_triangle(random.pair());
    return random() < 0.5f ? b : Float2{1, 1} - b;
  }));
}

TEST(ChiSquare, PixelFilters) {
  Uniform random;
  EXPECT_TRUE(
      is_uniform([&](uint32_t) { return sample_filter(PixelFilter::kBox, random.pair()) + Float2{0.5f, 0.5f}; }));
  EXPECT_TRUE(is_uniform([&](uint32_t) {
    const Float2 p = sample_filter(PixelFilter::kGaussian, random.pair());
    const auto share_below = [](float x) { return 0.5f * std::erfc(-x / (0.5f * std::numbers::sqrt2_v<float>)); };
    return Float2{share_below(p.x), share_below(p.y)};
  }));
}

TEST(ChiSquare, CatchesAWrongDensity) {
  Uniform random;
  const auto draw = [&] { return sample_cosine_hemisphere(random.pair()); };
  EXPECT_TRUE(directions_follow(draw, [](const Float3& d) { return max(d.z, 0.0f) / kPiD; }));
  EXPECT_FALSE(
      directions_follow(draw, [](const Float3& d) { return 2.1 * std::pow(max(d.z, 0.0f), 1.1) / (2 * kPiD); }));
}

TEST(Suggest, OffersTheNearestNameOrListsAll) {
  EXPECT_EQ(suggest("intensty", {"color", "intensity"}), "Did you mean \"intensity\"?");
  EXPECT_EQ(suggest("zzzzzzzz", {"color", "unit"}), "Expected one of: color, unit.");
}

}  // namespace
}  // namespace lightproof::internal
