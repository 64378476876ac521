#include <fmt/format.h>

#include "core/error.h"
#include "realtime/methods/probes/schedule.h"
#include "realtime/methods/probes/voxel_scene.h"
#include "realtime/registry.h"
#include "realtime/stages/direct/causes.h"
#include "realtime/stages/direct/direct_stages.h"
#include "transport/world_storage.h"

namespace lightproof::internal::probes {
namespace {

// Returns as much of the scene as the extent allows, as near as possible to the camera at the moment to be judged.
Box<float> covered_box(const DeviceScene& scene, const std::vector<Box<double>>& meshes, const Settings& settings) {
  Box<float> all;
  for (const Box<double>& box : instance_bounds(scene.scene(), meshes, scene.pose()))
    all.include(Box<float>{Float3(box.low), Float3(box.high)});
  if (all.empty()) all.include(Float3());
  const Float3 size = min(all.size(), Float3(settings.extent_cm * kMetresPerCm));
  const Float3 low = min(max(scene.pose().camera.position - size * 0.5f, all.low), all.high - size);
  return {low, low + size};
}

// The lattice has a cell to spare on every side, for surfaces that face outwards.
Lattice lattice_over(const Box<float>& box, float spacing_cm, double most_cells, const char* setting) {
  const float spacing_m = spacing_cm * kMetresPerCm;
  const Int3 size = floor_of(box.size() / spacing_m + Float3(2.5f));
  if (static_cast<double>(size.x) * size.y * size.z > most_cells)
    throw InputError(
        fmt::format("{} gives more than the limit of {:.0f} cells; raise it, or lower lightproof.Probes.Extent",
                    setting, most_cells));
  return {box.centre() - Float3(size) * (spacing_m / 2), size, spacing_m};
}

class Probes final : public RealtimeMethod {
 public:
  explicit Probes(const MethodInputs& inputs)
      : scene_(&inputs.scene),
        configuration_(inputs.settings),
        settings_(configuration_.get<Settings>()),
        stages_(inputs, frame_),
        world_(inputs.scene),
        mesh_bounds_(mesh_bounds(scene_->scene())),
        lattice_(lattice_over(covered_box(inputs.scene, mesh_bounds_, settings_), settings_.spacing_cm, 4e6,
                              "lightproof.Probes.Spacing")),
        schedule_(lattice_, settings_) {
    frame_.settings = settings_;
    frame_.lattice = lattice_;
    if (settings_.uses_grid == 0) return;
    frame_.radiance = device().allocate(radiance_, static_cast<size_t>(lattice_.count()) * kDirections);
    frame_.sides = device().allocate(sides_, static_cast<size_t>(lattice_.count()) * kSides);
    if (settings_.traces_voxels == 0) return;
    const Box<float> with_probes{lattice_.centre({}), lattice_.centre(lattice_.size - Int3(1))};
    Lattice voxels = lattice_over(with_probes, settings_.voxel_cm, 1e8, "lightproof.Probes.VoxelSize");
    // Surfaces tend to lie at round numbers, and should not lie between two voxels.
    voxels.origin += Float3(0.137f * voxels.spacing_m);
    frame_.voxels = voxels_.emplace(inputs.scene, voxels).view();
  }

  LightKind answers_for() const override { return LightKind::kIndirect; }

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override {
    stages_.begin_frame(inputs);
    if (inputs.scene_changed) timer.time("light hierarchy", [&] { world_.follow_pose(); });
    frame_.world = world_.world();
    if (settings_.uses_grid == 0) {
      if (inputs.shown)
        timer.time_tiles("paths", [&] { device().launch(frame_.gbuffer.active, GatherAtPixels{frame_}); });
      return;
    }
    if (settings_.has_history == 0) {
      const int updates = settings_.warm_up_updates > 0 ? settings_.warm_up_updates : settings_.longest_history;
      if (inputs.shown) timer.time("probe updates", [&] { warm_up(updates, inputs.run_seed); });
    } else {
      if (inputs.index == 0) {
        // A game would warm up while the level loads, so this work is neither counted nor timed.
        WorkCounters* const counters = std::exchange(frame_.counters, nullptr);
        warm_up(settings_.warm_up_updates, inputs.run_seed);
        frame_.counters = counters;
      }
      if (inputs.scene_changed && inputs.index > 0) follow_changes(inputs.index, timer);
      const uint32_t seed = frame_.seed_at(0);
      timer.time("probe updates", [&] { update(schedule_.pick(seed), seed); });
    }
    if (inputs.shown)
      timer.time_tiles("shading", [&] { device().launch(frame_.gbuffer.active, LightFromProbes{frame_}); });
  }

  std::optional<Footprint> footprint() const override { return Footprint(); }
  const LitTexel* lighting() const override { return frame_.lit; }

  MethodCosts costs() const override {
    MethodCosts costs = stages_.costs();
    if (settings_.uses_grid != 0) costs.radiance_probes = lattice_.count();
    return costs;
  }

  std::vector<Cause> causes() const override {
    const bool has_grid = settings_.uses_grid != 0;
    const auto halved = [](const char* name, float cm) {
      return std::vector{fmt::format("lightproof.Probes.{}={:.7g}", name, max(cm / 2, 0.1f))};
    };
    return {see_through_cause(scene_->scene()),
            cause_under(configuration_, "diffuse_only", "missing reflections", "Probes give only diffuse light."),
            cause_under(configuration_, "probe_grid", "the probes' grid",
                        "Light is interpolated between probes, which loses its detail and leaks it through walls.",
                        true, {"Halve the probes' spacing", halved("Spacing", settings_.spacing_cm)}),
            cause_under(configuration_, "probe_bounces", "probes lighting one another",
                        "Each bounce after the first comes from the probes, so their errors build up.", has_grid),
            cause_under(configuration_, "voxels", "the voxels",
                        "Probes see cubes, each with the light of one point, and those inside a cube are left out.",
                        has_grid, {"Halve the voxels' size", halved("VoxelSize", settings_.voxel_cm)}),
            cause_under(configuration_, "probe_history", "the probes' history",
                        "Few probes are updated in a frame, so light lags behind change.", has_grid,
                        settings_.responds_fast != 0
                            ? Remedy{}
                            : Remedy{"Turn the fast response on", {"lightproof.Probes.FastResponse=1"}})};
  }

  BroadRemedies broad_remedies() const override { return {}; }

 private:
  const Device& device() const { return scene_->device(); }

  void update(const std::vector<ProbeUpdate>& updates, uint32_t seed) {
    const Buffer<ProbeUpdate> on_device = device().upload(updates);
    frame_.updates = on_device.data();
    frame_.update_seed = seed;
    device().launch(static_cast<int>(updates.size()) * kDirections, TraceProbes{frame_});
    device().launch(static_cast<int>(updates.size()) * kSides, SumProbeSides{frame_});
  }

  // Light first needs a few rounds to bounce its way about.
  void warm_up(int updates, uint32_t run_seed) {
    constexpr int kRoundsToBounce = 8;
    radiance_.clear();
    sides_.clear();
    schedule_.restart();
    if (voxels_) voxels_->refresh(voxels_->bounds());
    const int first = updates > 0 && settings_.light_one_another != 0 ? -kRoundsToBounce : 0;
    for (int round = first; round < updates; ++round) update(schedule_.update_all(round >= 0), hash(run_seed, round));
    last_pose_ = scene_->pose();
    stale_slabs_ = 0;
  }

  void follow_changes(int frame, StageTimer& timer) {
    const Pose& pose = scene_->pose();
    std::vector<Box<float>> changes = swept_bounds(scene_->scene(), mesh_bounds_, last_pose_, pose);
    if (voxels_) refresh_voxels(changes, frame, timer);
    for (size_t i = 0; i < pose.lights.size(); ++i) {
      const Light& now = pose.lights[i];
      const Light& then = last_pose_.lights[i];
      if (now.is_placed_as(then) && max_component(abs(now.intensity - then.intensity)) == 0) continue;
      // A light's change shows on the surfaces round it, and not only where it is.
      const float reach_m =
          now.shape == LightShape::kDirectional
              ? 1e9f
              : min(rsqrt(max(now.inverse_range_squared, kTiny)), settings_.fast_radius_cm * kMetresPerCm) / 2;
      changes.push_back(
          {min(now.position, then.position) - Float3(reach_m), max(now.position, then.position) + Float3(reach_m)});
    }
    last_pose_ = pose;
    if (settings_.responds_fast == 0) return;
    for (const Box<float>& change : changes) schedule_.accelerate_near(change);
  }

  // Without the fast response, only one slab of the voxels is refreshed in each frame.
  void refresh_voxels(const std::vector<Box<float>>& moved, int frame, StageTimer& timer) {
    Box<float> box;
    for (const Box<float>& each : moved) box.include(each);
    const int slabs = settings_.frames_per_update;
    if (settings_.responds_fast == 0) {
      stale_slabs_ = moved.empty() ? max(stale_slabs_ - 1, 0) : slabs;
      box = stale_slabs_ > 0 && voxels_ ? voxels_->bounds() : Box<float>{};
      const float width_m = box.size().x / static_cast<float>(slabs);
      if (!box.empty()) box.high.x = (box.low.x += width_m * static_cast<float>(frame % slabs)) + width_m;
    }
    if (!box.empty() && voxels_) timer.time("voxels", [&] { voxels_->refresh(box); });
  }

  const DeviceScene* scene_;
  Configuration configuration_;
  Settings settings_;
  ProbesView frame_;
  FrameStages stages_;
  WorldStorage world_;
  std::vector<Box<double>> mesh_bounds_;
  Lattice lattice_;
  UpdateSchedule schedule_;
  std::optional<VoxelScene> voxels_;
  Buffer<Rgb> radiance_;
  Buffer<Float4> sides_;
  Pose last_pose_;
  int stale_slabs_ = 0;
};

MethodInfo describe() {
  return {.name = "probes",
          .title = "Radiance probes",
          .answers_for = LightKind::kIndirect,
          .make = make_method<Probes>,
          .tables = {own_settings()},
          .usual_axes = {"Probes.Spacing=50,100,200", "Probes.VoxelSize=12.5,25,50", "Probes.WallOffset=0,0.3,0.6"}};
}

const MethodRegistration kRegistration(describe);

}  // namespace
}  // namespace lightproof::internal::probes
