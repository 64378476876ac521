#include "realtime/methods/megalights/stages.h"

#include <utility>

#include "core/error.h"
#include "realtime/methods/megalights/classify.h"
#include "realtime/methods/megalights/resolve.h"
#include "realtime/methods/megalights/select.h"
#include "realtime/methods/megalights/shade.h"
#include "realtime/methods/megalights/trace.h"

namespace lightproof::internal::megalights {

void SampleBuffers::provide(const Device& device, FrameView& frame) {
  LP_ASSERT(frame.sampled_count() % FrameView::kBlocksInARun == 0);
  const auto pixels = static_cast<size_t>(frame.sampled_count());
  const size_t samples = pixels * frame.settings.samples_per_pixel;
  if (samples > std::numeric_limits<int>::max())
    throw InputError("this size has too many pixels for so many samples each");
  const auto at_least = [&](auto& buffer, size_t count) {
    return buffer.size() < count ? device.allocate(buffer, count) : buffer.data();
  };
  frame.samples = at_least(samples_, samples);
  frame.shading_weights = at_least(shading_weights_, samples);
  frame.sample_confidence = at_least(confidence_, pixels);
  frame.lights_weighted = at_least(lights_weighted_, pixels);
}

Stages::Stages(Device device, FrameView& frame) : device_(std::move(device)) {
  frame.class_tiles =
      device_.allocate(class_tiles_, static_cast<size_t>(kClassCount) * frame.gbuffer.tiling.tile_count());
  frame.class_sizes = device_.allocate(class_sizes_, kClassCount);
}

template <template <int> class Kernel, int kClasses>
void Stages::launch_by_class(const FrameView& frame, int items_per_tile) const {
  [&]<int... kClass>(std::integer_sequence<int, kClass...>) {
    (device_.launch(tiles_in_class_[kClass] * items_per_tile, Kernel<kClass>{frame}), ...);
  }(std::make_integer_sequence<int, kClasses>());
}

void Stages::classify_tiles(const FrameView& frame) {
  class_sizes_.clear();
  device_.launch(frame.gbuffer.active, ClassifyTiles{frame}, 1);
}

void Stages::select_lights(const FrameView& frame) const {
  launch_by_class<SelectLights, kEmptyClass>(frame, frame.blocks_per_tile());
}

void Stages::trace_samples(const FrameView& frame) const {
  device_.launch(frame.gbuffer.active, TraceSamples{frame}, frame.blocks_per_tile() * frame.settings.samples_per_pixel);
}

void Stages::look_up_samples(const FrameView& frame) const {
  device_.launch(frame.gbuffer.active, LookUpSamples{frame},
                 frame.blocks_per_tile() * frame.settings.samples_per_pixel);
}

void Stages::resolve_samples(const FrameView& frame) const {
  device_.launch(frame.gbuffer.active, ResolveSamples{frame}, frame.blocks_per_tile());
}

void Stages::shade(const FrameView& frame) const {
  if (frame.shared.exact_light_model != 0) {
    device_.launch(frame.gbuffer.active, ShadePixelsExactly{frame});
  } else {
    launch_by_class<ShadePixels, kClassCount>(frame, kTilePixels);
  }
}

}  // namespace lightproof::internal::megalights
