#include "realtime/stages/volume/volume.h"

#include <fmt/format.h>

#include "core/error.h"
#include "realtime/stages/volume/compose.h"
#include "realtime/stages/volume/froxels.h"

namespace lightproof::internal {

SettingTable volume_settings() {
  using S = VolumeSettings;
  static const std::vector<SettingInfo> table{
      {.name = "lightproof.FogDimsLights",
       .field = &S::dims_lights,
       .default_value = 0,
       .neutral = 1,
       .range = {0, 1},
       .cause = "fog_extinction",
       .help = "Let fog dim light on its way from a source, and not only on its way to the camera"},
      {.name = "r.MegaLights.Volume",
       .field = &S::samples_fog,
       .default_value = 1,
       .neutral = 1,
       .range = {0, 1},
       .cause = "fog_shadows",
       .help = "Light fog by a few traced samples; 0 lights it by every light, without shadows"},
      {.name = "r.MegaLights.Volume.MinSampleWeight",
       .field = &S::min_weight,
       .default_value = 0.1,
       .neutral = 0,
       .range = {0, kNoLimit},
       .cause = "volume_min_weight",
       .help = "The volume never samples a light whose weight is at most this"},
      {.name = "r.MegaLights.Volume.NumSamplesPerVoxel",
       .field = &S::samples_per_voxel,
       .default_value = 2,
       .range = {1, kMostVolumeSamples},
       .help = "Light samples for each sampled voxel"},
      {.name = "lightproof.Volume.Froxels",
       .field = &S::fog_uses_froxels,
       .default_value = 1,
       .neutral = 0,
       .range = {0, 1},
       .cause = "fog_froxels",
       .help = "Keep fog's light in froxels; 0 lights one random point on each pixel's ray"},
      {.name = "r.MegaLights.Volume.GridSizeZ",
       .field = &S::slices,
       .default_value = 128,
       .range = {2, 512},
       .help = "Depth slices in the volume"},
      {.name = "r.MegaLights.Volume.DownsampleMode",
       .field = &S::downsamples,
       .default_value = 1,
       .range = {0, 1},
       .help = "Sample lights for: 0 every voxel, 1 one voxel in each 2x2x2"},
      {.name = "lightproof.Volume.HistoryFrames",
       .field = &S::history_frames,
       .default_value = 10,
       .range = {1, 1e6},
       .help = "The longest history of a voxel",
       .guess = Guess{4, 20, "fog_froxels",
                      "Two samples a voxel need a few frames at least, and fog trails visibly behind a light after a "
                      "third of a second"}},
      {.name = "r.MegaLights.TranslucencyVolume",
       .field = &S::layers_use_froxels,
       .default_value = 1,
       .neutral = 0,
       .range = {0, 1},
       .cause = "translucency_volume",
       .help = "Light translucent layers from the volume; 0 shades and traces every light in their cell"}};
  return table;
}

void add_volume_causes(const Configuration& settings, const Scene& scene, std::vector<Cause>& causes) {
  if (!scene.has_camera_media()) return;
  const auto own = settings.get<VolumeSettings>();
  const bool has_fog = scene.fog.extinction_per_m > 0;
  causes.insert(
      causes.end(),
      {cause_under(settings, "fog_extinction", "undimmed lights in fog",
                   "Fog dims light on its way to the camera, but not on its way from a source.", has_fog),
       cause_under(settings, "fog_shadows", "unshadowed fog", "Fog is lit by every light, even through walls.", has_fog,
                   {"Sample the fog's lights, with shadows", {"r.MegaLights.Volume=1"}}),
       cause_under(
           settings, "fog_froxels", "the fog's froxels",
           "Fog is lit in cells of 8 pixels, with a neighbour's lights and a history, which blurs halos and shafts.",
           has_fog),
       cause_under(settings, "translucency_volume", "the translucency volume",
                   "Translucent layers get only diffuse light, from one blurred direction and an ambient term.",
                   scene.has_translucency,
                   {"Shade translucent layers with every light", {"r.MegaLights.TranslucencyVolume=0"}}),
       cause_under(settings, "volume_min_weight", "the volume's minimum weight",
                   "The volume leaves out each light where it is dim.",
                   (has_fog && own.samples_fog != 0) || (scene.has_translucency && own.layers_use_froxels != 0),
                   {"Lower the volume's minimum weight",
                    {fmt::format("r.MegaLights.Volume.MinSampleWeight={:.7g}", own.min_weight / 10)}})});
}

LightVolumes::LightVolumes(const MethodInputs& inputs, const DeferredView& frame)
    : scene_(&inputs.scene),
      frame_(&frame),
      layers_(inputs.scene),
      grid_(inputs.scene,
            grid_shape(frame.shared, {.background_depth_m =
                                          scene_->scene().has_translucency ? 1e6f : scene_->scene().fog.distance_m})) {
  const Device& device = scene_->device();
  const Scene& scene = scene_->scene();
  const VolumeSettings& settings = view_.settings = inputs.settings.get<VolumeSettings>();
  view_.directional = list_directional_lights(*scene_, [](const Light&) { return true; }, directional_);
  view_.shape = FroxelShape(frame.gbuffer.tiling.tiles, settings.slices, scene.fog.distance_m);
  view_.has_fog = scene.fog.extinction_per_m > 0 && settings.fog_uses_froxels != 0;
  view_.has_layer_light = scene.has_translucency && settings.layers_use_froxels != 0;
  if (!view_.has_fog && !view_.has_layer_light) return;
  if (static_cast<double>(view_.shape.column_count()) * settings.slices > std::numeric_limits<int>::max() / 2.0)
    throw InputError("the volume has too many voxels at this size; lower r.MegaLights.Volume.GridSizeZ");

  const size_t voxels = view_.shape.voxel_count();
  view_.slices_in_use = device.allocate(slices_in_use_, view_.shape.column_count());
  view_.samples =
      device.allocate(samples_, static_cast<size_t>(view_.blocks().voxel_count()) * settings.samples_per_voxel);
  for (auto* buffer : {&fog_, &previous_fog_}) device.allocate(*buffer, voxels);
  if (view_.has_fog) view_.integrated = device.allocate(integrated_, voxels);
  for (auto* buffer : {&layer_light_, &previous_layer_light_})
    device.allocate(*buffer, view_.has_layer_light ? voxels : 0);
}

void LightVolumes::render(const FrameInputs& inputs, StageTimer& timer) {
  const Device& device = scene_->device();
  view_.previous_camera = view_.gbuffer.camera;
  static_cast<DeferredView&>(view_) = *frame_;
  const bool has_froxels = view_.has_fog || view_.has_layer_light;
  if (inputs.scene_changed) {
    view_.media = layers_.media();
    grid_.build(view_.gbuffer, 0, timer);
    view_.grid = grid_.view();
    // A column that is not measured has no slices in use, and so costs next to nothing.
    slices_in_use_.clear();
    if (has_froxels) device.launch(view_.gbuffer.active, MeasureColumns{view_}, 1);
  }
  if (has_froxels) update_froxels(timer);
  if (!inputs.shown) return;
  if (view_.has_fog)
    timer.time_tiles("volume: integrate", [&] { device.launch(view_.gbuffer.active, IntegrateFog{view_}, 1); });
  timer.time_tiles("volume: compose", [&] {
    const bool is_direct = (!view_.has_fog && view_.media.fog.extinction_per_m > 0) ||
                           (!view_.has_layer_light && !view_.media.layers.empty);
    if (is_direct) {
      device.launch(view_.gbuffer.active, CompositeMedia<true>{view_});
    } else {
      device.launch(view_.gbuffer.active, CompositeMedia<false>{view_});
    }
  });
}

void LightVolumes::update_froxels(StageTimer& timer) {
  const Device& device = scene_->device();
  std::swap(fog_, previous_fog_);
  std::swap(layer_light_, previous_layer_light_);
  view_.fog = fog_.data();
  view_.previous_fog = previous_fog_.data();
  view_.layer_light = layer_light_.data();
  view_.previous_layer_light = previous_layer_light_.data();
  if (view_.samples_lights())
    timer.time_tiles("volume: sample and trace",
                     [&] { device.launch(view_.blocks().voxel_count(), SampleVolume{view_}); });
  timer.time_tiles("volume: shade", [&] { device.launch(view_.shape.voxel_count(), ShadeVolume{view_}); });
}

}  // namespace lightproof::internal
