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

// Averages one frame over runs.
class FrameAverage {
 public:
  FrameAverage(const Device& device, const Tiling& tiling)
      : device_(device),
        film_(device, tiling.size, {}),
        last_(tiling.size),
        planes_(device.allocate<float>(3 * last_.pixel_count())) {
    restart();
  }

  void restart() {
    film_.restart(std::vector<int>(film_.view().tiling.tile_count(), 1));
    means_.clear();
  }

  const Image& add(const GBufferView& gbuffer, const LitTexel* lighting) {
    device_.launch(gbuffer.tiling.padded_count(), AddFrameToFilm{gbuffer, lighting, film_.view(), planes_.data()});
    film_.finish_batch();
    for (size_t c = 0; c < 3; ++c)
      planes_.read_into(last_.add_layer(layer::kBeauty).channels[c], c * last_.pixel_count());
    means_.push_back(mean_luminance(last_));
    return last_;
  }

  void develop(Simulation& result) const {
    result.image = film_.develop(false);
    result.run_means = means_;
    if (means_.size() == 1) return;
    add_noise_layers(result.image, static_cast<int>(means_.size()));
    result.image.copy_layer(layer::kSingleRun, last_.beauty());
  }

 private:
  Device device_;
  Film film_;
  Image last_;
  Buffer<float> planes_;
  std::vector<double> means_;
};

}  // namespace

Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const SimulationHooks& hooks) {
  const Stopwatch clock;
  const bool animated = scene.scene().changes_between(schedule.time_of(0), schedule.end_time_s);
  StageTimer timer(scene.device());
  GBuffer gbuffer(scene);
  FrameAverage average(scene.device(), gbuffer.view().tiling);
  Simulation result;
  for (int run = 0; run < schedule.runs; ++run) {
    const uint32_t seed = hash(stream_seed(schedule.seed, Stream::kRealtime), run);
    for (int frame = 0; frame < schedule.frames; ++frame) {
      hooks.progress("Real-time runs", (run + static_cast<double>(frame) / schedule.frames) / schedule.runs);
      if (animated) {
        scene.set_time(schedule.time_of(frame));
        opaque_pass.follow_pose();
      }
      // A still scene is prepared once a run, which is often enough to time it.
      const bool changed = animated || frame == 0;
      const bool shown = schedule.shows_every_frame || frame == schedule.frames - 1;
      if (changed) timer.time("G-buffer", [&] { gbuffer.fill(opaque_pass.tracer(), frame > 0); });
      method.render_frame({gbuffer.view(), seed, frame, changed, shown}, timer);
      if (!shown) continue;

      if (schedule.shows_every_frame) average.restart();
      const Image& image = average.add(gbuffer.view(), method.lighting());
      if (hooks.after_run) hooks.after_run(image);
      if (run < schedule.runs - 1) continue;
      average.develop(result);
      if (hooks.after_image) hooks.after_image(frame, result);
    }
  }
  result.stage_times = timer.medians();
  result.costs = method.costs();
  result.seconds = clock.seconds();
  return result;
}

}  // namespace lightproof
