// WorldStorage builds and owns the arrays behind a World.
#pragma once

#include <optional>

#include "device/accelerator.h"
#include "transport/world.h"

namespace lightproof::internal {

enum class LightSubset : uint8_t { kAll, kWithoutExtent, kWithExtent };

class WorldStorage {
 public:
  // Builds the world for the path tracer.
  explicit WorldStorage(const DeviceScene& scene);
  // Builds the world for direct lighting, which sees only the opaque pass and the scene's lights.
  WorldStorage(const DeviceScene& scene, const Accelerator& opaque_pass);

  // Updates the path tracer's world. Call it after DeviceScene::set_time().
  void follow_pose();
  // Chooses the lights that the world holds, and returns whether there are any.
  bool select_lights(LightSubset subset);
  // Estimates how many of the scene's lights reach a point.
  double typical_light_count() const;
  // Adds a BVH for shaft culling, if a sum over the lights at every pixel, with many samples or one, would repay it.
  void provide_shafts(bool has_many_samples);
  const World& world() const { return world_; }

 private:
  void gather_emissive_triangles();

  const DeviceScene* scene_;
  const Accelerator* opaque_pass_ = nullptr;
  std::optional<Accelerator> solid_, transparent_;
  Buffer<LightNode> light_nodes_, emissive_nodes_;
  Buffer<EmissiveTriangle> emissive_triangles_;
  Buffer<TriangleLight<float>> lamps_;
  Buffer<int> first_emissive_triangle_;
  Buffer<float> sky_tables_;
  World world_;
};

}  // namespace lightproof::internal
