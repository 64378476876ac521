#include "reference/sampling.h"

#include <algorithm>

#include "reference/batch_plan.h"

namespace lightproof::internal {
namespace {

struct ToldToStop : std::exception {};

}  // namespace

Sampling::Sampling(const DeviceScene& scene, Viewport viewport, const RenderSettings& settings, Progress progress)
    : scene_(&scene),
      viewport_(std::move(viewport)),
      tiling_(viewport_.image_size()),
      settings_(settings),
      progress_(std::move(progress)),
      ray_count_(scene.device().allocate<Counter>(1)) {}

Part& Sampling::add_part(const World& world, Part::Launch launch, bool with_indirect_layers) {
  LP_ASSERT(parts_.size() < 2);
  Part& part = parts_.emplace_back(
      Film(scene_->device(), viewport_, scene_->scene().light_groups, with_indirect_layers), &world, std::move(launch));
  if (parts_.size() > 1) part.film.include(parts_.front().film);
  restart_evenly(part, 1);
  return part;
}

void Sampling::transfer(StateStream& state) {
  double spent_s = seconds();
  double rays = earlier_rays_ + ray_count_.read().front().total();
  state(spent_s, rays);
  if (state.is_restoring) {
    clock_ = {};
    earlier_s_ = spent_s;
    earlier_rays_ = rays;
  }
  for (Part& part : parts_) {
    state(part.is_planned, part.work_per_sample, part.seconds);
    part.film.transfer(state);
  }
  if (own_state_) own_state_(state);
}

void Sampling::run(const std::function<void()>& work, StateTransfer own_state) {
  own_state_ = std::move(own_state);
  if (settings_.monitor != nullptr) settings_.monitor->restore(std::bind_front(&Sampling::transfer, this));
  try {
    work();
  } catch (const ToldToStop&) {
    was_stopped_ = true;
    settings_.budget = {.samples_per_pixel = 1};
    settings_.monitor = nullptr;
    for (Part& part : parts_)
      part.is_planned = part.is_planned && (part.batch_count() > 0 || part.samples_per_batch() == 1);
    work();
  }
}

int Sampling::batch_size_for_budget() const {
  return even_batch_size(budget().samples_per_pixel.value_or(1), Tiling(viewport_.frame_size()).pixel_count());
}

void Sampling::restart(Part& part, std::vector<int> batch_sizes) const {
  for (int tile = 0; tile < std::ssize(batch_sizes); ++tile) {
    if (!settings_.shard.has(tile)) batch_sizes[tile] = 0;
  }
  part.film.restart(std::move(batch_sizes));
  part.seconds = 0;
  part.tiles_per_launch = 0;
}

void Sampling::restart_evenly(Part& part, int batch_size) const {
  restart(part, std::vector<int>(tiling_.tile_count(), batch_size));
}

// A launch is sized to take about a second, which is long enough to fill the device and short enough to stop promptly.
void Sampling::add_batch(Part& part, Stream stream, double expected_batches) {
  const Device& device = scene_->device();
  const int tile_count = tiling_.tile_count();
  const double least_tiles = (device.is_cuda() ? 4096.0 : 4.0 * thread_count()) * settings_.shard.count;
  const auto set_launch_size = [&](double tiles) {
    part.tiles_per_launch = static_cast<int>(min(max(tiles, least_tiles), static_cast<double>(tile_count)));
  };
  if (part.tiles_per_launch == 0) set_launch_size(64 * least_tiles / part.samples_per_batch());

  for (const int batch = part.batch_count(); part.batch_count() == batch;) {
    if (settings_.monitor != nullptr && settings_.monitor->should_stop(std::bind_front(&Sampling::transfer, this)))
      throw ToldToStop();
    const FilmView& film = part.film.view();
    progress_(part.is_planned ? task_ : "Planning",
              (batch + static_cast<double>(film.tiles_ahead) / tile_count) / expected_batches);
    const int tiles = min(part.tiles_per_launch, tile_count - film.tiles_ahead);
    const Stopwatch clock;
    part.launch({*part.world, film, stream_seed(settings_.seed, stream), settings_.filter, ray_count_.data(),
                 tiles == tile_count ? part.tile_order.data() : nullptr},
                tiles * kTilePixels);
    device.backend().wait();
    part.film.advance(tiles);
    part.seconds += clock.seconds();
    // The next tiles may be far harder than an empty sky was.
    set_launch_size(min(tiles / max(clock.seconds(), 1e-6), 2.0 * part.tiles_per_launch));
  }
}

// Samples that steer the allocation are thrown away: keeping them would bias the pixels that they made look easy.
void Sampling::plan_by_tile(Part& part, Stream pilot) {
  constexpr int kMaxPilotSamples = 64;
  constexpr int kWorkPerPilot = 32;
  const bool is_first = &part == &parts_.front();
  const double time_share = is_first ? part.share : 1 - parts_.front().share;
  std::vector<int> sizes(tiling_.tile_count(), batch_size_for_budget());
  restart_evenly(part, 1);
  for (int samples = 1; !budget().samples_per_pixel; ++samples) {
    add_batch(part, pilot, max(samples, 2));
    double wanted = (budget().time_s.value_or(HUGE_VAL) - seconds()) * time_share * samples / part.seconds;
    if (wanted < 2 * kPlannedBatches) break;
    if (samples == 1) continue;

    // A tile of another shard borrows a nearby tile's variance, so that the mean over all tiles is this shard's mean.
    const std::vector<TileError> tiles = part.film.measure();
    std::vector<double> variances(tiles.size());
    for (int i = 0; i < std::ssize(tiles); ++i)
      variances[i] = tiles[settings_.shard.own_tile_near(i)].relative_variance * samples *
                     static_cast<double>(tiles.size()) / static_cast<double>(tiling_.pixel_count());
    if (const std::optional<double> target = budget().target_error)
      wanted = min(wanted, samples_for_error(variances, *target * sqrt(max(part.share, 0.5))));
    if (samples < min(wanted / kWorkPerPilot, double{kMaxPilotSamples})) continue;
    sizes = allocate_batches(variances, wanted);
    break;
  }
  restart(part, std::move(sizes));
  part.is_planned = true;
}

void Sampling::plan_and_sample() {
  for (Part& part : parts_) {
    if (!part.is_planned) plan_by_tile(part, part.stream == Stream::kPaths ? Stream::kPathsPilot : Stream::kPilot);
    // Errors are relative to all of the light, so the next part's pilot needs a first look at this one.
    if (&part != &parts_.back() && part.batch_count() == 0) add_batch(part, part.stream, kPlannedBatches);
  }
  sample_until_done();
}

// Returns each part's mean relative variance over the image.
std::vector<double> Sampling::relative_variances() const {
  TileError all;
  for (const TileError& tile : parts_.back().film.measure()) {
    all.pixels += tile.pixels;
    all.relative_variance += tile.relative_variance;
    all.partners_relative_variance += tile.partners_relative_variance;
  }
  if (parts_.size() == 1) return {all.relative_variance / all.pixels};
  return {all.partners_relative_variance / all.pixels, all.relative_variance / all.pixels};
}

std::vector<Sampling::Outlook> Sampling::look_ahead() const {
  // Where a target cannot be met, as with some caustics, the render still ends.
  constexpr int kSamplesBeforeGivingUp = 1 << 18;
  const auto& [samples, target, time_s] = budget();
  const std::vector<double> variances =
      target || (time_s && parts_.size() > 1) ? relative_variances() : std::vector<double>(parts_.size());
  std::vector<Outlook> outlooks;
  double spoken_for = 0;  // Earlier parts use up this fraction of the squared target.
  for (const Part& part : parts_) {
    const double done = part.batch_count();
    const double variance = variances[outlooks.size()];
    double wanted = samples.value_or(time_s ? kMaxSamplesPerPixel : kSamplesBeforeGivingUp) / part.samples_per_batch();
    if (target) {
      const double allowed = max(part.share, 0.5) - min(spoken_for, 0.9);
      const double needed = done > 1 ? std::ceil(done * variance / square(*target) / allowed) : kPlannedBatches;
      // Stopping looks at the whole image and at several batches, so no pixel's own luck can end its sampling.
      const double least = max(double{kLeastBatches}, std::ceil(part.least_samples / part.samples_per_batch()));
      wanted = min(wanted, max(needed, least));
      spoken_for += variance / square(*target) * min(done / wanted, 1.0);
    }
    bool goes_on = done + 1 <= wanted;
    if (time_s && done > 0) {
      const double affordable = (*time_s - seconds()) * done / part.seconds;
      goes_on = goes_on && affordable >= 1;
      wanted = min(wanted, done + max(affordable, 0.0) * part.seconds / seconds());
    }
    outlooks.push_back({variance, max(wanted, done + 1), goes_on || done == 0});
  }
  return outlooks;
}

size_t Sampling::choose_part(std::span<const Outlook> outlooks) const {
  if (outlooks.size() == 1 || !outlooks[1].goes_on) return 0;
  if (!outlooks[0].goes_on) return 1;
  const Part& first = parts_[0];
  const Part& second = parts_[1];
  if (min(first.batch_count(), second.batch_count()) < 2) return first.batch_count() <= second.batch_count() ? 0 : 1;
  if (!budget().time_s)
    return first.batch_count() / outlooks[0].wanted_batches <= second.batch_count() / outlooks[1].wanted_batches ? 0
                                                                                                                 : 1;
  // Time does most good where the variance is greatest for the time spent. But a variance can mislead, so the ratio is
  // clamped, and neither part starves.
  return first.seconds < second.seconds * clamp(outlooks[0].variance / max(outlooks[1].variance, 1e-30), 0.05, 20.0)
             ? 0
             : 1;
}

void Sampling::sample_until_done(std::span<const float> work_by_tile) {
  for (Part& part : parts_) {
    if (scene_->device().is_cuda())
      part.tile_order = scene_->device().upload(heaviest_first(part.film.batch_sizes(), work_by_tile));
    const bool was_cut_short = part.film.view().tiles_ahead > 0 && !was_stopped_;
    if (was_cut_short) add_batch(part, part.stream, HUGE_VAL);
  }
  while (true) {
    const std::vector<Outlook> outlooks = look_ahead();
    const size_t next = choose_part(outlooks);
    if (!outlooks[next].goes_on) return;
    add_batch(parts_[next], parts_[next].stream, outlooks[next].wanted_batches);
  }
}

Render Sampling::finish(std::span<const float> work_by_tile) const {
  const Part& last = parts_.back();
  Render render{.image = last.film.develop(work_by_tile),
                .batch_count = min(last.batch_count(), parts_.front().batch_count()),
                .was_stopped = was_stopped_,
                .ray_count = earlier_rays_ + ray_count_.read().front().total()};
  summarise(render, budget());
  render.seconds = seconds();
  return render;
}

}  // namespace lightproof::internal
