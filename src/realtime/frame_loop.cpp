#include "realtime/frame_loop.h"

#include <algorithm>

#include "core/random.h"

namespace lightproof::internal {

FrameLoop::FrameLoop(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, uint64_t seed,
                     bool is_animated)
    : scene_(&scene),
      opaque_pass_(&opaque_pass),
      method_(&method),
      seed_(seed),
      is_animated_(is_animated),
      timer_(scene.device()),
      gbuffer_(scene, method.answers_for() == LightKind::kDirect),
      frame_(scene.viewport().image_size()),
      plane_(scene.device().allocate<float>(gbuffer_.view().tiling.pixel_count())) {}

FrameInputs FrameLoop::render(const Step& step) {
  LP_ASSERT(step.shown || !step.counted);
  if (is_animated_) {
    scene_->set_time(step.time_s);
    opaque_pass_->follow_pose();
  }
  // A still scene is prepared once a run, which is often enough to time it.
  const bool changed = is_animated_ || step.frame == 0;
  // Beside a few windows, a whole G-buffer is too dear to fill again only to time it.
  const bool keeps_gbuffer = std::exchange(is_filled_, true) && !is_animated_ && !scene_->viewport().is_whole();
  if (changed && !keeps_gbuffer)
    timer_.time(kGBufferStage, [&] { gbuffer_.fill(opaque_pass_->tracer(), step.frame > 0); });
  if (step.active) gbuffer_.set_active_tiles(*step.active);
  timer_.set_active_share(static_cast<double>(gbuffer_.view().active.count) / gbuffer_.view().tiling.tile_count());
  const FrameInputs inputs{
      .gbuffer = gbuffer_.view(),
      .run_seed = hash(stream_seed(seed_, Stream::kRealtime), step.run),
      .index = step.frame,
      .scene_changed = changed,
      .shown = step.shown,
      .counted = step.counted,
      .tally = step.tally != nullptr ? step.tally->begin_frame(gbuffer_.view()) : LightTallyView{}};
  method_->render_frame(inputs, timer_);
  timer_.end_frame();
  return inputs;
}

const Image& FrameLoop::read(bool with_lobes) {
  using enum CopyChannel::Part;
  read_layer(kReflected, layer::kBeauty, frame_);
  if (!with_lobes) return frame_;
  read_layer(kDiffuse, layer::kDiffuse, frame_);
  read_layer(kSpecular, layer::kSpecular, frame_);
  return frame_;
}

void FrameLoop::finish(Image& mean, int runs) const {
  using enum CopyChannel::Part;
  read_layer(kEmission, layer::kEmission, mean);
  // Emission joins only the finished mean, so that its rounding stays out of the variance.
  for (const char* name : {layer::kBeauty, layer::kSingleRun}) {
    if (mean.has_layer(name)) mean.add_to_layer(name, mean.layer(layer::kEmission));
  }
  read_layer(kAlbedo, layer::kAlbedo, mean);
  read_layer(kNormal, layer::kNormal, mean);
  read_channel(kDepth, 0, mean.add_channel(layer::kDepth));
  std::ranges::fill(mean.add_channel(layer::kSamples), static_cast<float>(runs));
}

void FrameLoop::read_layer(CopyChannel::Part part, const char* name, Image& image) const {
  const Planes<float> planes = image.add_layer(name);
  for (int axis = 0; axis < 3; ++axis) read_channel(part, axis, planes.channels[axis]);
}

void FrameLoop::read_channel(CopyChannel::Part part, int axis, std::span<float> channel) const {
  CopyChannel copy{gbuffer_.view(), method_->lighting(), part};
  copy.axis = axis;
  copy.plane = plane_.data();
  scene_->device().launch(copy.gbuffer.image_tiles, copy);
  if (scene_->viewport().is_whole()) {
    plane_.read_into(channel);
  } else {
    std::ranges::copy(scene_->viewport().excerpt(plane_.read()), channel.begin());
  }
}

}  // namespace lightproof::internal
