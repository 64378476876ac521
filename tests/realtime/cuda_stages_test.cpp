// These tests compare CUDA with the CPU. Whole images must agree statistically, and each stage must agree to rounding
// when both get the same input.
#include <any>

#include "realtime/gbuffer.h"
#include "realtime/megalights_stages.h"
#include "realtime/methods/megalights/classify.h"
#include "realtime/methods/megalights/resolve.h"
#include "realtime/methods/megalights/select.h"
#include "realtime/methods/megalights/shade.h"
#include "realtime/methods/megalights/trace.h"
#include "realtime/stages/spatial.h"

namespace lightproof::internal {
namespace {

using namespace megalights;

bool near(float a, float b, float relative = 1e-3f, float absolute = 1e-5f) {
  return abs(a - b) <= relative * abs(b) + absolute;
}
bool near(const Float4& a, const Float4& b) {
  return max_component(abs(a.xyz - b.xyz)) <= 1e-3f * max_component(abs(b.xyz)) + 1e-5f && near(a.w, b.w, 2e-3f);
}
bool near(const DemodulatedTexel& a, const DemodulatedTexel& b) {
  return near(a.diffuse, b.diffuse) && near(a.specular, b.specular);
}
bool near(const LitTexel& a, const LitTexel& b) { return near(a.diffuse, b.diffuse) && near(a.specular, b.specular); }
bool near(const Sample& a, const Sample& b) {
  return a.light == b.light && near(a.weight, b.weight) && std::abs(a.u - b.u) <= 1 && std::abs(a.v - b.v) <= 1;
}
bool near(const TileHistory& a, const TileHistory& b) {
  return a.visible.words == b.visible.words && a.occluded.words == b.occluded.words;
}
bool near(const GridCell& a, const GridCell& b) { return a.count == b.count; }
bool near(int a, int b) { return a == b; }

// A stage that makes yes-or-no choices may be tipped by rounding in a few places.
template <class T>
void expect_alike(const char* stage, const T* on_gpu, const T* on_cpu, size_t count, double tipped_share) {
  const std::vector<T> copy = download(*gpu(), on_gpu, count);
  double unlike = 0;
  for (size_t i = 0; i < count; ++i) unlike += near(copy[i], on_cpu[i]) ? 0 : 1;
  testing::Test::RecordProperty(stage, text(unlike) + " of " + std::to_string(count));
  EXPECT_LE(unlike, tipped_share * static_cast<double>(count)) << stage;
}

// This class copies a frame from the GPU to the host.
class HostFrame {
 public:
  HostFrame(const FrameView& source, const FrameView& cpu_scene) : view(source) {
    view.scene = cpu_scene.scene;
    view.shadow_casters = cpu_scene.shadow_casters;
    view.ltc = cpu_scene.ltc;
    view.noise.ranks = cpu_scene.noise.ranks;

    view.sampled_directional = cpu_scene.sampled_directional;
    view.counters = nullptr;
    GBufferView& g = view.gbuffer;
    const size_t tiles = g.tiling.tile_count();
    copy(g.tiling.padded_count(), g.depth, g.instance, g.position, g.normal, g.face, g.diffuse, g.specular, g.layers,
         g.motion, g.previous_depth, view.shaded, view.previous, view.previous_state, view.accumulated, view.state,
         view.lit);
    copy(g.tiling.pixel_count(), g.reversed_z, view.culled_reversed_z);
    copy(view.grid.cell_count(), view.grid.cells, view.grid.cell_kinds);
    const GridCell last = view.grid.cells[view.grid.cell_count() - 1];
    copy(last.first + last.count, view.grid.lights);
    copy(tiles, view.grid.tile_depths, view.tile_results, view.tile_history);
    copy(tiles * kClassCount, view.class_tiles);
    copy(kClassCount, view.class_sizes);
    copy(static_cast<size_t>(view.sampled_count()) * view.settings.samples_per_pixel, view.samples,
         view.shading_weights);
    copy(view.sampled_count(), view.sample_confidence, view.lights_weighted);
    copy(view.scene.light_count, view.brightened, view.grid.cones);
  }

  FrameView view;

 private:
  template <class... T>
  void copy(size_t count, T*&... pointers) {
    const auto one = [&]<class U>(U*& pointer) {
      using Values = std::vector<std::remove_const_t<U>>;
      if (pointer != nullptr) pointer = arrays_.emplace_back().emplace<Values>(download(*gpu(), pointer, count)).data();
    };
    (one(pointers), ...);
  }

  std::vector<std::any> arrays_;
};

template <template <int> class Kernel>
void launch_classes(const Device& device, const FrameView& frame, int items_per_tile) {
  const std::vector<int> sizes = download(device, frame.class_sizes, kClassCount);
  [&]<int... kClass>(std::integer_sequence<int, kClass...>) {
    (device.launch(sizes[kClass] * items_per_tile, Kernel<kClass>{frame}), ...);
  }(std::make_integer_sequence<int, kEmptyClass>());
}

TEST(Cuda, EachStageAgreesToRounding) {
  if (gpu() == nullptr) GTEST_SKIP() << "no GPU";
  Scene scene = load_scene("scenes/light-zoo.json", Int2{320, 136});
  scene.nodes[scene.cameras[0].node].translation = {{0, 1}, {{0, 2.6, 8.5}, {1, 2.6, 8}}};
  MegaLightsStages on_gpu(*gpu(), scene, settings_from("ue5.8"));
  MegaLightsStages on_cpu(cpu(), scene, settings_from("ue5.8"));
  std::array<GBuffer, 2> gbuffers{GBuffer(on_gpu.scene), GBuffer(on_cpu.scene)};
  for (size_t side = 0; side < 2; ++side) {
    MegaLightsStages& stages = side == 0 ? on_gpu : on_cpu;
    StageTimer timer(stages.scene.device());
    for (int frame = 0; frame < 5; ++frame) {
      stages.scene.set_time(frame / 60.0);
      stages.opaque_pass.follow_pose();
      gbuffers[side].fill(stages.opaque_pass.tracer(), frame > 0);
      stages.method.render_frame({gbuffers[side].view(), 7, frame}, timer);
    }
  }
  const FrameView& frame = on_gpu.method.frame();
  const int pixels = frame.gbuffer.tiling.padded_count();
  const int tiles = frame.gbuffer.tiling.tile_count();
  const int samples = frame.sampled_count() * frame.settings.samples_per_pixel;
  expect_alike("G-buffer positions", frame.gbuffer.position, gbuffers[1].view().position, pixels, 1e-3);
  expect_alike("G-buffer normals", frame.gbuffer.normal, gbuffers[1].view().normal, pixels, 1e-3);
  expect_alike("G-buffer materials", frame.gbuffer.diffuse, gbuffers[1].view().diffuse, pixels, 1e-3);

  const HostFrame start(frame, on_cpu.method.frame());
  LightGrid grid(on_cpu.scene, {.contents = {.other_lights = false}});
  StageTimer timer(cpu());
  grid.build(start.view.gbuffer, frame.cull_threshold() / frame.exposure, timer);
  expect_alike("light grid", frame.grid.cells, grid.view().cells, frame.grid.cell_count(), 0);

  const auto check = [&](const char* stage, auto output, size_t count, double tipped_share, const auto& launch) {
    const HostFrame host(frame, on_cpu.method.frame());
    launch(*gpu(), frame);
    launch(cpu(), host.view);
    expect_alike(stage, frame.*output, host.view.*output, count, tipped_share);
  };
  using D = const Device&;
  using F = const FrameView&;
  check("classification", &FrameView::class_sizes, kClassCount, 0, [&](D d, F f) {
    d.backend().fill_zero(f.class_sizes, kClassCount * sizeof(int));
    d.launch(tiles, ClassifyTiles{f});
  });
  check("selection", &FrameView::samples, samples, 2e-3,
        [&](D d, F f) { launch_classes<SelectLights>(d, f, kTilePixels / 4); });
  check("shadow rays", &FrameView::samples, samples, 2e-4, [&](D d, F f) { d.launch(samples, TraceSamples{f}); });
  check("resolve", &FrameView::shading_weights, samples, 0,
        [&](D d, F f) { d.launch(f.sampled_count(), ResolveSamples{f}); });
  check("history", &FrameView::tile_history, tiles, 0, [&](D d, F f) { d.launch(tiles, JoinTileHistory{f}); });
  check("shading", &FrameView::shaded, pixels, 1e-3, [&](D d, F f) { launch_classes<ShadePixels>(d, f, kTilePixels); });
  check("temporal filter", &FrameView::accumulated, pixels, 1e-3,
        [&](D d, F f) { d.launch(pixels, AccumulateFrames{f}); });
  check("spatial filter", &FrameView::lit, pixels, 1e-3,
        [&](D d, F f) { d.launch(pixels, FilterAndCompose<LobeBlur>{f}); });
  check("clustered shading", &FrameView::lit, pixels, 5e-3,
        [&](D d, F f) { d.launch(pixels, clustered::ShadeWithRays{{f, f.grid}}); });
}

TEST(Cuda, MegaLightsImagesAgreeStatistically) {
  if (gpu() == nullptr) GTEST_SKIP() << "no GPU";
  const Scene scene = load_scene("scenes/night-street.json", Int2{192, 108});
  const RigResult a = megalights_rig("ue5.8", {}, 12, 48, 1).run(*gpu(), scene);
  const RigResult b = megalights_rig("ue5.8", {}, 12, 48, 2).run(cpu(), scene);
  const Estimate difference =
      (uncertainty_of_mean(Signal(a.image).run_means) + uncertainty_of_mean(Signal(b.image).run_means))
          .scaled(2)
          .around(mean_of(Signal(a.image).run_means) - mean_of(Signal(b.image).run_means));
  EXPECT_TRUE(difference.low < 0 && difference.high > 0) << difference.value;
  const ErrorStatistics a_to_b = measure_errors(Signal(b.image), Signal(a.image));
  const ErrorStatistics b_to_a = measure_errors(Signal(a.image), Signal(b.image));
  EXPECT_LT(bias_of(a_to_b), 0.1 * noise_of(a_to_b));
  EXPECT_NEAR(noise_of(a_to_b), noise_of(b_to_a), 0.05 * noise_of(a_to_b));
}

}  // namespace
}  // namespace lightproof::internal
