// The sum's short cuts change its cost or its noise, and nothing else.
#include "reference/light_sum.h"

#include "reference/sampling.h"
#include "support.h"
#include "transport/world_storage.h"

namespace lightproof::internal {
namespace {

// Renders two samples, with the same random numbers with or without shafts. A GPU cannot do without shafts.
Render sum_of_lights(const Device& device, const Scene& scene, bool with_shafts) {
  const DeviceScene on_device(device, scene, 0.4);
  const Accelerator opaque_pass = opaque_pass_accelerator(on_device);
  WorldStorage storage(on_device, opaque_pass);
  storage.select_lights(LightSubset::kAll);
  World world = storage.world();
  if (with_shafts) world.solid.bvh = opaque_pass.tracer_for_shafts(1e12).bvh;
  Sampling sampling(on_device, on_device.viewport(), {}, ignore_progress);
  Part& part = sampling.add_part(
      world, [&](const BatchJob& job, int count) { device.launch(count, SumLights<Sum::kDirect>{{job, true, 2}}); });
  sampling.add_batch(part, Stream::kReference, 1);
  return sampling.finish();
}

LP_ON_EACH_DEVICE(LightSum);

TEST_P(LightSum, ShaftsLeaveTheImageAsEmbreeAloneGivesIt) {
  const Scene flush_moving_and_masked = parse_scene("scenes/test.json", R"({"size": [203, 150],
    "camera": {"position": [0, 2, 5], "look_at": [0, 0.5, 0]},
    "materials": {"holed": {"opacity_texture": "textures/paving-color.png", "alpha_cutoff": 0.38},
                  "leaf": {"subsurface": 0.5}},
    "objects": [
      {"shape": "plane", "scale": 12}, {"shape": "plane", "position": [0, 2, -2], "rotation": [90, 0, 0], "scale": 8},
      {"shape": "box", "material": "holed", "position": [1.2, 0.6, 0], "rotation": [10, 20, 30]},
      {"shape": "plane", "material": "leaf", "position": [0, 0.8, 1.5], "rotation": [70, 10, 0]},
      {"shape": "box", "scale": [-0.5, 1.5, 0.7], "position": [-2, 0.5, 0], "array": {"count": 3, "step": [0.9, 0, 0]},
       "keyframes": [{"time": 0, "rotation": [0, 0, 0]}, {"time": 1, "rotation": [50, 40, 0]}]}],
    "lights": [
      {"type": "point", "position": [-3, 2, -2], "intensity": 5, "array": {"count": 7, "step": [1, 0, 0]}},
      {"type": "point", "position": [-3, 0.3, -3], "intensity": 5, "array": {"count": [7, 2, 4], "step": [1, 1.4, 1.7]}},
      {"type": "rect", "position": [0, 1, -2], "direction": [0, 0, 1], "width": 0.6, "height": 0.2, "intensity": 9},
      {"type": "sphere", "position": [2, 0.1, 1], "radius": 0.3, "intensity": 4}]})");
  double rays_spared = 0;
  for (const Scene& scene : {flush_moving_and_masked, load_scene("scenes/light-zoo.json", Int2{320, 136})}) {
    const Render found = sum_of_lights(device(), scene, true);
    const Render expected = sum_of_lights(cpu(), scene, false);
    const std::span<const float> ours = found.image.channel("G");
    const std::span<const float> embrees = expected.image.channel("G");
    size_t unlike = 0;
    for (size_t i = 0; i < ours.size(); ++i) unlike += abs(ours[i] - embrees[i]) > 1e-3f * embrees[i] + 1e-5f ? 1 : 0;
    // Rounding may decide a ray that grazes an edge, and a GPU rounds a sharp highlight differently.
    EXPECT_LE(unlike, ours.size() / (device().is_cuda() ? 500 : 5000));
    rays_spared += expected.ray_count - found.ray_count;
  }
  EXPECT_GT(rays_spared, 100'000);
}

TEST_P(LightSum, SlicesTakeEveryLightOnce) {
  const FloorRig rig{.lights = R"({"type": "point", "position": [-2, 1, -2], "intensity": 1,
                             "array": {"count": [11, 1, 11], "step": [0.4, 0, 0.4]}})"};
  ASSERT_EQ(SumLights<Sum::kFiltered>::slices_for(121), 8);
  const Render render = paths(device(), rig.scene(),
                              {.budget = {.samples_per_pixel = 8}, .max_bounces = 0, .filter = PixelFilter::kCenter});
  expect_floor_lit(rig, render.image, 1e-5, [](const Double3& point) {
    double irradiance = 0;
    for (int x = 0; x < 11; ++x) {
      for (int z = 0; z < 11; ++z) irradiance += std::pow(length(Double3(0.4 * x - 2, 1, 0.4 * z - 2) - point), -3);
    }
    return irradiance;
  });
}

}  // namespace
}  // namespace lightproof::internal
