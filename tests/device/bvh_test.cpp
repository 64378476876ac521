// These tests run the GPU's hierarchy and traversal on the CPU, and compare them with Embree.
#include <numeric>

#include "device/bvh_builder.h"
#include "device/obstacles.h"
#include "support.h"

namespace lightproof::internal {
namespace {

GeometrySet everything(const DeviceScene& scene, Cutout cutout) {
  GeometrySet set{&scene, std::vector<int>(scene.scene().instances.size()), cutout};
  std::iota(set.instances.begin(), set.instances.end(), 0);
  return set;
}

Scene baked_moving_and_masked_meshes() {
  return parse_scene("scenes/test.json", R"({
    "camera": {"position": [0, 0, 0], "look_at": [0, 0, -1]},
    "materials": {"holed": {"opacity_texture": "textures/paving-color.png", "alpha_cutoff": 0.38}},
    "objects": [
      {"shape": "sphere", "position": [-3, -3, -3], "array": {"count": [3, 3, 3], "step": [3, 3, 3]}},
      {"shape": "box", "material": "holed", "scale": 4.5, "rotation": [10, 20, 30]},
      {"shape": "cylinder", "material": "holed", "scale": [-1, 3, 2], "position": [-2, 0, 1], "array": {"count": 4, "step": [1.3, 0, 0]},
       "keyframes": [{"time": 0, "rotation": [0, 0, 0]}, {"time": 1, "rotation": [90, 40, 0]}]}]})");
}

TEST(Bvh, AgreesWithEmbreeOnBakedMovingAndMaskedMeshes) {
  const Scene scene = baked_moving_and_masked_meshes();
  DeviceScene on_device(cpu(), scene);
  Accelerator embree = opaque_pass_accelerator(on_device);
  Bvh bvh(everything(on_device, Cutout::kOpaquePass));
  on_device.set_time(0.6);
  embree.follow_pose();
  bvh.place_instances();

  Uniform random;
  int hits = 0;
  int moving_hits = 0;
  int disagreements = 0;
  for (int i = 0; i < 50'000; ++i) {
    const Ray<float> ray{random.direction() * (4 * random()), random.direction(), 8 * random()};
    const Hit expected = embree.tracer().intersect(ray);
    const Hit found = trace_bvh<false>(bvh.view(), on_device.view(), Cutout::kOpaquePass, ray);
    EXPECT_EQ(trace_bvh<true>(bvh.view(), on_device.view(), Cutout::kOpaquePass, ray).found(), found.found());
    EXPECT_EQ(embree.tracer().occluded(ray), expected.found());
    // Rounding may decide a ray that grazes an edge.
    disagreements += found.instance != expected.instance || found.triangle != expected.triangle ? 1 : 0;
    if (!found.found() || found.instance != expected.instance || found.triangle != expected.triangle) continue;
    ++hits;
    moving_hits += on_device.host_instances()[found.instance].baked ? 0 : 1;
    EXPECT_NEAR(found.t, expected.t, 1e-3);
    EXPECT_NEAR(found.barycentrics.x, expected.barycentrics.x, 1e-2);
  }
  EXPECT_GT(hits, 10'000);
  EXPECT_GT(moving_hits, 2000);
  EXPECT_LE(disagreements, 5);
}

TEST(Obstacles, StopTheRaysInTheirShaftThatEmbreeStops) {
  const Scene scene = baked_moving_and_masked_meshes();
  const DeviceScene on_device(cpu(), scene, 0.6);
  const Accelerator accelerator = opaque_pass_accelerator(on_device);
  const Tracer tracer = accelerator.tracer_for_shafts(1e12);
  Obstacles<float>::Lists lists{};
  Obstacles<float> obstacles(lists);
  Uniform random;
  // The points favour corners and faces, since that is where a bound would fail.
  const auto within = [&](const Float3& centre, const Float3& half_size) {
    const auto side = [&] { return clamp(4 * random() - 2, -1.0f, 1.0f); };
    return centre + half_size * Float3(side(), side(), side());
  };
  const auto half_size = [&] { return Float3(random(), random(), random()) * (0.3f * fifth_power(random())); };
  std::map<uint32_t, int> shafts_by_count;
  int disagreements = 0;
  for (int i = 0; i < 30'000; ++i) {
    const Float3 start = random.direction() * (4 * random());
    // Some shafts run along an axis, since their side faces then stay parallel or spread apart.
    const Float3 way = i % 4 == 0 ? Float3(i % 8 == 0 ? 1 : -1, 0, 0) : random.direction();
    const Shaft<float> shaft{start, half_size(), start + way * (4 * random()), half_size()};
    obstacles.find(tracer.bvh, tracer.scene, shaft, true);
    const uint32_t count = obstacles.count(0);
    ++shafts_by_count[count <= Obstacles<float>::kMostListed ? std::min(count, 1U) : count];
    for (int k = 0; k < 12 && count != Obstacles<float>::kTooMany; ++k) {
      const Float3 from = within(shaft.start, shaft.start_half_size);
      const Ray<float> ray{from, within(shaft.end, shaft.end_half_size) - from, 1};
      const bool stopped = count == Obstacles<float>::kCutOff || obstacles.occlude(tracer, 0, ray, true);
      disagreements += stopped != tracer.occluded(ray) ? 1 : 0;
    }
  }
  ASSERT_EQ(shafts_by_count.size(), 4);
  for (const auto& [count, shafts] : shafts_by_count) EXPECT_GT(shafts, 500) << count;
  // Rounding may decide a ray that grazes an edge.
  EXPECT_LE(disagreements, 3);
}

TEST(Bvh, AShortListAgreesWithEmbreeAndIsWatertight) {
  const Scene scene = parse_scene("test.json", R"({"camera": {"position": [0, 0, 0], "look_at": [0, 0, -1]},
    "objects": [{"shape": "box", "scale": [7, 5, 6], "rotation": [13, 27, 5]}, {"shape": "box", "position": [1, 1, 1]}]})");
  const DeviceScene on_device(cpu(), scene);
  const Accelerator accelerator = opaque_pass_accelerator(on_device);
  const Tracer& tracer = accelerator.tracer();
  ASSERT_EQ(tracer.few.count, 24);
  Uniform random;
  for (int i = 0; i < 20'000; ++i) {
    const Float3 origin = random.direction() * (0.4f * random());
    const Float3 on_edge = place_triangle(on_device.host_instances()[0], i % 12).point({i % 5 == 0 ? 0 : random(), 0});
    const Ray<float> ray{origin, i % 2 == 0 ? on_edge - origin : random.direction()};
    ASSERT_NEAR(tracer.few.trace<false>(ray, true).t, tracer.intersect(ray).t, 1e-4);
  }
}

TEST(Bvh, NoRayEscapesAClosedMeshThroughItsCornersOrEdges) {
  const Scene scene = parse_scene("test.json", R"({"camera": {"position": [0, 0, 0], "look_at": [0, 0, -1]},
    "objects": [{"shape": "sphere", "scale": [7, 5, 6], "rotation": [13, 27, 5], "position": [0.3, 0.1, 0.2]}]})");
  const DeviceScene on_device(cpu(), scene);
  const Bvh bvh(everything(on_device, Cutout::kMasks));
  const InstanceView& sphere = on_device.host_instances()[0];
  Uniform random;
  int escaped = 0;
  for (int triangle = 0; triangle < sphere.triangle_count; ++triangle) {
    for (int i = 0; i < 40; ++i) {
      const Float3 origin = random.direction() * random();
      const Float3 target = place_triangle(sphere, triangle).point({i % 2 == 0 ? 0 : random(), 0});
      escaped +=
          trace_bvh<true>(bvh.view(), on_device.view(), Cutout::kMasks, {origin, target - origin}).found() ? 0 : 1;
    }
  }
  EXPECT_EQ(escaped, 0);
}

}  // namespace
}  // namespace lightproof::internal
