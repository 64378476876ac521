// This file intersects rays with triangles, following Woop, Benthin and Wald 2013, "Watertight Ray/Triangle
// Intersection".
#pragma once

#include "scene/mesh_point.h"

namespace lightproof::internal {

struct alignas(16) BvhTriangle {
  Float3 a;
  int triangle = 0;
  Float3 b;
  int instance = 0;  // Only a baked triangle's instance is meaningful.
  Float3 c;
  int cut = 0;  // If this is not 0, stops_ray() must test each hit.

  LP_HD Float3 area_vector() const { return PlacedTriangle<>{{a, b, c}}.area_vector(); }
};

template <class Real>
class ShearedRay {
 public:
  LP_HD explicit ShearedRay(const Ray<Real>& ray) : origin_(ray.origin), direction_(ray.direction) {
    const Vec3<Real>& d = direction_;
    const Mask<Real> along_x = abs(d.x) >= max(abs(d.y), abs(d.z));
    const Mask<Real> along_y = abs(d.y) >= abs(d.z);
    const Vec3<Real> slope = d / -select(along_x, d.x, select(along_y, d.y, d.z));
    using V = Vec3<Real>;
    across_ = select(along_x, V(slope.y, 1, 0), select(along_y, V(0, slope.z, 1), V(1, 0, slope.x)));
    down_ = select(along_x, V(slope.z, 0, 1), select(along_y, V(1, slope.x, 0), V(0, 1, slope.y)));
  }

  // Finds the distance and barycentrics of a hit nearer than `t_max`. `area_vector()` returns the triangle's area
  // vector. `kCoherent` says that the lanes often all miss.
  template <bool kCoherent, class AreaVector>
  LP_HD Mask<Real> intersect(const BvhTriangle& triangle, AreaVector area_vector, Mask<Real> active, Real t_max,
                             Real& t, Vec2<Real>& barycentrics) const {
    const Vec2<Real> a = project(triangle.a);
    const Vec2<Real> b = project(triangle.b);
    const Vec2<Real> c = project(triangle.c);
    const Vec3<Real> edges(edge(b, c), edge(c, a), edge(a, b));
    const Real sum = edges.x + edges.y + edges.z;
    const Mask<Real> within =
        active && (min_component(edges) >= 0.0f || max_component(edges) <= 0.0f) && abs(sum) > 0.0f;
    if (kCoherent && !any(within)) return false;
    // The distance comes from the plane, whose rounding is what PlacedTriangle::safe_offset() allows for.
    const Vec3<Real> normal = area_vector();
    t = dot(Vec3<Real>(triangle.a) - origin_, normal) / dot(direction_, normal);
    const Real inverse = 1.0f / sum;
    barycentrics = {edges.y * inverse, edges.z * inverse};
    return within && t > 0.0f && t < t_max;
  }

 private:
  // Neighbouring triangles must get the same bits for a shared corner or edge, so nothing here is left for the
  // compiler to fuse as it likes.
  LP_HD Vec2<Real> project(const Float3& corner) const {
    const Vec3<Real> p = Vec3<Real>(corner) - origin_;
    const auto along = [&](const Vec3<Real>& axis) {
      return multiply_add(p.x, axis.x, multiply_add(p.y, axis.y, rounded_product(p.z, axis.z)));
    };
    return {along(across_), along(down_)};
  }

  static LP_HD Real edge(Vec2<Real> p, Vec2<Real> q) { return rounded_product(p.x, q.y) - rounded_product(p.y, q.x); }

  Vec3<Real> origin_, direction_, across_, down_;
};

// Lists the triangles when there are so few that a packet of incoherent rays is fastest testing them all, as in a test
// scene or among the panes of a building.
struct TriangleListView {
  static constexpr int kMostTriangles = 96;

  // This is null if there are too many triangles, or if any is not baked or needs an alpha test.
  const BvhTriangle* triangles = nullptr;
  const Float3* area_vectors = nullptr;
  int count = 0;

  template <bool kAnyHit, class Real>
  LP_HD Hits<Real> trace(const Ray<Real>& ray, Mask<Real> active) const {
    const ShearedRay<Real> sheared(ray);
    Hits<Real> nearest{.t = ray.t_max};
    for (int i = 0; i < count; ++i) {
      Real t = 0.0f;
      Vec2<Real> barycentrics;
      const Mask<Real> hit = sheared.template intersect<false>(
          triangles[i], [&] { return area_vectors[i]; }, active, nearest.t, t, barycentrics);
      nearest.instance = select(hit, Bits<Real>(triangles[i].instance), nearest.instance);
      if (kAnyHit) continue;
      nearest.triangle = select(hit, Bits<Real>(triangles[i].triangle), nearest.triangle);
      nearest.barycentrics = {select(hit, barycentrics.x, nearest.barycentrics.x),
                              select(hit, barycentrics.y, nearest.barycentrics.y)};
      nearest.t = select(hit, t, nearest.t);
    }
    return nearest;
  }
};

}  // namespace lightproof::internal
