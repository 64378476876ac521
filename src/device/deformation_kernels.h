// These kernels pose the vertices of deforming instances, and refit their hierarchies to them.
#pragma once

#include "device/bvh.h"
#include "scene/deformation.h"

namespace lightproof::internal {

// This kernel poses one vertex. The vertices of all deforming instances lie end to end.
struct DeformVertices {
  const DeformationView* instances = nullptr;
  const int* first_vertices = nullptr;
  int instance_count = 0;
  Float3* positions = nullptr;
  Float3* previous_positions = nullptr;
  Float3* normals = nullptr;
  Float4* tangents = nullptr;  // This is null if no instance has any.

  LP_HD void operator()(int index) const {
    int instance = 0;
    for (int end = instance_count; end - instance > 1;) {
      const int middle = (instance + end) / 2;
      (first_vertices[middle] <= index ? instance : end) = middle;
    }
    const PosedVertex posed = instances[instance].pose(index - first_vertices[instance]);
    previous_positions[index] = positions[index];
    positions[index] = posed.position;
    normals[index] = posed.normal;
    if (tangents != nullptr) tangents[index] = posed.tangent;
  }
};

// This kernel moves a hierarchy's copy of a triangle to where its vertices now are.
struct RefitTriangles {
  const InstanceView* instances = nullptr;
  BvhTriangle* triangles = nullptr;

  LP_HD void operator()(int index) const {
    BvhTriangle triangle = triangles[index];
    const InstanceView& instance = instances[triangle.instance];
    const std::array<uint32_t, 3> corners = instance.triangles[triangle.triangle];
    triangle.a = instance.positions[corners[0]];
    triangle.b = instance.positions[corners[1]];
    triangle.c = instance.positions[corners[2]];
    triangles[index] = triangle;
  }
};

// This kernel shrinks or grows one box of a listed node round what is below it, which must have been refitted.
struct RefitNodes {
  const int* listed = nullptr;
  const BvhTriangle* triangles = nullptr;
  BvhNode* nodes = nullptr;

  LP_HD void operator()(int item) const {
    BvhNode& node = nodes[listed[item / 2]];
    const int link = node.links[item % 2];
    Box<float> bounds;
    if (link >= 0) {
      for (const BvhBox& box : nodes[link].boxes)
        bounds.include({box.centre - box.half_size, box.centre + box.half_size});
    } else {
      for_each_item(link, [&](int index) {
        const BvhTriangle triangle = triangles[index];
        bounds.include({min(min(triangle.a, triangle.b), triangle.c), max(max(triangle.a, triangle.b), triangle.c)});
      });
    }
    node.boxes[item % 2] = BvhBox(bounds);
  }
};

}  // namespace lightproof::internal
