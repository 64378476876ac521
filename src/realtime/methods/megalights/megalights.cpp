#include "realtime/methods/megalights/megalights.h"

#include <algorithm>
#include <utility>

#include "realtime/methods/megalights/resolve.h"
#include "realtime/registry.h"

namespace lightproof::internal::megalights {
namespace {

MethodInfo describe() {
  return {.name = "megalights",
          .title = "MegaLights",
          .make = make_method<MegaLights>,
          .tables = {light_model_settings(), grid_settings(), own_settings(), shadow_ray_settings(),
                     denoiser_settings(), shadow_map_settings(), volume_settings()},
          .usual_axes = {"NumSamplesPerPixel=1,2,4,16", "DownsampleMode=0,1,2",
                         "r.Forward.MaxCulledLightsPerCell=32,1024", "MaxShadingWeight=20,200",
                         "MaxShadingWeightForHiddenLight=5,50", "MinSampleWeight=0.0001,0.001,0.01"},
          .models_an_engine = true};
}

const MethodRegistration kRegistration(describe);

}  // namespace

MegaLights::MegaLights(const MethodInputs& inputs)
    : scene_(&inputs.scene),
      opaque_pass_(&inputs.opaque_pass),
      configuration_(inputs.settings),
      direct_(inputs, frame_),
      denoiser_(scene_->device(), frame_),
      stages_(scene_->device(), frame_),
      grid_(inputs.scene, grid_shape(frame_.shared, {.other_lights = false})) {
  const Device& device = scene_->device();
  frame_.configure(configuration_);
  const auto is_outside = [&](const Light& light) { return !is_sampled(light, frame_.settings); };
  frame_.sampled_directional = list_directional_lights(*scene_, std::not_fn(is_outside), sampled_directional_);
  frame_.has_unsampled_lights = std::ranges::any_of(scene_->pose().lights, is_outside);
  if (frame_.has_unsampled_lights) {
    unsampled_.emplace(inputs.scene, frame_, direct_.shadow_maps(),
                       LightGridShape{.capacity_per_cell = kMaxLights, .contents = {.stochastic_lights = false}},
                       is_outside, kRaysToUnsampledLight);
  }
  samples_.provide(device, frame_);
  frame_.tile_results = device.allocate(tile_results_, frame_.gbuffer.tiling.tile_count());
  frame_.tile_history = device.allocate(tile_history_, frame_.gbuffer.tiling.tile_count());
}

FrameReplay* MegaLights::allow_replays(double typical_luminance) {
  // A replay knows only of opaque surfaces under traced shadows.
  if (scene_->scene().has_camera_media() || direct_.shadow_maps() != nullptr) return nullptr;
  return &replay_.emplace(*scene_, *opaque_pass_, frame_, stages_, configuration_, typical_luminance);
}

void MegaLights::render_frame(const FrameInputs& inputs, StageTimer& timer) {
  const Settings& settings = frame_.settings;
  direct_.begin_frame(inputs, timer);
  if (replay_) replay_->prepare(frame_, inputs.counted);
  frame_.brightened = nullptr;
  if (inputs.scene_changed) follow_scene(timer);
  // A list of active tiles may change in a still scene too.
  if (inputs.scene_changed || frame_.gbuffer.active.tiles != nullptr) {
    timer.time_tiles("tile classification", [&] { stages_.classify_tiles(frame_); });
    stages_.count_classes();
  }

  const bool is_shaded = inputs.shown || denoiser_.has_memory();
  for (int pass = 0; pass < settings.shading_passes && (is_shaded || settings.guide_mode > 0); ++pass) {
    const uint32_t step = (static_cast<uint32_t>(inputs.index) * settings.shading_passes + pass) % (1U << 31U);
    frame_.pass = pass;
    frame_.noise.frame = static_cast<int>(step);
    // Each run starts the cycle at a random place, so that the last frame's pattern counts as noise and not as bias.
    const uint32_t phase = (hash(inputs.run_seed, Noise::kSubpixel) + step) % 4;
    frame_.subpixel = settings.downsample_mode == 2 ? std::array{0, 3, 1, 2}[phase] : static_cast<int>(phase % 2);
    sample_lights(timer);
    if (is_shaded) timer.time_tiles("shading", [&] { stages_.shade(frame_); });
  }
  if (is_shaded) denoiser_.filter(inputs.shown, timer);
  if (unsampled_) unsampled_->add_to_frame(inputs, "lights outside the pool", timer);
  direct_.end_frame(inputs, timer);
}

void MegaLights::follow_scene(StageTimer& timer) {
  note_brightened_lights();
  grid_.build(frame_.gbuffer, frame_.cull_threshold() / frame_.exposure, timer);
  frame_.grid = grid_.view();
}

void MegaLights::note_brightened_lights() {
  const float noticeable_ratio = 1 + frame_.settings.brightening_rise;
  const std::vector<Light>& lights = scene_->pose().lights;
  last_luminances_.resize(lights.size());
  std::vector<uint8_t> brightened(lights.size());
  for (size_t i = 0; i < lights.size(); ++i) {
    // A light that was off has no power to compare with, unlike one that was dimmed to nothing.
    const float now = scene_->pose().switched_on[i] ? luminance(lights[i].intensity) : kInfinity;
    brightened[i] = now > noticeable_ratio * std::exchange(last_luminances_[i], now) && now < kInfinity ? 1 : 0;
  }
  if (!frame_.has_history || frame_.settings.trust_brightened_lights == 0) return;
  brightened_ = scene_->device().upload(brightened);
  frame_.brightened = brightened_.data();
}

void MegaLights::sample_lights(StageTimer& timer) {
  const Device& device = scene_->device();
  timer.time("history guiding", [&] {
    device.launch(frame_.gbuffer.tiling.tile_count(), JoinTileHistory{frame_});
    tile_results_.clear();
  });
  timer.time_tiles("light selection", [&] { stages_.select_lights(frame_); });
  timer.time_tiles("shadow rays", [&] { stages_.trace_samples(frame_); });
  if (ShadowMaps* maps = direct_.shadow_maps()) {
    maps->provide(timer, [&] {
      stages_.look_up_samples(frame_);
      if (frame_.settings.marks_sampled_pages == 0)
        clustered::mark_pages(device, {frame_, frame_.grid, frame_.sampled_directional, 1});
    });
    timer.time_tiles("shadow maps: look up", [&] { stages_.look_up_samples(frame_); });
  }
  timer.time_tiles("weight cap and confidence", [&] { stages_.resolve_samples(frame_); });
}

std::optional<Footprint> MegaLights::footprint() const {
  constexpr int kUpsamplingPixels = 2;
  // A pixel may take the history of the next tile, which has joined its own neighbours'.
  const int guiding_pixels = frame_.settings.guide_mode > 0 ? 2 * kTileSize : 0;
  const int passes = frame_.settings.shading_passes;
  return direct_.widen(
      {denoiser_.reach_pixels() + kUpsamplingPixels + (passes - 1) * guiding_pixels, passes * guiding_pixels});
}

MethodCosts MegaLights::costs() const {
  MethodCosts costs = direct_.costs();
  grid_.report_overflow(costs.warnings);
  return costs;
}

std::vector<Cause> MegaLights::causes() const {
  return list_causes(configuration_, scene_->scene(), wanted_capacity_per_cell());
}

BroadRemedies MegaLights::broad_remedies() const {
  return list_broad_remedies(configuration_, scene_->scene(), wanted_capacity_per_cell());
}

}  // namespace lightproof::internal::megalights
