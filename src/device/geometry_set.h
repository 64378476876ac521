// A GeometrySet is the geometry that one kind of ray sees.
#pragma once

#include <set>
#include <vector>

#include "device/device_scene.h"
#include "device/triangle_test.h"

namespace lightproof::internal {

struct GeometrySet {
  const DeviceScene* scene = nullptr;
  std::vector<int> instances;
  Cutout cutout = Cutout::kMasks;
  bool may_be_absent = false;  // If true, every hit must check SceneView::absent_instances.

  const InstanceView& view(int instance) const { return scene->host_instances()[instance]; }
  bool is_cut(int instance) const {
    return may_be_absent || !view(instance).casts_shadows ||
           internal::is_cut(scene->scene().materials[view(instance).material], cutout);
  }
  bool deforms(int instance) const { return scene->scene().instances[instance].deforms(); }
  BvhTriangle triangle(int instance, int index) const {
    const auto corner = [&](int which) { return view(instance).positions[view(instance).triangles[index][which]]; };
    return {corner(0), index, corner(1), instance, corner(2), is_cut(instance) ? 1 : 0};
  }
  // Instances with the same key can share one hierarchy in object space. One that deforms shares with none.
  std::pair<int, bool> shape_key(int instance) const {
    return {deforms(instance) ? ~instance : scene->scene().instances[instance].mesh, is_cut(instance)};
  }
  double stored_triangle_count() const {
    std::set<std::pair<int, bool>> shapes;
    double count = 0;
    for (const int instance : instances)
      count += view(instance).baked || shapes.insert(shape_key(instance)).second ? view(instance).triangle_count : 0;
    return count;
  }
};

}  // namespace lightproof::internal
