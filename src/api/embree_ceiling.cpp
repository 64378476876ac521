#include "api/embree_ceiling.h"

#include "core/progress.h"
#include "realtime/gbuffer.h"
#include "shading/bsdf.h"
#include "shading/light_emission.h"

namespace lightproof::internal {
namespace {

constexpr int kPacketSize = 16;

struct Packet {
  RTCRay16 rays{};
  alignas(64) std::array<int, kPacketSize> valid{};
  int count = 0;

  void set(int lane, const Ray<float>& ray) {
    rays.org_x[lane] = ray.origin.x;
    rays.org_y[lane] = ray.origin.y;
    rays.org_z[lane] = ray.origin.z;
    rays.dir_x[lane] = ray.direction.x;
    rays.dir_y[lane] = ray.direction.y;
    rays.dir_z[lane] = ray.direction.z;
    rays.tfar[lane] = ray.t_max;
    rays.mask[lane] = ~0U;
    valid[lane] = -1;
    ++count;
  }
};

std::vector<Packet> make_packets(const GBufferView& gbuffer, int first, const std::vector<Light>& lights) {
  std::vector<Packet> packets(lights.size());
  for (int lane = 0; lane < kPacketSize; ++lane) {
    if (!gbuffer.has_surface(first + lane)) continue;
    const Surface<float> surface = gbuffer.surface(first + lane, true);
    const Bsdf<float> bsdf(surface);
    for (size_t i = 0; i < lights.size(); ++i) {
      const LightOffset<float> offset(lights[i], surface.position);
      if (may_reach(lights[i], surface, false) && attenuation(lights[i], offset) > 0 &&
          bsdf.is_in_front(offset.direction)) {
        packets[i].set(lane, surface.shadow_ray(offset.direction, offset.distance_m));
      }
    }
  }
  std::erase_if(packets, [](const Packet& packet) { return packet.count == 0; });
  return packets;
}

}  // namespace

BareRays time_bare_packets(const DeviceScene& scene, const Accelerator& opaque_pass) {
  constexpr int kPacketStride = 37;
  const Tracer& tracer = opaque_pass.tracer();
  GBuffer gbuffer(scene);
  gbuffer.fill(tracer, false);
  EmbreeContext context(tracer.scene, tracer.cutout);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.context = &context.embree;
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;

  double rays = 0;
  double seconds = 0;
  // A range of one runs on one core, with denormals flushed as they are for the reference.
  for_each_range(1, [&](int, int) {
    for (int first = 0; first < gbuffer.view().tiling.padded_count(); first += kPacketSize * kPacketStride) {
      std::vector<Packet> packets = make_packets(gbuffer.view(), first, scene.pose().lights);
      const Stopwatch clock;
      for (Packet& packet : packets) {
        for (RTCScene part : tracer.embree) {
          if (part != nullptr) rtcOccluded16(packet.valid.data(), part, &packet.rays, &arguments);
        }
        rays += packet.count;
      }
      seconds += clock.seconds();
    }
  });
  return {rays * kPacketStride, seconds * kPacketStride};
}

}  // namespace lightproof::internal
