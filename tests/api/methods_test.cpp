// Every direct method gets a table of lights and a probe, and a program can add its own.
#include <gmock/gmock.h>

#include "rigs.h"

namespace lightproof::internal {
namespace {

using testing::HasSubstr;

// This estimator picks one light evenly. Its setting scales the result, and so causes a known bias.
class OneLight final : public Estimator {
 public:
  explicit OneLight(double gain) : gain_(static_cast<float>(gain)) {}

  void render_frame(lightproof::Frame& frame) override {
    std::mt19937 random(frame.seed());
    std::uniform_real_distribution<float> unit;
    std::vector<lightproof::LightChoice> choices(frame.surfaces().size());
    for (auto& choice : choices)
      choice = {static_cast<int>(random() % frame.light_count()), {unit(random), unit(random), unit(random)}};
    std::vector<float> weights = frame.trace(choices);
    for (float& weight : weights) weight *= gain_ * static_cast<float>(frame.light_count());
    frame.add(choices, weights);
  }

 private:
  float gain_;
};

class Scripted final : public Estimator {
 public:
  void render_frame(lightproof::Frame& frame) override { script(frame); }
  static inline std::function<void(lightproof::Frame&)> script;
};

void register_own_methods() {
  if (std::ranges::count(list_methods(), "one-light") > 0) return;
  register_method({"one-light", {{.name = "Gain", .default_value = 1, .neutral = 1}}, [](const auto& settings) {
                     return std::make_unique<OneLight>(settings.at("Gain"));
                   }});
  register_method({"scripted", {}, [](const auto&) { return std::make_unique<Scripted>(); }});
}

// Three lights are far above a small floor. They would give it 3, 1 and 1/sqrt(8) lux, but the last is blocked.
FloorRig three_lights(const std::string& extra = "") {
  return {
      .lights =
          R"({"type": "point", "position": [0, 100, 0], "intensity": 3e4}, {"type": "point", "position": [0, 100, 0], "intensity": 1e4},
                       {"type": "point", "position": [100, 100, 0], "intensity": 1e4})",
      .objects = R"({"shape": "box", "position": [50, 50, 0], "scale": 5, "material": "black"})",
      .extra = extra,
      .pixels = 32,
      .width_m = 0.1};
}

LP_ON_EACH_DEVICE(EveryMethod);

TEST_P(EveryMethod, HasATableOfLights) {
  register_own_methods();
  for (const char* method :
       {"megalights", "megalights:lightproof.ShadowMaps=1,DefaultShadowMethod=1", "clustered", "restir", "one-light"}) {
    for (const char* extra : {"", R"("fog": {"density": 0.001, "albedo": [0, 0, 0]})"}) {
      const Value lights =
          MethodRig{method, "unbiased"}.study(device(), three_lights(extra).scene()).report["all_lights"];
      SCOPED_TRACE(std::string(method) + extra);
      ASSERT_EQ(lights.size(), 3);
      for (const auto& [i, share] : {std::pair{0, 0.75}, {1, 0.25}, {2, 0.0}}) {
        EXPECT_NEAR(lights[i]["true_share"].number(), share, 1e-4);
        const Estimate lost = to_estimate(lights[i]["energy_lost"]);
        EXPECT_NEAR(lost.value, 0, 2 * (lost.high - lost.value) + 1e-4);
        EXPECT_LT(lost.high - lost.value, 0.05);
      }
      EXPECT_GT(lights[2]["wasted_share"].number(), 0);
      EXPECT_NEAR(lights[2]["wasted_share"].number(), lights[2]["sample_share"].number(), 1e-6);
      EXPECT_EQ(lights[0]["wasted_share"].number(), 0);
    }
  }
}

TEST_P(EveryMethod, ChargesALossInFogToItsLightAndItsCause) {
  const Scene scene = three_lights(R"("fog": {"density": 0.001, "albedo": [0, 0, 0]})").scene();
  const Value light = MethodRig{"clustered"}.study(device(), scene).report["all_lights"][0];
  // A game does not dim a light over its 100 m of fog.
  EXPECT_NEAR(light["energy_lost"]["value"].number(), 0.75 * (1 - std::exp(0.1)), 1e-3);
  EXPECT_EQ(light["main_cause"].text(), "fog_extinction");
}

TEST_P(EveryMethod, SharesOutNoiseByEachLightsOwnVariance) {
  register_own_methods();
  // A light of value v that is picked one time in three has a variance of 2 v^2.
  const Value lights =
      MethodRig{"one-light", "unbiased", {}, {1, 64}}.study(device(), three_lights().scene()).report["all_lights"];
  EXPECT_NEAR(lights[0]["noise_share"].number(), 0.9, 0.02);
  EXPECT_EQ(lights[2]["noise_share"].number(), 0);
}

TEST_P(EveryMethod, CanBeProbed) {
  register_own_methods();
  const double per_lux = FloorRig::kAlbedo / kPiD;
  for (const char* method :
       {"megalights", "clustered", "clustered:lightproof.ShadowMaps=1,DefaultShadowMethod=1", "restir", "one-light"}) {
    for (const double density : {0.0, 0.001}) {
      const Scene scene = three_lights(density > 0 ? R"("fog": {"density": 0.001, "albedo": [0, 0, 0]})" : "").scene();
      const PixelProbe probe = MethodRig{method, "unbiased", {}, {1}}.probe(device(), scene, {5, 7});
      SCOPED_TRACE(method);
      EXPECT_NEAR(probe.lights.at(0).truth, 3 * per_lux * std::exp(-100 * density), 1e-5);
      EXPECT_EQ(probe.lights.at(2).truth, 0);
      EXPECT_GT(probe.lights.at(2).unshadowed, 0.25 * per_lux);
      const double sum = probe.lights[0].contribution + probe.lights[1].contribution + probe.lights[2].contribution;
      EXPECT_NEAR(sum * probe.transmittance, probe.shown, 1e-5);
    }
  }
  const PixelProbe probe = MethodRig{"clustered", "unbiased", {}, {1}}.probe(device(), three_lights().scene());
  EXPECT_NEAR(probe.lights.at(1).contribution, per_lux, 1e-5);
  EXPECT_EQ(probe.lights.at(2).fate, "occluded");
}

TEST_P(EveryMethod, AProgramsOwnGetsALedgerCostsAndAdvice) {
  register_own_methods();
  const Value report =
      MethodRig{"one-light:Gain=0.5", "ue5.8", {}, {1, 16}, 1}.study(device(), three_lights().scene()).report;
  EXPECT_NEAR(share_of(report, "Gain").value, -0.5, 0.02);
  EXPECT_NEAR(share_of(report, "estimator").value, 0, 0.03);
  EXPECT_EQ(report["rays"].number(), 1);
  EXPECT_EQ(report["advice"][0]["set"][0].text(), "one-light.Gain=1");
}

TEST(OwnMethods, MistakesAreInputErrors) {
  register_own_methods();
  const auto error_of = [](const std::function<void(lightproof::Frame&)>& script) {
    Scripted::script = script;
    return input_error([] { MethodRig{"scripted"}.run(cpu(), three_lights().scene()); });
  };
  using Choices = std::vector<lightproof::LightChoice>;
  EXPECT_THAT(error_of([](auto& frame) { frame.shade(Choices(5)); }), HasSubstr("5 choices for 1024 pixels"));
  EXPECT_THAT(error_of([](auto& frame) { frame.trace(Choices(1024, {3})); }), HasSubstr("light 3"));
  EXPECT_THAT(error_of([](auto& frame) { frame.add(Choices(1024), std::vector(1024, NAN)); }), HasSubstr("finite"));
  EXPECT_EQ(error_of([](auto& frame) { EXPECT_NEAR(frame.shade(Choices(1024, {1}))[9][1], 0.5 / kPiD, 1e-5); }),
            "no error");
  EXPECT_THAT(input_error([] { register_method({"restir", {}, [](const auto&) { return nullptr; }}); }),
              HasSubstr("already"));
}

}  // namespace
}  // namespace lightproof::internal
