#include "io/ies/ies.h"

#include <gmock/gmock.h>

#include "core/warp.h"
#include "shading/profile.h"
#include "support.h"

namespace lightproof::internal {
namespace {

using testing::HasSubstr;

// `counts` is the numbers of vertical and horizontal angles, then the photometric type.
IesProfile table(const std::string& counts, const std::string& numbers) {
  return parse_ies("a.ies", "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 " + counts + " 2 0 0 0\n1 1 10\n" + numbers);
}

// Takes type C angles: `vertical` is from the light's axis, and `horizontal` goes round it from `up` towards the left.
double candela(const IesProfile& profile, double vertical, double horizontal) {
  const double sine = std::sin(radians(vertical));
  const Double3 d(-sine * std::sin(radians(horizontal)), sine * std::cos(radians(horizontal)),
                  std::cos(radians(vertical)));
  return profile.peak_candela * evaluate_profile(profile.table.data(), Float3(d));
}

// Integrates over the sphere by brute force, through the renderer's look-up.
double lumens(const IesProfile& profile) {
  constexpr int kCount = 832'040;
  double sum = 0;
  for (int64_t i = 0; i < kCount; ++i) {
    const Float2 u{(static_cast<float>(i) + 0.5f) / kCount, (static_cast<float>(i * 514'229 % kCount) + 0.5f) / kCount};
    sum += evaluate_profile(profile.table.data(), sample_cone(u, 2.0f));
  }
  return profile.peak_candela * 4 * kPiD * sum / kCount;
}

TEST(Ies, UnfoldsEachTypeCSymmetry) {
  const auto round_the_horizon = [](const IesProfile& profile) {
    std::vector<double> values;
    for (const double angle : {0, 45, 90, 180, 270, 315}) values.push_back(std::round(candela(profile, 90, angle)));
    return values;
  };
  using testing::ElementsAre;
  EXPECT_THAT(round_the_horizon(table("2 1 1", "0 180  0  10 30")), ElementsAre(20, 20, 20, 20, 20, 20));
  EXPECT_THAT(round_the_horizon(table("2 2 1", "0 180  0 90  10 10 20 20")), ElementsAre(10, 15, 20, 10, 20, 15));
  EXPECT_THAT(round_the_horizon(table("2 3 1", "0 180  0 90 180  10 10 20 20 40 40")),
              ElementsAre(10, 15, 20, 40, 20, 15));
  EXPECT_THAT(round_the_horizon(table("2 3 1", "0 180  90 180 270  10 10 20 20 40 40")),
              ElementsAre(20, 15, 10, 20, 40, 30));
  EXPECT_THAT(round_the_horizon(table("2 4 1", "0 180  0 90 180 270  10 10 20 20 40 40 80 80")),
              ElementsAre(10, 15, 20, 40, 80, 45));
  EXPECT_EQ(candela(table("2 1 1", "0 90  0  10 10"), 100, 0), 0);
  EXPECT_EQ(candela(table("2 1 1", "90 180  0  10 10"), 80, 0), 0);
}

TEST(Ies, TypeBRunsUpAndSidewaysFromTheBeam) {
  const IesProfile profile = table("3 2 2", "-90 0 90  0 90  0 90 180  0 0 0");
  EXPECT_NEAR(candela(profile, 30, 0), 120, 1e-3);
  EXPECT_NEAR(candela(profile, 30, 180), 60, 1e-3);
  EXPECT_NEAR(candela(profile, 30, 90), 60, 1e-3);
  EXPECT_NEAR(candela(profile, 30, 270), 60, 1e-3);
  // The mean over the vertical is 90, and (1 - |h| / 90) cos h integrates to 4 / pi.
  EXPECT_NEAR(profile.peak_candela * profile.solid_angle, 90 * 4, 0.01);
  EXPECT_NEAR(lumens(profile), 90 * 4, 0.05);
}

TEST(Ies, EveryEditionReadsWithItsOwnFactors) {
  const std::string data = "TILT = NONE\r\n1,1000,2,2,1,1,1,0,0,0\r\n0.5,1.1,10\r\n0,180\r\n0\r\n7,7\r\nEND\x1a";
  for (const auto& [label, peak] : {std::pair{"", 7.7},
                                    {"A lamp, TILT=0\r\n", 7.7},
                                    {"IESNA91\r\n", 7.7},
                                    {"IESNA:LM-63-1995\r\n", 7},
                                    {"\xef\xbb\xbfIESNA:LM-63-2002\r\n[TEST] x\r\n", 7},
                                    {"IES:LM-63-2019\r\n", 7}}) {
    const IesProfile profile = parse_ies("a.ies", label + data);
    EXPECT_NEAR(profile.peak_candela, peak, 1e-5) << label;
    EXPECT_NEAR(profile.solid_angle, 4 * kPiD, 1e-3);
  }
}

TEST(Ies, FaultsNameTheLine) {
  EXPECT_THAT(input_error([] { table("2 1 1", "0 180\n0\n10"); }),
              HasSubstr("a.ies:7: the file ends where a candela value should be"));
  EXPECT_THAT(input_error([] { table("2 1 1", "90 0  0  1 1"); }), HasSubstr("angles must rise"));
  EXPECT_THAT(input_error([] { table("2 1 1", "0 90  0  1 nan"); }), HasSubstr("must be a number"));
  EXPECT_THAT(input_error([] { table("2 1 1", "0 90  0  1 -4"); }), HasSubstr("cannot be negative"));
  EXPECT_THAT(input_error([] { table("2000000000 1 1", ""); }), HasSubstr("from 2 to 3601"));
  EXPECT_THAT(input_error([] { parse_ies("a.ies", "hello"); }), HasSubstr("no TILT="));
}

LP_ON_EACH_DEVICE(IesLight);

TEST_P(IesLight, ShinesInTrueCandelaOrAsScaledAndDimsWhenTilted) {
  const TemporaryFolder folder;
  // The lamp gives 100 cd on its axis and falls evenly to 0 opposite it, which makes 200 pi lumens. Tipped on its side,
  // it gives 80%.
  const std::string numbers = "1 -1 1 2 1 1 2 0 0 0\n1 1 10\n0 180\n0\n100 0\n";
  folder.write("lamp.tlt", "1\n2\n0 90\n1 0.8\n");
  for (const std::string tilt : {"INCLUDE\n1\n2\n0 90\n1 0.8\n", "lamp.tlt\n"}) {
    const Path file = folder.write("a.ies", ("TILT=" + tilt).append(numbers));
    for (const auto& [keys, peak, axis] : {std::tuple{"", 100.0, Double3(0, -1, 0)},
                                           {R"(, "intensity": 5)", 5.0, {0, -1, 0}},
                                           {R"(, "intensity": 50, "unit": "lm")", 25 / kPiD, {0, -1, 0}},
                                           {R"(, "direction": [1, 0, 0])", 80.0, {1, 0, 0}}}) {
      const FloorRig rig{R"({"type": "point", "position": [0, 1, 0], "ies": ")" + file.string() + "\"" + keys + "}"};
      expect_floor_lit(rig, direct(device(), rig.scene()).image, 1e-4, [&](const Double3& p) {
        const Double3 ray = p - Double3(0, 1, 0);
        return peak * (1 - std::acos(dot(normalize(ray), axis)) / kPiD) / std::pow(length(ray), 3);
      });
    }
  }
}

TEST(SharedData, EveryIesFileHasItsFlux) {
  if (data_folder().empty()) GTEST_SKIP() << "LIGHTPROOF_DATA is not set";
  // The lumens come from a separate NumPy parser and trapezoid rule.
  const std::map<std::string, double> expected_lumens{{"acp_floodlight_type_b", 5427.7},
                                                      {"area_light", 28338.1},
                                                      {"bollard", 2553.47},
                                                      {"comet", 16073.7},
                                                      {"defined", 13148.3},
                                                      {"defined_diffuse", 1305.15},
                                                      {"defined_diffuse_spot", 734.334},
                                                      {"iesna2002_example_typec", 98595.7},
                                                      {"ledalite_examp1", 5296.65},
                                                      {"medium_scatter", 707.47},
                                                      {"star_focused", 33.1492},
                                                      {"three_lobe_umbrella", 1005.14},
                                                      {"ushio_b1_module", 121.138}};
  for (const auto& [name, expected] : expected_lumens) {
    const Path file = data_folder() / "ies" / (name + ".ies");
    const IesProfile profile = parse_ies(file, read_file(file));
    EXPECT_NEAR(profile.peak_candela * profile.solid_angle, expected, 1e-3 * expected) << name;
    EXPECT_NEAR(lumens(profile), expected, 1e-3 * expected) << name;
  }
}

}  // namespace
}  // namespace lightproof::internal
