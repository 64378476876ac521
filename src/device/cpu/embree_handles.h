// This file adds ownership and exceptions to Embree's C interface.
#pragma once

#include <embree4/rtcore.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace lightproof::internal {

struct EmbreeRelease {
  void operator()(RTCScene scene) const { rtcReleaseScene(scene); }
  void operator()(RTCBVH builder) const { rtcReleaseBVH(builder); }
};
using EmbreeSceneHandle = std::unique_ptr<RTCSceneTy, EmbreeRelease>;
using EmbreeBuilderHandle = std::unique_ptr<RTCBVHTy, EmbreeRelease>;

// The process has one Embree device and never releases it, since scenes with static lifetimes may outlive any owner.
inline RTCDevice embree_device() {
  static RTCDevice device = rtcNewDevice(nullptr);
  return device;
}

inline void check_embree() {
  const RTCError error = rtcGetDeviceError(embree_device());
  if (error != RTC_ERROR_NONE) throw std::runtime_error(std::string("Embree failed: ") + rtcGetErrorString(error));
}

}  // namespace lightproof::internal
