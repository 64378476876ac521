// Builds and owns the arrays behind a World.
#pragma once

#include <optional>

#include "device/accelerator.h"
#include "transport/world.h"

namespace lightproof::internal {

enum class LightSubset : uint8_t { kAll, kWithoutExtent, kWithExtent };

class WorldStorage {
 public:
  // For the path tracer.
  explicit WorldStorage(const DeviceScene& scene);
  // For direct light, which sees only the opaque pass and the scene's lights.
  WorldStorage(const DeviceScene& scene, const Accelerator& opaque_pass);

  // For the path tracer's, after DeviceScene::set_time().
  void follow_pose();
  // Chooses the lights that the world holds, and says whether there are any.
  bool select_lights(LightSubset subset);
  // Roughly how many of the scene's lights reach a point.
  double typical_light_count() const;
  // For a sum over the lights at every pixel, which takes many samples or one.
  void provide_shafts(bool has_many_samples);
  const World& world() const { return world_; }

 private:
  void gather_emissive_triangles();

  const DeviceScene* scene_;
  const Accelerator* opaque_pass_ = nullptr;
  std::optional<Accelerator> solid_, transparent_;
  Buffer<LightNode> light_nodes_, emissive_nodes_;
  Buffer<EmissiveTriangle> emissive_triangles_;
  Buffer<TriangleLamp<float>> lamps_;
  Buffer<int> first_emissive_triangle_;
  Buffer<float> sky_tables_;
  World world_;
};

}  // namespace lightproof::internal
