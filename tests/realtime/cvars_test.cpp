#include "realtime/cvars.h"

#include <gmock/gmock.h>

#include "realtime/megalights_stages.h"

namespace lightproof::internal {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Applied {
  Applied(const std::vector<std::string>& texts, const ConsoleChoice& choice = {}) : settings(settings_from("ue5.8")) {
    std::vector<ConsoleFile> files(texts.size());
    for (size_t i = 0; i < texts.size(); ++i)
      files[i] = {std::string(1, static_cast<char>('a' + i)) + ".ini", texts[i]};
    remarks = apply_cvars(settings, files, choice);
  }

  double operator[](const char* name) const { return settings[settings.at(name)]; }

  Configuration settings;
  CvarRemarks remarks;
};

TEST(Cvars, SetEitherEndOfEveryGuess) {
  const Configuration defaults = settings_from("ue5.8");
  int guesses = 0;
  for (const SettingInfo* info : defaults.settings()) {
    if (!info->guess) continue;
    ++guesses;
    EXPECT_TRUE(info->guess->low <= info->default_value && info->default_value <= info->guess->high) << info->name;
    for (const double end : {info->guess->low, info->guess->high})
      EXPECT_EQ(Applied({"[ConsoleVariables]\n" + assignment(info->name, end)}).settings[*info], end) << info->name;
  }
  EXPECT_GT(guesses, 0);
}

TEST(Cvars, ReadIniFilesAndPastedConsoleLines) {
  const Applied applied(
      {"[/Script/Engine.RendererSettings]\r\nr.Lumen.Reflections=1\r\nR.MEGALIGHTS.NumSamplesPerPixel=16 ; more\r\n"
       ";r.MegaLights.Temporal=0\r\n+CVars=r.MegaLights.DownsampleMode=1\r\nCmd: r.MegaLights.Spatial 0 | "
       "r.MegaLights.MinSampleWeight 0.5f\r\n"
       "r.Forward.MaxCulledLightsPerCell = \"64\"      LastSetBy: "
       "Console\r\nr.MegaLights.Debug=0\r\nr.MegaLights.Temporl=0\r\n"});
  EXPECT_THAT((std::array{applied["NumSamplesPerPixel"], applied["Temporal"], applied["DownsampleMode"],
                          applied["Spatial"], applied["MaxCulledLightsPerCell"], applied["MinSampleWeight"]}),
              ElementsAre(16, 1, 1, 0, 64, 0.5));
  EXPECT_THAT(applied.remarks.warnings,
              ElementsAre(HasSubstr("a.ini:8: ignored: \"r.MegaLights.Debug\" is not a setting"),
                          HasSubstr("Did you mean \"r.MegaLights.Temporal\"")));
  EXPECT_THAT(input_error([] { const Applied bad({"\nr.MegaLights.DownsampleMode=7"}); }),
              HasSubstr("a.ini:2: r.MegaLights.DownsampleMode must be"));
  EXPECT_EQ(Applied({"[2027.01.02-10.00.00:000][  7]Cmd: r.MegaLights.Spatial 0"})["Spatial"], 0);
}

constexpr const char* kScalability = R"([ShadowQuality@0]
r.MegaLights.Allow=0
[ShadowQuality@1]
r.MegaLights.ScreenTraces=0
[ShadowQuality@3]
r.MegaLights.MaxShadingWeight=30
[ShadowQuality@Cine]
r.MegaLights.MaxShadingWeight=40
[EffectsQuality@1]
r.MegaLights.Volume=0)";

TEST(Cvars, OnlyTheChosenLevelOfEachGroupApplies) {
  const auto figures = [](const Applied& a) {
    return std::array{a["ScreenTraces"], a["MaxShadingWeight"], a["Volume"], a["NumSamplesPerPixel"],
                      a["DownsampleMode"]};
  };
  EXPECT_THAT(figures(Applied({kScalability})), ElementsAre(1, 30, 1, 4, 2));
  EXPECT_THAT(figures(Applied({kScalability}, {"medium"})), ElementsAre(0, 20, 0, 2, 2));
  EXPECT_THAT(figures(Applied({kScalability}, {"cinematic"})), ElementsAre(1, 40, 1, 4, 0));
  const std::string players_choice = "[ScalabilityGroups]\nsg.ShadowQuality=1";
  EXPECT_THAT(figures(Applied({kScalability, players_choice})), ElementsAre(0, 20, 1, 2, 2));
  EXPECT_THAT(figures(Applied({kScalability, players_choice}, {"epic"})), ElementsAre(1, 30, 1, 4, 2));
  EXPECT_EQ(Applied({kScalability}).remarks.switches_megalights_off, "");
  EXPECT_THAT(Applied({kScalability}, {"low"}).remarks.switches_megalights_off, HasSubstr("Allow=0, in a.ini:2"));
  EXPECT_EQ(Applied({kScalability, "r.MegaLights.Allow 1"}, {"low"}).remarks.switches_megalights_off, "");
}

TEST(Cvars, AStrongerSourceWinsWhateverTheOrderOfTheFiles) {
  std::vector<std::string> files;
  for (const std::string section :
       {"[ShadowQuality@3]", "[/Script/Engine.RendererSettings]", "[SystemSettings]", "[Base DeviceProfile]",
        "[Deck DeviceProfile]\nBaseProfileName=Base", "[Startup]", ""}) {
    const auto value = static_cast<double>(files.size());
    files.insert(files.begin(), section + "\nr.MegaLights.MaxShadingWeight=" + text(value));
    EXPECT_EQ(Applied(files, {.profile = value < 3 ? "" : (value < 4 ? "base" : "deck")})["MaxShadingWeight"], value)
        << section;
  }
  EXPECT_EQ(
      Applied({"[SystemSettings]\nr.MegaLights.Spatial=1", "[ConsoleVariables]\nr.MegaLights.Spatial=0"})["Spatial"],
      0);
}

TEST(Cvars, AProfileAppliesOnlyWhenChosenAndCanPickALevelOrDropAnEntry) {
  const std::string profiles =
      "[Deck "
      "DeviceProfile]\n+CVars=(\"r.MegaLights.Spatial=0\")\n+CVars=r.MegaLights.Temporal=0\n+CVars=sg.ShadowQuality=1";
  const Applied unasked({kScalability, profiles});
  EXPECT_EQ(unasked["Spatial"] + unasked["ScreenTraces"], 2);
  EXPECT_THAT(unasked.remarks.warnings, ElementsAre(HasSubstr("no device profile")));
  const Applied deck({kScalability, profiles, "[Deck DeviceProfile]\n-CVars=r.MegaLights.Temporal=0"},
                     {.profile = "Deck"});
  EXPECT_THAT((std::array{deck["Spatial"], deck["Temporal"], deck["ScreenTraces"]}), ElementsAre(0, 1, 0));
  EXPECT_THAT(input_error([&] { const Applied bad({profiles}, {.profile = "Dek"}); }),
              HasSubstr("Did you mean \"Deck\""));
  EXPECT_THAT(input_error([] { const Applied bad({"[A DeviceProfile]\nBaseProfileName=A"}, {.profile = "A"}); }),
              HasSubstr("its own ancestor"));
}

TEST(Cvars, WhatChangesTheImageIsHeededOrNamed) {
  const Applied applied({R"([SystemSettings]
r.MegaLights.DownsampleFactor=1
r.ManyLights.NumSamplesPerPixel=2
r.Shadow.Virtual.MaxPhysicalPages=512
r.ScreenPercentage=66
r.RayTracing=False
r.VolumetricFog.GridPixelSize=16
r.BloomQuality=0
[SystemSettingsEditor]
r.MegaLights.Spatial=0)"});
  EXPECT_THAT(
      (std::array{applied["DownsampleMode"], applied["NumSamplesPerPixel"], applied["MaxPages"], applied["Spatial"]}),
      ElementsAre(0, 2, 2048, 1));
  EXPECT_EQ(rendered_size({1000, 500}, applied.settings), (Int2{660, 330}));
  EXPECT_EQ(rendered_size({1000, 500}, Applied({"[ScalabilityGroups]\nsg.ResolutionQuality=50.000000"}).settings),
            (Int2{500, 250}));
  EXPECT_THAT(applied.remarks.warnings,
              ElementsAre(HasSubstr("r.MegaLights.Spatial (a.ini:10)"),
                          AllOf(HasSubstr("r.RayTracing=False, r.VolumetricFog.GridPixelSize=16"),
                                testing::Not(HasSubstr("Bloom")))));
}

}  // namespace
}  // namespace lightproof::internal
