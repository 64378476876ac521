#include "realtime/restir/indirect.h"

#include "realtime/deferred/causes.h"
#include "realtime/restir/reservoirs.h"
#include "realtime/restir/restir.h"
#include "reference/world_storage.h"

namespace lightproof::restir {
namespace {

struct IndirectSettings {
  int max_bounces, history_limit, max_age_frames, downsamples, neighbours;
  float radius_pixels;
  int is_unbiased;
};

SettingTable indirect_settings() {
  using S = IndirectSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"lightproof.ReSTIRGI.Bounces", &S::max_bounces, 2, 2, 1e9, 1, 1e9, "bounce_limit",
       "The most bounces in a sample's path"},
      {"lightproof.ReSTIRGI.History", &S::history_limit, 8, 8, 0, 0, 1e6, "temporal_reuse",
       "The most samples that last frame's reservoir counts for; 0 reuses none"},
      {"lightproof.ReSTIRGI.MaxAge", &S::max_age_frames, 30, 30, kHarmless, 1, 1e6, "",
       "A reservoir starts afresh within this many frames, so no sample is older"},
      {"lightproof.ReSTIRGI.Downsample", &S::downsamples, 1, 1, 0, 0, 1, "bounce_downsample",
       "Trace a fresh path for: 0 every pixel, 1 one pixel in each 2x2"},
      {"lightproof.ReSTIRGI.Neighbours", &S::neighbours, 3, 3, 0, 0, kMostNeighbours, "spatial_reuse",
       "Other pixels' reservoirs to reuse"},
      {"lightproof.ReSTIRGI.Radius", &S::radius_pixels, 30, 30, kHarmless, 0, 1000, "",
       "How far off they may be, in pixels"},
      {"lightproof.ReSTIRGI.Unbiased", &S::is_unbiased, 0, 0, 1, 0, 1, "unchecked_neighbours",
       "Trace a ray from each neighbour, to learn whether it could have held the chosen sample"},
  };
  // clang-format on
  return table;
}

class IndirectRestir final : public RealtimeMethod {
 public:
  explicit IndirectRestir(const MethodInputs& inputs)
      : scene_(&inputs.scene),
        settings_(inputs.settings),
        own_(settings_.get<IndirectSettings>()),
        stages_(inputs, frame_),
        // A neighbour's point may be far nearer to this pixel than to its own, so even weights would give fireflies.
        reservoirs_(scene_->device(), frame_,
                    {own_.history_limit, own_.neighbours, own_.radius_pixels, 1, own_.is_unbiased}),
        world_(inputs.scene) {
    frame_.max_bounces = own_.max_bounces;
    frame_.max_age_frames = own_.max_age_frames;
  }

  LightKind answers_for() const override { return LightKind::kIndirect; }

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override {
    stages_.begin_frame(inputs);
    if (!reservoirs_.needs_frame(inputs) && !inputs.scene_changed) return;
    if (inputs.scene_changed) timer.time("light hierarchy", [&] { world_.follow_pose(); });
    frame_.world = world_.world();
    // The first frame has no history to fill its gaps.
    frame_.fresh_shift = frame_.has_history ? 2 * own_.downsamples : 0;
    timer.time("paths",
               [&] { scene_->device().launch(reservoirs_.pixel_count() >> frame_.fresh_shift, TraceBounces{frame_}); });
    reservoirs_.reuse_and_filter(inputs, timer);
  }

  const LitTexel* lighting() const override { return frame_.lit; }
  MethodCosts costs() const override { return stages_.costs(); }

  std::vector<Cause> causes() const override {
    std::vector<Cause> causes{
        see_through_cause(scene_->scene()),
        cause_under(
            settings_, "bounce_limit", "the limit on bounces",
            "Paths end early, and the light that takes more bounces is lost.", true,
            {"Allow more bounces", {assignment("lightproof.ReSTIRGI.Bounces", min(2.0 * own_.max_bounces, 1e9))}}),
        cause_under(settings_, "temporal_reuse", "temporal reuse",
                    "An old sample keeps its light when the scene changes."),
        cause_under(settings_, "bounce_downsample", "downsampled paths",
                    "A pixel gets a fresh path only every fourth frame, and has none of its own until then."),
        cause_under(settings_, "spatial_reuse", "spatial reuse",
                    "A point is taken to send the same light to every pixel, which a glossy one does not."),
        cause_under(settings_, "unchecked_neighbours", "biased reuse",
                    "Neighbours are counted as if they could see the chosen point. Light is lost where they cannot.",
                    own_.neighbours > 0, {"Check neighbours' visibility", {"lightproof.ReSTIRGI.Unbiased=1"}})};
    add_filter_causes(settings_, causes);
    return causes;
  }

  BroadRemedies broad_remedies() const override {
    if (own_.downsamples == 0) return {};
    return {{"Trace a path for every pixel", {"lightproof.ReSTIRGI.Downsample=0"}}};
  }

 private:
  const DeviceScene* scene_;
  Configuration settings_;
  IndirectSettings own_;
  IndirectDomain frame_;
  FrameStages stages_;
  Reservoirs<IndirectDomain> reservoirs_;
  WorldStorage world_;
};

}  // namespace

MethodInfo describe_indirect() {
  return {.name = "restir-gi",
          .title = "ReSTIR GI",
          .answers_for = LightKind::kIndirect,
          .make = make_method<IndirectRestir>,
          .tables = {indirect_settings(), denoiser_settings()},
          .defaults = filter_defaults(),
          .usual_axes = {"ReSTIRGI.Bounces=1,2,4", "ReSTIRGI.Downsample=0,1", "ReSTIRGI.Neighbours=0,3",
                         "ReSTIRGI.Unbiased=0,1"}};
}

}  // namespace lightproof::restir
