#include <nlohmann/json.hpp>

#include "io/files.h"
#include "realtime/megalights_stages.h"
#include "realtime/methods/probes/schedule.h"
#include "realtime/methods/probes/voxel_scene.h"

namespace lightproof::internal {
namespace {

probes::Settings probe_settings(const std::vector<std::string>& assignments = {}) {
  return settings_from("ue5.8", assignments).get<probes::Settings>();
}

TEST(ProbeDirections, CoverTheSphereEvenly) {
  Uniform random;
  EXPECT_TRUE(directions_follow(
      [&] { return probes::direction_in(static_cast<int>(random() * probes::kDirections), random.pair()); },
      [](const Float3&) { return 1 / (4 * kPiD); }));
}

TEST(ProbeSchedule, BlendsAtOneOverIAndUpdatesOneInSixteen) {
  probes::UpdateSchedule schedule({.size = {10, 2, 5}}, probe_settings());
  std::vector<int> samples(100);
  int total = 0;
  for (int frame = 0; frame < 1600; ++frame) {
    for (const probes::ProbeUpdate& update : schedule.pick(hash(1U, frame))) {
      ASSERT_FLOAT_EQ(update.weight, 1.0f / static_cast<float>(min(++samples[update.probe], 32)));
      ++total;
    }
  }
  EXPECT_EQ(total, 100 * 100);
  EXPECT_GT(std::ranges::min(samples), 60);
}

TEST(ProbeSchedule, PutsAcceleratedProbesFirstWithinTheBudget) {
  probes::UpdateSchedule schedule({.size = {32, 1, 1}}, probe_settings({"FastResponse.Samples=4", "MaxWeight=0.8",
                                                                        "MinWeight=0.2", "FastResponse.Radius=200"}));
  for (int round = 0; round < 32; ++round) schedule.update_all(true);
  schedule.accelerate_near({Float3(0.5f), Float3(0.5f)});
  std::map<int, std::vector<long>> percents;
  for (int frame = 0; frame < 4; ++frame) {
    const std::vector<probes::ProbeUpdate> updates = schedule.pick(frame);
    EXPECT_EQ(updates.size(), 2);
    for (const probes::ProbeUpdate& update : updates)
      percents[update.probe].push_back(std::lround(100 * update.weight));
  }
  percents[1].resize(2);
  EXPECT_EQ(percents[0], (std::vector<long>{80, 60, 40, 20}));
  EXPECT_EQ(percents[1], (std::vector<long>{40, 20}));
}

LP_ON_EACH_DEVICE(Probes);

TEST_P(Probes, VoxelsEncloseAClosedMesh) {
  const Scene scene = parse_scene("test.json", R"({"camera": {"position": [0, 0, 0], "direction": [0, 0, -1]},
    "objects": [{"shape": "sphere", "scale": 3, "rotation": [10, 20, 30]}]})");
  const DeviceScene on_device(device(), scene);
  probes::VoxelScene voxels(on_device, {Float3(-2), Int3(40), 0.1f});
  voxels.refresh(voxels.bounds());
  probes::VoxelsView view = voxels.view();
  std::vector<uint8_t> filled = download(device(), view.filled, view.lattice.count());
  view.filled = filled.data();
  Uniform random;
  for (int i = 0; i < 5000; ++i) {
    const int voxel = view.march({{}, random.direction()});
    ASSERT_NE(voxel, kNone);
    ASSERT_NEAR(length(view.lattice.centre(view.lattice.cell(voxel))), 1.5, 0.1);
  }
}

TEST_P(Probes, ComeNearerToThePathTracerAsTheGridGetsFiner) {
  const Scene scene =
      closed_room(R"({"specular": 0})", R"({"type": "point", "position": [0, 0.5, 0], "intensity": 9})");
  const Image truth = indirect(device(), scene, 256);
  expect_unbiased(errors_of(MethodRig{"probes", "unbiased", {}, {1, 64}}.run(device(), scene), truth), 0.03);
  const auto error_with = [&](const std::vector<std::string>& grid) {
    const Image image = MethodRig{"probes", "ue5.8", {"WarmUp=2"}, {1, 1}}.with(grid).run(device(), scene).image;
    return abs(mean_luminance(image) / mean_luminance(truth) - 1);
  };
  EXPECT_LT(error_with({"Spacing=20", "VoxelSize=5"}), 0.5 * error_with({"Spacing=100", "VoxelSize=25"}));
}

TEST_P(Probes, SeeTheOutermostSurfaceInAVoxel) {
  const Scene scene = load_scene("scenes/methods/two-rooms.json", Int2{16, 10});
  nlohmann::json with_ground = nlohmann::json::parse(read_file("scenes/methods/two-rooms.json"));
  with_ground["objects"].push_back({{"shape", "plane"}, {"position", {0, -0.02, 0}}, {"scale", 6}});
  with_ground["size"] = {16, 10};
  const MethodRig rig{"probes", "ue5.8", {"WarmUp=2", "Spacing=150"}, {1, 1}};
  EXPECT_NEAR(mean_luminance(rig.run(device(), parse_scene("ground.json", with_ground.dump())).image) /
                  mean_luminance(rig.run(device(), scene).image),
              1, 0.01);
}

TEST_P(Probes, SettleSoonerWithTheFastResponse) {
  const Scene scene = load_scene("scenes/methods/two-rooms.json", Int2{32, 19});
  const MethodRig rig{"probes", "ue5.8", {"Spacing=150"}, {.frames = 1}};

  // The far room's light is measured four seconds after the wall has gone, as a share of its settled value.
  const auto far_room = [&](const char* setting, int frames) {
    MethodRig later = rig.with({setting});
    later.schedule = {.frames = frames, .end_time_s = 5};
    const RigResult simulation = later.run(device(), scene);
    double sum = 0;
    for (size_t i = 0; i < simulation.image.pixel_count(); ++i)
      sum += i % 32 >= 22 ? simulation.image.channel("G")[i] : 0;
    return sum;
  };
  const double settled = far_room("FastResponse=0", 1);
  EXPECT_GT(far_room("FastResponse=1", 245) / settled, 0.8);
  EXPECT_LT(far_room("FastResponse=0", 245) / settled, 0.45);
}

}  // namespace
}  // namespace lightproof::internal
