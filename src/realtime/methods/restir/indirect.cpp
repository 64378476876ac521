#include "realtime/methods/restir/indirect.h"

#include "realtime/methods/restir/reservoirs.h"
#include "realtime/registry.h"
#include "realtime/stages/direct/causes.h"
#include "transport/world_storage.h"

namespace lightproof::internal::restir {
namespace {

struct IndirectSettings {
  int max_bounces, history_limit, max_age_frames, downsamples, neighbours;
  float radius_pixels;
  int is_unbiased;
};

SettingTable indirect_settings() {
  using S = IndirectSettings;
  static const std::vector<SettingInfo> table{
      {.name = "lightproof.ReSTIRGI.Bounces",
       .field = &S::max_bounces,
       .default_value = 2,
       .neutral = 1e9,
       .range = {1, 1e9},
       .cause = "bounce_limit",
       .help = "The most bounces in a sample's path"},
      {.name = "lightproof.ReSTIRGI.History",
       .field = &S::history_limit,
       .default_value = 8,
       .neutral = 0,
       .range = {0, 1e6},
       .cause = "temporal_reuse",
       .help = "The most samples that last frame's reservoir counts for; 0 reuses none"},
      {.name = "lightproof.ReSTIRGI.MaxAge",
       .field = &S::max_age_frames,
       .default_value = 30,
       .range = {1, 1e6},
       .help = "A reservoir starts afresh within this many frames, so no sample is older"},
      {.name = "lightproof.ReSTIRGI.Downsample",
       .field = &S::downsamples,
       .default_value = 1,
       .neutral = 0,
       .range = {0, 1},
       .cause = "bounce_downsample",
       .help = "Trace a fresh path for: 0 every pixel, 1 one pixel in each 2x2"},
      {.name = "lightproof.ReSTIRGI.Neighbours",
       .field = &S::neighbours,
       .default_value = 3,
       .neutral = 0,
       .range = {0, kMostNeighbours},
       .cause = "spatial_reuse",
       .help = "Other pixels' reservoirs to reuse"},
      {.name = "lightproof.ReSTIRGI.Radius",
       .field = &S::radius_pixels,
       .default_value = 30,
       .range = {0, 1000},
       .help = "How far off they may be, in pixels"},
      {.name = "lightproof.ReSTIRGI.Unbiased",
       .field = &S::is_unbiased,
       .default_value = 0,
       .neutral = 1,
       .range = {0, 1},
       .cause = "unchecked_neighbours",
       .help = "Trace a ray from each neighbour, to learn whether it could have held the chosen sample"}};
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
    timer.time_tiles("paths", [&] {
      scene_->device().launch(frame_.gbuffer.active, TraceBounces{frame_}, kTilePixels >> frame_.fresh_shift);
    });
    reservoirs_.reuse_and_filter(inputs, timer);
  }

  std::optional<Footprint> footprint() const override { return reservoirs_.footprint(); }
  const LitTexel* lighting() const override { return frame_.lit; }
  std::vector<DebugView> add_debug_views(Image& image) const override { return reservoirs_.add_debug_views(image); }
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

const MethodRegistration kIndirectRegistration(describe_indirect);

}  // namespace
}  // namespace lightproof::internal::restir
