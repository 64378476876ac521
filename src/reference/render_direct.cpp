#include <algorithm>
#include <utility>

#include "reference/light_sum.h"
#include "reference/media_sum.h"
#include "reference/render.h"
#include "reference/sampling.h"
#include "transport/camera_media_storage.h"
#include "transport/world_storage.h"

namespace lightproof::internal {
namespace {

WorldStorage world_with_shafts(const DeviceScene& scene, const Accelerator& opaque_pass, const Budget& budget) {
  WorldStorage storage(scene, opaque_pass);
  const bool is_exact = !scene.scene().has_camera_media() && std::ranges::all_of(scene.pose().lights, &Light::is_delta);
  storage.provide_shafts(!is_exact && budget.samples_per_pixel != 1);
  return storage;
}

// A light's total is over many pixels, so a few batches give it well.
constexpr size_t kTalliedBatches = 6;

class DirectRender {
 public:
  DirectRender(const DeviceScene& scene, const Accelerator& opaque_pass, const RenderSettings& settings,
               const Progress& progress)
      : device_(scene.device()),
        storage_(world_with_shafts(scene, opaque_pass, settings.budget)),
        has_layers_(std::ranges::any_of(scene.scene().materials, &Material::is_layered)),
        shard_(settings.shard),
        sampling_(scene, scene.viewport(), settings, progress),
        part_(&sampling_.add_part(storage_.world(), std::bind_front(&DirectRender::launch, this))) {
    if (settings.typical_luminance) by_light_.emplace(device_, scene.view().light_count, *settings.typical_luminance);
  }

  Render run() {
    sampling_.run(
        [&] {
          if (!has_exact_part_) add_exact_part();
          if (storage_.select_lights(LightSubset::kWithExtent)) sample_area_lights();
        },
        std::bind_front(&DirectRender::transfer, this));
    Render render = sampling_.finish(passes_by_tile_);
    render.by_light = totals_.empty() ? decltype(totals_)(1, exact_totals_) : totals_;
    return render;
  }

 private:
  const Tiling& tiling() { return part_->film.view().tiling; }

  void transfer(StateStream& state) {
    state(has_exact_part_, job_.rate, rates_, passes_by_tile_, exact_totals_, totals_);
    if (by_light_) by_light_->transfer(state);
  }

  // Renders the delta lights, for which one sample is exact.
  void add_exact_part() {
    storage_.select_lights(LightSubset::kWithoutExtent);
    sampling_.name_task("Point lights");
    part_->is_planned = true;
    sampling_.add_batch(*part_, Stream::kReference, 1);
    part_->film.keep_as_exact();
    part_->is_planned = false;
    has_exact_part_ = true;
    if (!totals_.empty()) exact_totals_ = std::exchange(totals_, {}).front();
  }

  void sample_area_lights() {
    sampling_.name_task("Area lights");
    if (!part_->is_planned) {
      job_ = {};
      rates_.clear();
      part_->work_per_sample = job_.rate = sampling_.batch_size_for_budget();
      passes_by_tile_.assign(tiling().tile_count(), static_cast<float>(job_.rate));
      if (!sampling_.budget().samples_per_pixel) part_->work_per_sample = plan_rates(sampling_.budget());
      sampling_.restart_evenly(*part_, 1);
      part_->is_planned = true;
    }
    const Buffer<uint8_t> rates = device_.upload(rates_);
    job_.rates = rates.data();
    sampling_.sample_until_done(passes_by_tile_);
  }

  void launch(const BatchJob& batch, int count) {
    const bool tallied = by_light_ && part_->is_planned && totals_.size() < kTalliedBatches;
    static_cast<BatchJob&>(job_) = batch;
    job_.records_surface = !has_exact_part_;
    job_.by_light = tallied ? by_light_->view() : TallyView{};
    if (batch.world.has_area_lights || has_layers_) {
      device_.launch(count, SumLights<Sum::kDirect>{job_});
    } else {
      device_.launch(count, SumLights<Sum::kPlainPoints>{job_});
    }
    const auto pixel_count = static_cast<double>(tiling().pixel_count());
    const bool ends_batch = batch.film.tiles_ahead * kTilePixels + count >= tiling().padded_count();
    if (!tallied || !ends_batch || !by_light_) return;
    const std::vector<double> taken = by_light_->take(pixel_count);
    std::vector<double>& totals = totals_.emplace_back(taken);
    for (size_t i = 0; i < exact_totals_.size(); ++i) totals[i] += exact_totals_[i];
  }

  // Plans the lights' rates, and returns the passes in a batch. The pilot's samples are discarded, because keeping them
  // would bias the pixels that they made look easy.
  double plan_rates(const Budget& budget) {
    constexpr int kWorkPerPilot = 16;
    constexpr int kMostPilotSamples = 32;
    sampling_.restart_evenly(*part_, 1);
    sampling_.add_batch(*part_, Stream::kPilot, 3);
    const auto affordable_passes = [&, pass_s = part_->seconds] {
      return (budget.time_s.value_or(HUGE_VAL) - sampling_.seconds()) / pass_s;
    };
    Tally slots(device_, 2 * kRateSlots * tiling().tile_count(), 1e-3);
    job_.by_slot = slots.view();
    job_.kept = part_->film.kept();
    double passes = 1;
    for (job_.rate = 2; affordable_passes() > 2 * kLeastBatches; job_.rate *= 4) {
      job_.mean_luminance = part_->film.mean_luminance();
      sampling_.add_batch(*part_, Stream::kPilot, part_->batch_count() + 1);
      const LightRates plan(slots.take(static_cast<double>(tiling().pixel_count()) / shard_.count), tiling().tiles);
      const double wanted =
          min(affordable_passes(), budget.target_error ? plan.passes_for_error(*budget.target_error) : HUGE_VAL);
      if (job_.rate < kMostPilotSamples && 4 * job_.rate * kWorkPerPilot < 2 * wanted) continue;
      rates_ = plan.allocate(wanted);
      passes_by_tile_ = plan.passes_by_tile(rates_);
      passes = plan.passes(rates_);
      break;
    }
    job_ = {};
    return passes;
  }

  Device device_;
  WorldStorage storage_;
  bool has_layers_;
  Shard shard_;
  Sampling sampling_;
  Part* part_;
  LightSumJob job_;
  bool has_exact_part_ = false;
  std::vector<uint8_t> rates_;
  std::vector<float> passes_by_tile_;
  std::optional<Tally> by_light_;
  std::vector<double> exact_totals_;
  std::vector<std::vector<double>> totals_;
};

// Returns Render::by_light for the opaque surfaces as seen through the media. The totals take a few samples of their
// own, so that the render's checkpoints need not hold them.
std::vector<std::vector<double>> tally_surfaces(const DeviceScene& scene, const World& world,
                                                const float* transmittance, uint64_t seed, double typical_luminance,
                                                const Progress& progress) {
  Tally tally(scene.device(), scene.view().light_count, typical_luminance);
  Sampling sampling(scene, scene.viewport(), {.seed = seed}, progress);
  Part& part = sampling.add_part(world, [&](const BatchJob& batch, int count) {
    LightSumJob job{batch, true, 1, nullptr, transmittance};
    job.by_light = tally.view();
    scene.device().launch(count, SumLights<Sum::kDirect>{job});
  });
  std::vector<std::vector<double>> totals;
  while (totals.size() < kTalliedBatches) {
    sampling.add_batch(part, Stream::kPilot, part.batch_count() + 1);
    totals.push_back(tally.take(static_cast<double>(part.film.view().tiling.pixel_count())));
  }
  return totals;
}

// Nothing is exact here, since fog is sampled along the ray even for a point light.
Render render_with_media(const DeviceScene& scene, const Accelerator& opaque_pass, const RenderSettings& settings,
                         const Progress& progress) {
  const Device& device = scene.device();
  WorldStorage storage = world_with_shafts(scene, opaque_pass, settings.budget);
  storage.select_lights(LightSubset::kAll);
  CameraMediaStorage layers(scene);
  const CameraMedia media = layers.media();
  const Tiling tiling(scene.viewport().image_size());
  const Buffer<float> throughput = device.allocate<float>(tiling.padded_count());

  Sampling sampling(scene, scene.viewport(), settings, progress);
  sampling.name_task("Fog and translucency");
  Part& surfaces = sampling.add_part(storage.world(), [&](const BatchJob& job, int count) {
    device.launch(count, SumLights<Sum::kDirect>{{job, true, 1, nullptr, throughput.data()}});
  });
  surfaces.share = 0.5;
  device.launch(tiling.padded_count(),
                MeasureTransmittance{{{storage.world(), surfaces.film.view()}, media, throughput.data()}});
  Part& in_front = sampling.add_part(
      storage.world(), [&](const BatchJob& job, int count) { device.launch(count, SumMediaLight{{job, media}}); });
  in_front.stream = Stream::kPaths;
  sampling.run([&] { sampling.plan_and_sample(); });
  Render render = sampling.finish();
  if (settings.typical_luminance && !render.was_stopped)
    render.by_light =
        tally_surfaces(scene, storage.world(), throughput.data(), settings.seed, *settings.typical_luminance, progress);
  return render;
}

}  // namespace

Render render_direct(const DeviceScene& scene, const Accelerator& opaque_pass, RenderSettings settings,
                     const Progress& progress) {
  if (!settings.budget.has_a_limit()) settings.budget = default_budget(true);
  if (scene.scene().has_camera_media()) return render_with_media(scene, opaque_pass, settings, progress);
  return DirectRender(scene, opaque_pass, settings, progress).run();
}

double meter_ev100(const DeviceScene& scene, const Accelerator& opaque_pass) {
  constexpr int kSide = 96;
  constexpr int kSamples = 4;
  const Int2 full = scene.viewport().frame_size();
  const float shrink = static_cast<float>(max(full.x, full.y)) / kSide;
  const Int2 size{divide_up(kSide * full.x, max(full.x, full.y)), divide_up(kSide * full.y, max(full.x, full.y))};
  WorldStorage storage(scene, opaque_pass);
  storage.select_lights(LightSubset::kAll);
  World world = storage.world();
  world.solid.scene.camera.pixel_pitch *= shrink;
  world.solid.scene.camera.raster_centre = Float2{static_cast<float>(size.x), static_cast<float>(size.y)} * 0.5f;
  Sampling sampling(scene, {.size = size}, {}, ignore_progress);
  Part& part = sampling.add_part(world, [&](const BatchJob& job, int count) {
    scene.device().launch(count, SumLights<Sum::kDirect>{{job, true, kSamples}});
  });
  sampling.add_batch(part, Stream::kReference, 1);
  return meter_ev100(sampling.finish().image);
}

}  // namespace lightproof::internal
