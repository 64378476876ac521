#include "shading/light_source.h"

#include "support.h"
#include "transport/light_tree.h"
#include "transport/sky.h"

namespace lightproof::internal {
namespace {

// The source's samples must follow the density that it claims for a direction drawn by other means.
testing::AssertionResult sampling_matches_density(const Light& light, const Float3& point) {
  Uniform random;
  const LightOffset<float> offset(light, point);
  const auto sample = [&](Float2 u, const Float3* probe) {
    return sample_source({}, light, point, offset, {u.x, u.y, 0.3f}, true, probe);
  };
  return directions_follow([&] { return sample(random.pair(), nullptr).own.direction; },
                           [&](const Float3& direction) {
                             const LightSample<float> along = sample({}, &direction).glossy_sample;
                             return along.weight.x > 0 ? 1 / along.inverse_pdf : 0;
                           });
}

TEST(ChiSquare, RoundSources) {
  const Light sphere{.position = {1, 0.4f, 0.3f}, .shape = LightShape::kSphere, .radius = 0.7f};
  EXPECT_TRUE(sampling_matches_density(sphere, {}));
  EXPECT_TRUE(sampling_matches_density(sphere, {0.9f, 0.4f, 0}));
  EXPECT_TRUE(
      sampling_matches_density({.direction = {0.6f, 0.8f, 0}, .shape = LightShape::kDirectional, .radius = 0.5f}, {}));
  EXPECT_TRUE(sampling_matches_density(
      {.position = {1, 0, 0.2f}, .shape = LightShape::kTube, .radius = 0.6f, .half_height_m = 1}, {}));
}

TEST(ChiSquare, Rects) {
  Light rect{.direction = {-1, 0, 0},
             .shape = LightShape::kRect,
             .right = {0, 0, -1},
             .half_width_m = 1,
             .half_height_m = 0.6f};
  EXPECT_TRUE(sampling_matches_density(rect, {-0.3f, 0.1f, 0.2f}));
  EXPECT_TRUE(sampling_matches_density(rect, {-1.2f, 1.1f, -1.5f}));
  EXPECT_TRUE(sampling_matches_density(rect, {-7.2f, 0.1f, 0.2f})) << "far enough to be sampled by area";
  rect.barn_door_depth_m = 0.5f;
  EXPECT_TRUE(sampling_matches_density(rect, {-1.2f, 0.9f, -1.2f}));
}

TEST(ChiSquare, PlaceAlongATube) {
  // With each sample weighted back, every stretch of the tube must count alike.
  const Light tube{.position = {0.5f, 0.7f, 0}, .shape = LightShape::kTube, .half_height_m = 1};
  const LightOffset<float> offset(tube, {});
  Uniform random;
  std::vector<double> observed(20);
  std::vector<double> expected;
  for (int i = 0; i < 100'000; ++i) {
    const LightSample<float> sample = sample_source({}, tube, Float3(), offset, {0, 0, random()}, true).own;
    observed.at(static_cast<size_t>(clamp((sample.direction.y * sample.distance_m + 0.3f) * 10, 0.0f, 19.0f))) += 1;
  }
  const auto angle = [](int step) { return std::atan((0.1 * step - 0.3) / 0.5); };
  expected.reserve(20);
  for (int step = 0; step < 20; ++step)
    expected.push_back(100'000 * (angle(step + 1) - angle(step)) / (angle(20) - angle(0)));
  EXPECT_TRUE(passes_chi_square(observed, expected));
}

TEST(ChiSquare, Sky) {
  Uniform random;
  Scene scene{.textures = {{.size = {12, 9}}}, .sky = {.radiance = Rgb(1), .texture = 0, .rotation_turns = 0.3f}};
  // The poles are dark, because the density there is too sharp for the test's quadrature.
  scene.textures[0].floats.resize(size_t{12} * 9);
  for (int i = 12 * 2; i < 12 * 7; ++i) scene.textures[0].floats[i] = {Rgb(i == 41 ? 40 : square(random()))};
  const SkyTables tables = tabulate_sky(scene);
  const SkyView sky{scene.sky, tables.size, tables.shares.data()};
  EXPECT_TRUE(directions_follow([&] { return sky.sample(random.pair()).direction; },
                                [&](const Float3& d) { return sky.pdf(d); }));
}

TEST(ChiSquare, LightTreePicksAtItsStatedOddsAndMissesNoLight) {
  Uniform random;
  std::vector<Light> lights;
  std::vector<LightNode> leaves;
  for (int i = 0; i < 300; ++i) {
    const Frame<float> axes = Frame<float>::around(random.direction());
    Light light{.position = random.direction() * (5 * random()),
                .direction = axes.z,
                .intensity = Rgb(0.1f + random()),
                .right = axes.x,
                .up = axes.y};
    if (i % 3 == 0) light.versine_outer = 1.8f * random() + 0.1f;
    if (i % 3 == 1) light.shape = LightShape::kRect;
    if (i % 3 == 1) light.half_width_m = light.half_height_m = 0.2f;
    if (i % 2 == 0) light.inverse_range_squared = 1 / square(1 + 4 * random());
    leaves.push_back(light_leaf(lights.emplace_back(light), i));
  }
  std::vector<LightNode> nodes;
  build_light_tree(leaves, nodes);
  const LightTreeView tree{nodes.data(), 0, static_cast<int>(nodes.size())};

  for (int trial = 0; trial < 50; ++trial) {
    const Receiver receiver{random.direction() * (3 * random()), random.direction()};
    constexpr int kDraws = 100'000;
    std::vector<double> expected(lights.size() + 1);
    expected.back() = kDraws;
    for (int node = 0; node < tree.node_count; ++node) {
      if (!nodes[node].is_leaf()) continue;
      const Light& light = lights[nodes[node].item];
      const LightOffset<float> offset(light, receiver.position);
      const bool faces = light.shape != LightShape::kRect || dot(offset.direction, light.direction) < 0;
      const float probability = tree.probability(receiver, node);
      const bool shines = faces && attenuation(light, offset) > 0 && dot(offset.direction, receiver.normal) > 0;
      EXPECT_TRUE(probability > 0 || !shines);
      expected.back() -= expected[nodes[node].item] = kDraws * probability;
    }
    if (trial > 0) continue;
    std::vector<double> observed(expected.size());
    for (uint32_t i = 0; i < kDraws; ++i) {
      const auto pick = tree.pick(receiver, true, random(), i);
      const int item = pick.probability > 0 ? static_cast<int>(pick.item) : kNone;
      observed[item == kNone ? lights.size() : item] += 1;
    }
    EXPECT_TRUE(passes_chi_square(observed, expected));
  }
}

}  // namespace
}  // namespace lightproof::internal
