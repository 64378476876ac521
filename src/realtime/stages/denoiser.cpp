#include "realtime/stages/denoiser.h"

#include "core/parallel.h"
#include "realtime/stages/spatial.h"

namespace lightproof::internal {

Denoiser::Denoiser(const Device& device, DeferredView& frame) : device_(device), frame_(&frame) {
  const int pixel_count = frame.gbuffer.tiling.padded_count();
  frame.shaded = device.allocate(shaded_, pixel_count);
  for (auto* history : {&previous_, &accumulated_}) device.allocate(*history, pixel_count);
  for (auto* history : {&previous_state_, &state_}) device.allocate(*history, pixel_count);
}

int Denoiser::reach_pixels() const {
  constexpr int kNeighbourhoodRadius = 2;
  return kNeighbourhoodRadius +
         (frame_->shared.spatial != 0 ? static_cast<int>(std::ceil(frame_->shared.spatial_radius_pixels)) : 0);
}

void Denoiser::filter(bool shown, StageTimer& timer) {
  DeferredView& frame = *frame_;
  std::swap(previous_, accumulated_);
  std::swap(previous_state_, state_);
  frame.previous = previous_.data();
  frame.previous_state = previous_state_.data();
  frame.accumulated = accumulated_.data();
  frame.state = state_.data();

  timer.time_tiles("temporal filter", [&] { device_.launch(frame.gbuffer.active, AccumulateFrames{frame}); });
  // No later frame depends on the spatial filter.
  if (!shown) return;
  timer.time_tiles("spatial filter", [&] {
    if (frame.shared.keeps_rare_samples != 0) {
      device_.launch(frame.gbuffer.active, FilterAndCompose<SymmetricBlur>{frame});
    } else {
      device_.launch(frame.gbuffer.active, FilterAndCompose<LobeBlur>{frame});
    }
  });
}

Buffer<LitTexel> Denoiser::unfiltered() const {
  Buffer<LitTexel> lit = device_.allocate<LitTexel>(frame_->gbuffer.tiling.padded_count());
  DeferredView frame = *frame_;
  frame.shared.spatial = 0;
  frame.accumulated = frame.shaded;
  frame.lit = lit.data();
  device_.launch(frame.gbuffer.tiling.padded_count(), FilterAndCompose<LobeBlur>{frame});
  return lit;
}

DebugView add_unfiltered_view(const Buffer<LitTexel>& unfiltered, Image& image) {
  DebugView view{"before_denoising", DebugView::Kind::kLight};
  const std::vector<LitTexel> texels = unfiltered.read();
  for_each_tiled_pixel(Tiling(image.size()), [&, light = image.add_layer(view.layer())](size_t i, int index) {
    light.set(i, texels[index].diffuse.xyz + texels[index].specular.xyz);
  });
  image.add_to_layer(view.layer(), image.layer(layer::kEmission));
  return view;
}

}  // namespace lightproof::internal
