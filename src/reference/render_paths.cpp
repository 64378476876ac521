#include <algorithm>

#include "reference/light_sum.h"
#include "reference/render.h"
#include "reference/sampling.h"
#include "transport/path.h"
#include "transport/world_storage.h"

namespace lightproof::internal {

bool has_sharp_caustics(const Scene& scene, int max_bounces) {
  constexpr float kSharp = 0.1f;
  return max_bounces > 0 && !scene.lights.empty() &&
         std::ranges::any_of(scene.instances, [&](const Instance& instance) {
           const Material& m = scene.materials[instance.material];
           return (m.roughness < kSharp && m.specular_weight + m.metallic + m.transmission > 0) ||
                  (m.coat > 0 && m.coat_roughness < kSharp);
         });
}

// The sum over all lights at the first vertex costs as much as dozens of paths, and is far less noisy than a path. It
// is therefore a separate part of the image, with a share of the budget and its own sample count.
Render render_paths(const DeviceScene& scene, RenderSettings settings, const Progress& progress) {
  // The sharpest lobe takes in a few millionths of all directions, so this many paths meet a bright caustic dozens of
  // times, and the error then shows it.
  constexpr double kPathsToFindCaustics = 1 << 24;
  if (!settings.budget.has_a_limit()) settings.budget = default_budget(false);
  WorldStorage storage(scene);
  if (!settings.indirect_only) storage.provide_shafts(true);
  const World& world = storage.world();
  const Device& device = scene.device();
  const Int2 size = scene.viewport().image_size();
  Sampling sampling(scene, scene.viewport(), settings, progress);
  sampling.name_task("Tracing paths");

  if (world.lights.node_count > 0 && !settings.indirect_only) {
    const int slices = SumLights<Sum::kFiltered>::slices_for(storage.typical_light_count());
    Part& light_sum = sampling.add_part(world, [&, slices](const BatchJob& job, int count) {
      device.launch(count, SumLights<Sum::kFiltered>{{job}, slices});
    });
    const bool paths_add_light = settings.max_bounces > 0 || world.sky.shines() || world.emissive_tree.has_hierarchy();
    light_sum.share = paths_add_light ? 0.25 : 0.9;
  }
  Part& paths = sampling.add_part(
      world,
      [&](const BatchJob& job, int count) {
        device.launch(count, TracePaths{job, {settings.max_bounces, !settings.indirect_only}});
      },
      true);
  paths.stream = Stream::kPaths;
  if (has_sharp_caustics(scene.scene(), settings.max_bounces))
    paths.least_samples = kPathsToFindCaustics / size.x / size.y;

  sampling.run([&] { sampling.plan_and_sample(); });
  return sampling.finish();
}

}  // namespace lightproof::internal
