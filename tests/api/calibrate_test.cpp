#include <gmock/gmock.h>

#include "rigs.h"

namespace lightproof::internal {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The rig captures a calibration scene with hidden settings, as bare images that say nothing of where they came from.
struct CaptureRig {
  CaptureRig(const std::string& name, const std::vector<std::string>& files, Size size = {64, 36})
      : scene(lightproof::Scene::load("scenes/calibration/" + name + ".json", {.size = size})) {
    for (const std::string& file : files) options.realtime.console_files.emplace_back("scenes/calibration/" + file);
  }

  lightproof::Image capture(const std::vector<std::string>& hidden, int seed, float scale = 1) const {
    RealtimeOptions engine = options.realtime;
    engine.method = method;
    engine.settings.insert(engine.settings.end(), hidden.begin(), hidden.end());
    engine.seed = seed;
    std::vector<float> rgb = lightproof::simulate(scene, {.realtime = engine}, context_for(cpu())).image.rgb();
    for (float& value : rgb) value *= scale;
    return {scene.info().size, rgb};
  }

  Value fit_to(const std::vector<ImageSource>& captures) const {
    return calibrate(scene, captures, options, context_for(cpu())).report;
  }
  Value fit(const std::vector<std::string>& hidden, float scale = 1) const {
    return fit_to({capture(hidden, 1, scale), capture(hidden, 2, scale), capture(hidden, 3, scale)});
  }

  lightproof::Scene scene;
  CalibrateOptions options{.realtime = {.frames = 2}};
  std::string method = "megalights";
};

Value guess_in(const Value& report, const std::string& name) {
  return item_of(report["guesses"], "name", "lightproof." + name);
}

void expect_recovered(const Value& report, const std::string& name, double hidden, double widest_ratio) {
  const Value guess = guess_in(report, name);
  EXPECT_EQ(guess["status"].text(), "fitted") << guess.json();
  EXPECT_TRUE(holds(to_estimate(guess), hidden)) << guess.json();
  EXPECT_LT(guess["high"].number() / guess["low"].number(), widest_ratio) << guess.json();
}

TEST(Calibrate, RecoversHiddenSettingsAndCarriesThemOn) {
  const TemporaryFolder folder;
  CaptureRig rig("dim-lights", {"unfiltered.ini"}, {96, 54});
  rig.options.folder = folder / "first";
  const std::vector<std::string> hidden{"EarlyCull.BrightnessScale=0.6", "FadeWeakLights.Width=2"};
  const Value first = rig.fit(hidden);
  expect_recovered(first, "EarlyCull.BrightnessScale", 0.6, 1.3);
  expect_recovered(first, "FadeWeakLights.Width", 2, 1.3);
  EXPECT_EQ(guess_in(first, "Grid.NearDepth")["status"].text(), "no_effect");
  EXPECT_GT(first["unexplained"]["before"]["misfit"].number(), 3);
  EXPECT_EQ(first["left_unexplained"].text(), "nothing");

  rig.options.realtime.console_files.push_back(folder / "first/calibrated.ini");
  rig.options.folder = folder / "next";
  const Value next = rig.fit(hidden);
  EXPECT_EQ(guess_in(next, "FadeWeakLights.Width")["status"].text(), "unchanged");
  EXPECT_THAT(
      read_file(folder / "next/calibrated.ini"),
      AllOf(HasSubstr(assignment("FadeWeakLights.Width", guess_in(first, "FadeWeakLights.Width")["value"].number())),
            Not(HasSubstr("Grid")), Not(HasSubstr("r.MegaLights"))));
}

TEST(Calibrate, MovesNothingForCapturesOfTheDefaults) {
  CaptureRig rig("edges", {"unfiltered.ini"});
  rig.options.fit_scale = true;
  const Value report = rig.fit({}, 0.125f);
  EXPECT_THAT(report["ini"].text(), Not(HasSubstr("=")));
  EXPECT_EQ(report["left_unexplained"].text(), "nothing");
  EXPECT_NEAR(report["scale"].number(), 8, 0.2);
}

TEST(Calibrate, LeavesConfoundedSettingsUnlessOneIsHeld) {
  CaptureRig rig("overflow", {"unfiltered.ini", "overflow.ini"}, {40, 32});
  rig.options.realtime.settings = {"LightGridPixelSize=16"};
  const Value both = rig.fit({"Grid.NearDepth=150"});
  EXPECT_EQ(guess_in(both, "Grid.NearDepth")["confounded_with"][0].text(), "lightproof.Grid.FarDepth");
  EXPECT_EQ(guess_in(both, "Grid.FarDepth")["status"].text(), "confounded");
  EXPECT_THAT(both["ini"].text(), Not(HasSubstr("=")));
  EXPECT_EQ(both["left_at_best_fit"].text(), "nothing");

  rig.options.realtime.settings.emplace_back("Grid.FarDepth=100000");
  expect_recovered(rig.fit({"Grid.NearDepth=150"}), "Grid.NearDepth", 150, 2.5);
}

TEST(Calibrate, FindsAGuessThatShowsInNoise) {
  CaptureRig rig("filters", {"filters.ini"});
  rig.options.realtime.frames = 8;
  rig.options.realtime.settings = {"Confidence.Start=0.5", "Confidence.Penumbra=0.5"};
  const Value report = rig.fit({"Confidence.Ramp=0.15"});
  expect_recovered(report, "Confidence.Ramp", 0.15, 2);
  EXPECT_LT(report["unexplained"]["after"]["grain"].number(), report["unexplained"]["before"]["grain"].number());
}

TEST(Calibrate, SaysWhenCapturesAreOfAnotherMethod) {
  CaptureRig rig("overflow", {"unfiltered.ini", "overflow.ini"}, {40, 32});
  rig.method = "restir";
  const Value report = rig.fit({});
  EXPECT_EQ(report["left_at_best_fit"].text(), "much");
  EXPECT_THAT(report["verdict"].text(), HasSubstr("does not explain"));
}

TEST(Calibrate, RefusesWhatWouldMisleadIt) {
  const TemporaryFolder folder;
  CaptureRig rig("edges", {"unfiltered.ini"});
  const lightproof::Image good = rig.capture({}, 1);
  const auto refusal = [&](const std::vector<ImageSource>& captures) {
    return input_error([&] { rig.fit_to(captures); });
  };
  const auto edited = [&](const auto& edit) {
    std::vector<float> rgb = good.rgb();
    edit(rgb);
    return lightproof::Image(good.size(), rgb);
  };
  EXPECT_THAT(refusal({}), HasSubstr("no capture"));
  EXPECT_THAT(refusal({good, CaptureRig("edges", {}, {80, 45}).capture({}, 2)}), HasSubstr("80x45"));
  EXPECT_THAT(refusal({edited([](auto& rgb) { std::ranges::reverse(rgb); })}), HasSubstr("upside down"));
  EXPECT_THAT(refusal({edited([](auto& rgb) { rgb[0] = NAN; })}), HasSubstr("non-finite"));
  EXPECT_THAT(refusal({lightproof::simulate(rig.scene, {rig.options.realtime, 2}, context_for(cpu())).image}),
              HasSubstr("mean of runs"));
  good.write(folder / "shown.png");
  EXPECT_THAT(refusal({folder / "shown.png"}), HasSubstr("display values"));
  rig.options.folder = folder.write("calibrated.ini", "; mine").parent_path();
  EXPECT_THAT(refusal({good}), HasSubstr("will not be replaced"));
}

}  // namespace
}  // namespace lightproof::internal
