#include "device/cpu/embree_scene.h"

#include <algorithm>

#include "device/cpu/embree_rays.h"

namespace lightproof::internal {
namespace {

EmbreeSceneHandle new_scene(RTCBuildQuality quality) {
  EmbreeSceneHandle scene(rtcNewScene(embree_device()));
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);
  rtcSetSceneBuildQuality(scene.get(), quality);
  return scene;
}

void attach(RTCScene scene, RTCGeometry geometry, int id) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, static_cast<unsigned>(id));
  rtcReleaseGeometry(geometry);
}

// The answer depends only on the point, so it does no harm that Embree may ask twice.
void reject_holes(const RTCFilterFunctionNArguments* arguments) {
  const auto& context = *reinterpret_cast<const EmbreeContext*>(arguments->context);
  for (unsigned i = 0; i < arguments->N; ++i) {
    if (arguments->valid[i] == 0) continue;
    const Hit hit = to_hit(rtcGetHitFromHitN(arguments->hit, arguments->N, i), 0);
    if (!stops_ray(*context.scene, hit, context.cutout, context.goal)) arguments->valid[i] = 0;
  }
}

RTCGeometry new_triangles(const GeometrySet& set, int instance) {
  const InstanceView& view = set.view(instance);
  RTCGeometry geometry = rtcNewGeometry(embree_device(), RTC_GEOMETRY_TYPE_TRIANGLE);
  // The vertices are copied, because Embree reads past the last one.
  void* positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Float3),
                                            view.vertex_count);
  check_embree();
  std::copy_n(view.positions, view.vertex_count, static_cast<Float3*>(positions));
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, view.triangles, 0, sizeof(Triangle),
                             view.triangle_count);
  if (set.is_cut(instance)) {
    rtcSetGeometryIntersectFilterFunction(geometry, reject_holes);
    rtcSetGeometryOccludedFilterFunction(geometry, reject_holes);
  }
  return geometry;
}

}  // namespace

EmbreeScene::EmbreeScene(GeometrySet geometry) : geometry_(std::move(geometry)) {
  std::map<std::pair<int, bool>, EmbreeSceneHandle> shapes;
  for (const int instance : geometry_.instances) {
    if (geometry_.view(instance).baked) {
      if (baked_ == nullptr) baked_ = new_scene(RTC_BUILD_QUALITY_HIGH);
      attach(baked_.get(), new_triangles(geometry_, instance), instance);
      continue;
    }
    if (placed_ == nullptr) placed_ = new_scene(RTC_BUILD_QUALITY_MEDIUM);
    if (geometry_.deforms(instance)) {
      // Only a dynamic scene of low quality keeps each geometry's hierarchy, and refits it.
      rtcSetSceneFlags(placed_.get(), RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_DYNAMIC);
      rtcSetSceneBuildQuality(placed_.get(), RTC_BUILD_QUALITY_LOW);
      RTCGeometry triangles = new_triangles(geometry_, instance);
      rtcSetGeometryBuildQuality(triangles, RTC_BUILD_QUALITY_REFIT);
      attach(placed_.get(), triangles, instance);
      continue;
    }
    EmbreeSceneHandle& shape = shapes[geometry_.shape_key(instance)];
    if (shape == nullptr) {
      shape = new_scene(RTC_BUILD_QUALITY_HIGH);
      attach(shape.get(), new_triangles(geometry_, instance), 0);
      rtcCommitScene(shape.get());
    }
    RTCGeometry placement = rtcNewGeometry(embree_device(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(placement, shape.get());
    attach(placed_.get(), placement, instance);
  }
  if (baked_ != nullptr) rtcCommitScene(baked_.get());
  place_instances();
}

void EmbreeScene::place_instances() {
  for (const int instance : geometry_.instances) {
    const InstanceView& view = geometry_.view(instance);
    if (view.baked) continue;
    RTCGeometry placement = rtcGetGeometry(placed_.get(), static_cast<unsigned>(instance));
    if (geometry_.deforms(instance)) {
      geometry_.scene->read_deformed(
          instance, static_cast<Float3*>(rtcGetGeometryBufferData(placement, RTC_BUFFER_TYPE_VERTEX, 0)));
      rtcUpdateGeometryBuffer(placement, RTC_BUFFER_TYPE_VERTEX, 0);
    } else {
      rtcSetGeometryTransform(placement, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &view.render_from_object);
      (view.collapsed ? rtcDisableGeometry : rtcEnableGeometry)(placement);
    }
    rtcCommitGeometry(placement);
  }
  if (placed_ != nullptr) rtcCommitScene(placed_.get());
  check_embree();
}

}  // namespace lightproof::internal
