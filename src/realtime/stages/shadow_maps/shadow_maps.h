// This class owns the pool of shadow map pages. It keeps each page until something moves or its room is needed.
#pragma once

#include <unordered_map>

#include "realtime/method.h"
#include "realtime/stages/view.h"

namespace lightproof::internal {

class ShadowMaps {
 public:
  // The object keeps `frame.maps` up to date.
  ShadowMaps(const DeviceScene& scene, const Accelerator& casters, DeferredView& frame);

  void begin_frame(const FrameInputs& inputs);
  // `look_up` launches kernels that make look-ups. They only mark pages, which are all there when this returns.
  void provide(StageTimer& timer, const std::function<void()>& look_up);
  void add_costs(MethodCosts& costs) const;

 private:
  struct CachedPage {
    int place = 0;
    int64_t last_frame = 0;
  };

  void resize_table(size_t slots);
  std::vector<unsigned long long> mark(const std::function<void()>& look_up);
  void forget_what_moved();
  void make_room(size_t pages);
  void forget_if(const std::function<bool(unsigned long long key)>& is_stale);

  const DeviceScene* scene_;
  const Accelerator* casters_;
  DeferredView* frame_;
  Buffer<unsigned long long> keys_, marked_;
  Buffer<int> places_, marked_count_;
  Buffer<float> depths_;
  std::unordered_map<unsigned long long, CachedPage> cached_;
  std::vector<int> free_places_;
  std::vector<Box<double>> mesh_bounds_;
  Pose last_pose_;
  float scene_radius_m_ = 0;
  int64_t frame_number_ = 0;
  bool is_counted_ = false;
  double counted_frames_ = 0, marked_pages_ = 0, drawn_pages_ = 0, dropped_pages_ = 0;
};

}  // namespace lightproof::internal
