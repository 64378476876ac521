#include "realtime/methods/restir/direct.h"

#include "realtime/methods/restir/reservoirs.h"
#include "realtime/registry.h"
#include "realtime/stages/direct/causes.h"
namespace lightproof::internal::restir {
namespace {

struct DirectSettings {
  int candidates, history_limit, neighbours;
  float radius_pixels;
  int tests_first_sample, forgets_blocked, balances, is_unbiased;
};

SettingTable direct_settings() {
  using S = DirectSettings;
  static const std::vector<SettingInfo> table{
      {.name = "lightproof.ReSTIR.Candidates",
       .field = &S::candidates,
       .default_value = 32,
       .range = {1, 1024},
       .help = "Lights that a pixel weighs in each frame"},
      {.name = "lightproof.ReSTIR.History",
       .field = &S::history_limit,
       .default_value = 20,
       .neutral = 0,
       .range = {0, 1e6},
       .cause = "reservoir_history",
       .help = "The most frames of samples that last frame's reservoir counts for; 0 reuses none"},
      {.name = "lightproof.ReSTIR.Neighbours",
       .field = &S::neighbours,
       .default_value = 1,
       .range = {0, kMostNeighbours},
       .help = "Other pixels' reservoirs to reuse"},
      {.name = "lightproof.ReSTIR.Radius",
       .field = &S::radius_pixels,
       .default_value = 30,
       .range = {0, 1000},
       .help = "How far off they may be, in pixels"},
      {.name = "lightproof.ReSTIR.InitialVisibility",
       .field = &S::tests_first_sample,
       .default_value = 0,
       .neutral = 0,
       .range = {0, 1},
       .cause = "initial_visibility",
       .help = "Trace a ray to each frame's fresh sample, and drop the sample if it is blocked"},
      {.name = "lightproof.ReSTIR.VisibilityReuse",
       .field = &S::forgets_blocked,
       .default_value = 0,
       .neutral = 0,
       .range = {0, 1},
       .cause = "discarded_samples",
       .help = "Discard the shaded sample from the history if it was blocked"},
      {.name = "lightproof.ReSTIR.BalanceWeights",
       .field = &S::balances,
       .default_value = 1,
       .neutral = 1,
       .range = {0, 1},
       .cause = "reuse_weights",
       .help = "Weigh each reservoir by how much the sample would light its pixel; 0 weighs them evenly"},
      {.name = "lightproof.ReSTIR.Unbiased",
       .field = &S::is_unbiased,
       .default_value = 0,
       .range = {0, 1},
       .help = "Balance the weights, and also trace rays to learn which reservoirs could have held the sample"}};
  return table;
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
        grid_(inputs.scene, {.capacity_per_cell = kMaxLights, .contents = {.heeds_barn_doors = false}}),
        old_lights_(scene_->device().allocate<Light>(scene_->pose().lights.size())) {
    frame_.directional = list_directional_lights(inputs.scene, [](const Light&) { return true; }, directional_);
    frame_.candidates = own_.candidates;
    frame_.tests_first_sample = own_.tests_first_sample != 0;
    // Unbiased weights assume that a reservoir holds either any sample, or only those that its pixel sees.
    frame_.forgets_blocked = own_.forgets_blocked != 0 || (frame_.tests_first_sample && own_.is_unbiased != 0);
  }

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override {
    direct_.begin_frame(inputs, timer);
    if (inputs.scene_changed) grid_.build(frame_.gbuffer, 0, timer);
    frame_.grid = grid_.view();
    if (reservoirs_.needs_frame(inputs)) {
      timer.time_tiles("candidates", [&] { scene_->device().launch(frame_.gbuffer.active, ChooseLights{frame_}); });
      if (frame_.tests_first_sample) {
        timer.time_tiles("initial visibility",
                         [&] { scene_->device().launch(frame_.gbuffer.active, TestFirstSamples{frame_}); });
      }
      const bool is_balanced = own_.balances != 0 || own_.is_unbiased != 0;
      frame_.old_lights = is_balanced && inputs.scene_changed ? old_lights_.data() : nullptr;
      reservoirs_.reuse_and_filter(inputs, timer);
    }
    if (inputs.scene_changed) old_lights_.write(scene_->pose().lights);
    direct_.end_frame(inputs, timer);
  }

  std::optional<Footprint> footprint() const override { return direct_.widen(reservoirs_.footprint()); }
  const LitTexel* lighting() const override { return frame_.lit; }
  std::vector<DebugView> add_debug_views(Image& image) const override { return reservoirs_.add_debug_views(image); }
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
    // Unbiased weights make up for the last three causes, which then only change the noise.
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

MethodInfo describe_direct() {
  return {.name = "restir",
          .title = "ReSTIR",
          .make = make_method<DirectRestir>,
          .tables = {direct_settings(), shadow_ray_settings(), denoiser_settings(), volume_settings()},
          .defaults = filter_defaults(),
          .usual_axes = {"ReSTIR.Candidates=8,32", "ReSTIR.History=0,4,20", "ReSTIR.Neighbours=0,1,3,5",
                         "ReSTIR.Unbiased=0,1", "ReSTIR.InitialVisibility=0,1"}};
}

const MethodRegistration kDirectRegistration(describe_direct);

}  // namespace
}  // namespace lightproof::internal::restir
