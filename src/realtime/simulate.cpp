#include "realtime/simulate.h"

#include "core/random.h"
#include "device/film.h"
#include "realtime/gbuffer.h"

namespace lightproof {
namespace {

// The film has the variance of the mean over the runs. That of one run is so many times more.
void add_noise_layers(Image& image, int runs) {
  const auto scale = [&](std::span<const float> variance, std::span<float> noise) {
    for (size_t i = 0; i < noise.size(); ++i) noise[i] = variance[i] * static_cast<float>(runs);
  };
  const Planes<float> noise = image.add_layer(layer::kNoise);
  for (int c = 0; c < 3; ++c) scale(image.layer(layer::kVariance).channels[c], noise.channels[c]);
  scale(image.channel(layer::kLuminanceVariance), image.add_channel(layer::kLuminanceNoise));
}

}  // namespace

Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const RunObserver& observer, const Progress& progress) {
  const Stopwatch clock;
  const Device& device = scene.device();
  const auto time_of = [&](int frame) {
    return schedule.end_time_s - (schedule.frames - 1 - frame) / schedule.frames_per_second;
  };
  const bool animated = scene.scene().changes_between(time_of(0), schedule.end_time_s);
  StageTimer timer(device);
  GBuffer gbuffer(scene);
  const Tiling tiling = gbuffer.view().tiling;
  Film film(device, tiling.size, {});
  film.restart(std::vector<int>(tiling.tile_count(), 1));
  Image last_frame(tiling.size);
  const Buffer<float> planes = device.allocate<float>(3 * last_frame.pixel_count());

  Simulation result;
  for (int run = 0; run < schedule.runs; ++run) {
    for (int frame = 0; frame < schedule.frames; ++frame) {
      progress("Real-time runs", (run + static_cast<double>(frame) / schedule.frames) / schedule.runs);
      if (animated) {
        scene.set_time(time_of(frame));
        opaque_pass.follow_pose();
      }
      // A still scene is prepared once a run, which is often enough to time it.
      const bool changed = animated || frame == 0;
      if (changed) timer.time("G-buffer", [&] { gbuffer.fill(opaque_pass.tracer(), frame > 0); });
      const uint32_t seed = hash(stream_seed(schedule.seed, Stream::kRealtime), run);
      method.render_frame({gbuffer.view(), seed, frame, changed, frame == schedule.frames - 1}, timer);
    }
    device.launch(tiling.padded_count(), AddFrameToFilm{gbuffer.view(), method.lighting(), film.view(), planes.data()});
    film.finish_batch();
    for (size_t c = 0; c < 3; ++c)
      planes.read_into(last_frame.add_layer(layer::kBeauty).channels[c], c * last_frame.pixel_count());
    result.run_means.push_back(mean_luminance(last_frame));
    if (observer) observer(last_frame);
  }
  result.image = film.develop(false);
  if (schedule.runs > 1) {
    add_noise_layers(result.image, schedule.runs);
    result.image.copy_layer(layer::kSingleRun, last_frame.beauty());
  }
  result.stage_times = timer.medians();
  result.costs = method.costs();
  result.seconds = clock.seconds();
  return result;
}

}  // namespace lightproof
