#include "realtime/registry.h"
#include "realtime/stages/clustered/clustered_lights.h"
#include "realtime/stages/direct/causes.h"
#include "realtime/stages/direct/direct_stages.h"

namespace lightproof::internal::clustered {
namespace {

struct Settings {
  int shadow_tests;
};

SettingTable own_settings() {
  static const std::vector<SettingInfo> table{{.name = "lightproof.Clustered.ShadowSamples",
                                               .field = &Settings::shadow_tests,
                                               .default_value = 1,
                                               .range = {1, 256},
                                               .help = "Rays, or walks through a shadow map, to each area light"}};
  return table;
}

class Clustered final : public RealtimeMethod {
 public:
  explicit Clustered(const MethodInputs& inputs)
      : scene_(&inputs.scene),
        settings_(inputs.settings),
        direct_(inputs, frame_),
        lights_(
            inputs.scene, frame_, direct_.shadow_maps(), grid_shape(frame_.shared), [](const Light&) { return true; },
            settings_.get<Settings>().shadow_tests) {}

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override {
    direct_.begin_frame(inputs, timer);
    if (inputs.shown)
      scene_->device().backend().fill_zero(frame_.lit, sizeof(LitTexel) * frame_.gbuffer.tiling.padded_count());
    lights_.add_to_frame(inputs, "shading, with shadows", timer);
    direct_.end_frame(inputs, timer);
  }

  std::optional<Footprint> footprint() const override { return direct_.widen({}); }
  const LitTexel* lighting() const override { return frame_.lit; }

  MethodCosts costs() const override {
    MethodCosts costs = direct_.costs();
    lights_.grid().report_overflow(costs.warnings);
    return costs;
  }

  std::vector<Cause> causes() const override {
    std::vector<Cause> causes = light_causes(
        settings_, scene_->scene(), direct_.wanted_capacity_per_cell(lights_.grid().wanted_entries_per_cell()));
    add_shadow_and_volume_causes(settings_, scene_->scene(), causes);
    return causes;
  }

  BroadRemedies broad_remedies() const override {
    return {{"Take more shadow samples",
             {assignment(own_settings()[0].name, min(4 * settings_.get<Settings>().shadow_tests, 256))}}};
  }

 private:
  const DeviceScene* scene_;
  Configuration settings_;
  DeferredView frame_;
  DirectStages direct_;
  ClusteredLights lights_;
};

MethodInfo describe() {
  return {.name = "clustered",
          .title = "Clustered shading",
          .make = make_method<Clustered>,
          .tables = {light_model_settings(), grid_settings(), own_settings(), shadow_ray_settings(),
                     shadow_map_settings(), volume_settings()},
          .defaults = {"r.MegaLights.Volume=0", "r.MegaLights.TranslucencyVolume=0"},
          .usual_axes = {"Clustered.ShadowSamples=1,2,4", "DefaultShadowMethod=0,1",
                         "r.Forward.MaxCulledLightsPerCell=32,1024"}};
}

const MethodRegistration kRegistration(describe);

}  // namespace
}  // namespace lightproof::internal::clustered
