// These tests check MegaLights' known effects and their remedies, which scenes/effects/index.json lists.
#include "io/json_value.h"
#include "rigs.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Effects);

constexpr int kFrames = 16;
constexpr double kEndS = (kFrames - 1) / 60.0;

double measure(const Device& device, const Scene& scene, const std::vector<std::string>& settings,
               const std::string& figure) {
  const RigResult result =
      megalights_rig("ue5.8", settings, kFrames, figure == "rays" ? 1 : 8, 0, kEndS).run(device, scene);
  if (figure == "rays") return result.costs.per_pixel.at("rays");
  const RenderResult truth = lightproof::render(
      to_public(scene), {.lighting = Lighting::kDirect, .at_s = kEndS, .target_error = 0.01}, context_for(device));
  const ErrorStatistics errors = errors_of(result, truth.image.data());
  if (figure == "darkness") return -errors.energy_bias.value;
  return figure == "noise" ? noise_of(errors) : bias_of(errors);
}

Scene effect_scene(const std::string& name) { return load_scene("scenes/effects/" + name + ".json"); }

TEST_P(Effects, EachShowsAndItsRemedyWorks) {
  const std::vector<JsonValue> entries =
      JsonValue::parse("index", read_file("scenes/effects/index.json"))["effects"].items();
  ASSERT_GE(entries.size(), 11);
  for (const JsonValue& entry : entries) {
    const auto figure_of = [&](const JsonValue& side) {
      std::vector<std::string> settings;
      for (const JsonValue& assignment : side["set"].items()) settings.push_back(assignment.text());
      return measure(device(), effect_scene(side["scene"].text()), settings, entry["figure"].text());
    };
    const double effect = figure_of(entry["effect"]);
    EXPECT_GT(effect, entry["least"].number()) << entry["name"].text();
    EXPECT_LT(abs(figure_of(entry["remedy"])), effect / entry["factor"].number()) << entry["name"].text();
  }
}

TEST_P(Effects, LowerExposureLosesMoreDistantHighlights) {
  Scene scene = effect_scene("wet-street");
  const double usual = measure(device(), scene, {}, "darkness");
  scene.ev100 = scene.ev100.value_or(0) + 2;
  EXPECT_GT(measure(device(), scene, {}, "darkness"), usual + 0.1);
}

TEST_P(Effects, SunkLightIsAlsoNoisyAndHiddenLightsAlsoCostRays) {
  const auto figure = [](const char* name, const char* which) {
    return measure(device(), effect_scene(name), {"DownsampleMode=0", "Temporal=0", "Spatial=0"}, which);
  };
  EXPECT_GT(figure("sunk", "noise"), 3 * figure("lifted", "noise"));
  EXPECT_GT(figure("behind-wall", "rays"), 1.1 * figure("behind-wall-channels", "rays"));
}

}  // namespace
}  // namespace lightproof::internal
