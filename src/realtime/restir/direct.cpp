#include "realtime/restir/direct.h"

#include "realtime/deferred/causes.h"
#include "realtime/restir/reservoirs.h"
#include "realtime/restir/restir.h"

namespace lightproof::restir {
namespace {

struct DirectSettings {
  int candidates, history_limit, neighbours;
  float radius_pixels;
  int tests_first_sample, forgets_blocked, balances, is_unbiased;
};

SettingTable direct_settings() {
  using S = DirectSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"lightproof.ReSTIR.Candidates", &S::candidates, 32, 32, kHarmless, 1, 1024, "",
       "Lights that a pixel weighs in each frame"},
      {"lightproof.ReSTIR.History", &S::history_limit, 20, 20, 0, 0, 1e6, "reservoir_history",
       "The most frames of samples that last frame's reservoir counts for; 0 reuses none"},
      {"lightproof.ReSTIR.Neighbours", &S::neighbours, 1, 1, kHarmless, 0, kMostNeighbours, "",
       "Other pixels' reservoirs to reuse"},
      {"lightproof.ReSTIR.Radius", &S::radius_pixels, 30, 30, kHarmless, 0, 1000, "",
       "How far off they may be, in pixels"},
      {"lightproof.ReSTIR.InitialVisibility", &S::tests_first_sample, 0, 0, 0, 0, 1, "initial_visibility",
       "Trace a ray to each frame's fresh sample, and drop the sample if it is blocked"},
      {"lightproof.ReSTIR.VisibilityReuse", &S::forgets_blocked, 0, 0, 0, 0, 1, "discarded_samples",
       "Discard the shaded sample from the history if it was blocked"},
      {"lightproof.ReSTIR.BalanceWeights", &S::balances, 1, 1, 1, 0, 1, "reuse_weights",
       "Weigh each reservoir by how much the sample would light its pixel; 0 weighs them evenly"},
      {"lightproof.ReSTIR.Unbiased", &S::is_unbiased, 0, 0, kHarmless, 0, 1, "",
       "Balance the weights, and also trace rays to learn which reservoirs could have held the sample"},
  };
  // clang-format on
  return table;
}

// It shades the very point that it traces, and its shadows are rays.
MethodInputs with_exact_lights(MethodInputs inputs) {
  inputs.settings =
      inputs.settings.with_neutral("light_model").with_neutral("grid_overflow").with_neutral("shadow_maps");
  return inputs;
}

class DirectRestir final : public RealtimeMethod {
 public:
  explicit DirectRestir(const MethodInputs& inputs)
      : scene_(&inputs.scene),
        settings_(with_exact_lights(inputs).settings),
        own_(settings_.get<DirectSettings>()),
        direct_(with_exact_lights(inputs), frame_),
        reservoirs_(scene_->device(), frame_,
                    {own_.history_limit, own_.neighbours, own_.radius_pixels, own_.balances, own_.is_unbiased}),
        // The target ignores barn doors, and every light that it favours must be a candidate.
        grid_(inputs.scene, {.pool_entries_per_cell = kMaxLights, .contents = {.heeds_barn_doors = false}}),
        old_lights_(scene_->device().allocate<Light>(scene_->pose().lights.size())) {
    frame_.directional = list_directional_lights(inputs.scene, [](const Light&) { return true; }, directional_);
    frame_.candidates = own_.candidates;
    frame_.tests_first_sample = own_.tests_first_sample != 0;
    // Unbiased weights take it that a reservoir holds either any sample, or only those that its pixel sees.
    frame_.forgets_blocked = own_.forgets_blocked != 0 || (frame_.tests_first_sample && own_.is_unbiased != 0);
  }

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override {
    direct_.begin_frame(inputs, timer);
    if (inputs.scene_changed) grid_.build(frame_.gbuffer, 0, timer);
    frame_.grid = grid_.view();
    if (reservoirs_.needs_frame(inputs)) {
      timer.time("candidates", [&] { scene_->device().launch(reservoirs_.pixel_count(), ChooseLights{frame_}); });
      if (frame_.tests_first_sample) {
        timer.time("initial visibility",
                   [&] { scene_->device().launch(reservoirs_.pixel_count(), TestFirstSamples{frame_}); });
      }
      const bool is_balanced = own_.balances != 0 || own_.is_unbiased != 0;
      frame_.old_lights = is_balanced && inputs.scene_changed ? old_lights_.data() : nullptr;
      reservoirs_.reuse_and_filter(inputs, timer);
    }
    if (inputs.scene_changed) old_lights_.write(scene_->pose().lights);
    direct_.end_frame(inputs, timer);
  }

  const LitTexel* lighting() const override { return frame_.lit; }
  MethodCosts costs() const override { return direct_.costs(); }

  std::vector<Cause> causes() const override {
    std::vector<Cause> causes{
        cause_under(
            settings_, "reservoir_history", "the reservoirs' history",
            "Old reservoirs outweigh fresh ones, so the image is slow to follow a shadow or a light that moves.", true,
            {"Shorten the reservoirs' history", {assignment("lightproof.ReSTIR.History", own_.history_limit >> 2)}}),
        cause_under(settings_, "reuse_weights", "even weights",
                    "Reservoirs are averaged as if each could have held any light. Light is lost where one could not.",
                    own_.neighbours > 0 || own_.history_limit > 0,
                    {"Balance the reservoirs' weights", {"lightproof.ReSTIR.BalanceWeights=1"}}),
        cause_under(settings_, "initial_visibility", "dropping blocked fresh samples",
                    "A neighbour drops what it cannot see, but is weighed as if it had kept it. Penumbrae lose light.",
                    own_.neighbours > 0, {"Trace rays to correct the weights", {"lightproof.ReSTIR.Unbiased=1"}}),
        cause_under(settings_, "discarded_samples", "discarding blocked samples",
                    "A blocked sample leaves the history, and so is lost to the neighbours that could see it. The loss "
                    "grows with every frame.",
                    own_.history_limit > 0, {"Keep blocked samples", {"lightproof.ReSTIR.VisibilityReuse=0"}})};
    // Unbiased weights make up for the last three, which then only change the noise.
    for (Cause& cause : std::span(causes).subspan(own_.is_unbiased != 0 ? 1 : causes.size())) {
      cause.is_on = false;
      cause.neutral.clear();
    }
    add_shadow_and_volume_causes(settings_, scene_->scene(), causes);
    add_filter_causes(settings_, causes);
    return causes;
  }

  BroadRemedies broad_remedies() const override {
    return {{"Reuse more neighbours",
             {assignment("lightproof.ReSTIR.Neighbours", min(2 * own_.neighbours + 1, kMostNeighbours))}}};
  }

 private:
  const DeviceScene* scene_;
  Configuration settings_;
  DirectSettings own_;
  DirectDomain frame_;
  DirectStages direct_;
  Reservoirs<DirectDomain> reservoirs_;
  LightGrid grid_;
  Buffer<Light> old_lights_;
  Buffer<int> directional_;
};

}  // namespace

MethodInfo describe_direct() {
  return {.name = "restir",
          .title = "ReSTIR",
          .make = make_method<DirectRestir>,
          .tables = {direct_settings(), shadow_ray_settings(), denoiser_settings(), volume_settings()},
          .defaults = filter_defaults(),
          .usual_axes = {"ReSTIR.Candidates=8,32", "ReSTIR.History=0,4,20", "ReSTIR.Neighbours=0,1,3,5",
                         "ReSTIR.Unbiased=0,1", "ReSTIR.InitialVisibility=0,1"}};
}

}  // namespace lightproof::restir
