#include "realtime/simulate.h"

#include "core/random.h"
#include "core/run_average.h"
#include "realtime/gbuffer.h"

namespace lightproof {
namespace {

constexpr const char* kGBufferStage = "G-buffer";

// Brings frames from the device to the host.
class FrameReader {
 public:
  FrameReader(const Device& device, Int2 size)
      : device_(device), frame_(size), plane_(device.allocate<float>(frame_.pixel_count())) {}

  // The lobes stay as they were unless they are asked for.
  const Image& read(const GBufferView& gbuffer, const LitTexel* lighting, bool with_lobes) {
    read_layer({gbuffer, lighting, Part::kReflected}, layer::kBeauty, frame_);
    if (!with_lobes) return frame_;
    read_layer({gbuffer, lighting, Part::kDiffuse}, layer::kDiffuse, frame_);
    read_layer({gbuffer, lighting, Part::kSpecular}, layer::kSpecular, frame_);
    return frame_;
  }

  // They are the same in every run.
  void add_surface_layers(const GBufferView& gbuffer, Image& image) const {
    read_layer({gbuffer, nullptr, Part::kEmission}, layer::kEmission, image);
    // Emission joins only the finished average, so that its rounding stays out of the variance.
    for (const char* name : {layer::kBeauty, layer::kSingleRun}) {
      if (image.has_layer(name)) image.add_to_layer(name, image.layer(layer::kEmission));
    }
    read_layer({gbuffer, nullptr, Part::kAlbedo}, layer::kAlbedo, image);
    read_layer({gbuffer, nullptr, Part::kNormal}, layer::kNormal, image);
    read_channel({gbuffer, nullptr, Part::kDepth}, image.add_channel(layer::kDepth));
  }

 private:
  using Part = CopyChannel::Part;

  void read_layer(CopyChannel copy, const char* name, Image& image) const {
    for (const std::span<float> channel : image.add_layer(name).channels) {
      read_channel(copy, channel);
      ++copy.axis;
    }
  }

  void read_channel(CopyChannel copy, std::span<float> channel) const {
    copy.plane = plane_.data();
    device_.launch(copy.gbuffer.tiling.padded_count(), copy);
    plane_.read_into(channel);
  }

  Device device_;
  Image frame_;
  Buffer<float> plane_;
};

}  // namespace

// Counting in frames gives frame 1 of 60 a second the very time 1/60, which `render --at` can then match.
double Schedule::time_of(int frame) const {
  if (frame == frames - 1) return end_time_s;
  const double last = end_time_s * frames_per_second;
  return ((abs(last - std::round(last)) < 1e-6 ? std::round(last) : last) - (frames - 1 - frame)) / frames_per_second;
}

double Simulation::frame_ms() const {
  double total = 0;
  for (const StageTime& time : stage_times) total += time.stage == kGBufferStage ? 0 : time.milliseconds;
  return total;
}

Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const SimulationHooks& hooks) {
  const Stopwatch clock;
  const bool animated = scene.scene().changes_between(schedule.time_of(0), schedule.end_time_s);
  StageTimer timer(scene.device());
  GBuffer gbuffer(scene, method.answers_for() == LightKind::kDirect);
  FrameReader reader(scene.device(), scene.scene().size);
  RunAverage average;
  Simulation result;

  const auto render = [&](int run, int frame, bool counted, bool shown) {
    if (animated) {
      scene.set_time(schedule.time_of(frame));
      opaque_pass.follow_pose();
    }
    // A still scene is prepared once a run, which is often enough to time it.
    const bool changed = animated || frame == 0;
    if (changed) timer.time(kGBufferStage, [&] { gbuffer.fill(opaque_pass.tracer(), frame > 0); });
    const uint32_t seed = hash(stream_seed(schedule.seed, Stream::kRealtime), run);
    method.render_frame({gbuffer.view(), seed, frame, changed, shown, counted}, timer);
    timer.end_frame();
  };
  const auto keep = [&](int run, int frame, const Image& image) {
    if (hooks.averages_runs) average.add(image);
    if (hooks.after_run) hooks.after_run(image);
    if (run < schedule.runs - 1) return;
    if (hooks.averages_runs) {
      result.image = average.finish(image);
      reader.add_surface_layers(gbuffer.view(), result.image);
      std::ranges::fill(result.image.add_channel(layer::kSamples), static_cast<float>(schedule.runs));
    }
    if (hooks.after_image) hooks.after_image(frame, result);
  };
  for (int run = 0; run < schedule.runs; ++run) {
    const bool watched = run == 0 && hooks.during_first_run;
    for (int frame = 0; frame < schedule.frames; ++frame) {
      hooks.progress("Real-time runs", (run + static_cast<double>(frame) / schedule.frames) / schedule.runs);
      const bool kept = schedule.shows_every_frame || frame == schedule.frames - 1;
      render(run, frame, kept, kept || watched);
      if (!kept && !watched) continue;
      const Image& image = reader.read(gbuffer.view(), method.lighting(), kept && hooks.averages_runs);
      if (watched) hooks.during_first_run(frame, image);
      if (kept) keep(run, frame, image);
    }
  }
  result.stage_times = timer.medians();
  result.costs = method.costs();
  result.seconds = clock.seconds();
  return result;
}

}  // namespace lightproof
