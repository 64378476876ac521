#include "cli/program.h"

namespace lightproof::internal {
namespace {

TEST_F(Cli, StudyWritesItsFilesAndCompareReadsThemBack) {
  const Result study = run("study a.json -o new/out --runs 4 --frames 4 --target-error 0.02");
  ASSERT_EQ(study.status, 0) << study.err;
  EXPECT_THAT(study.out, HasSubstr("Report: new/out/report.html"));
  EXPECT_THAT(study.err, AllOf(HasSubstr("Device: "), HasSubstr("Metered ev100")));
  const JsonValue report = JsonValue::parse("report", read_file(folder / "new/out/report.json"));
  const Image reference = read_image(folder / "new/out/reference.exr");
  const Image realtime = read_image(folder / "new/out/realtime.exr");
  EXPECT_NEAR(report["energy_bias"]["value"].number(), mean_luminance(realtime) / mean_luminance(reference) - 1, 1e-9);
  for (const char* name : {"variance", "noise", "diffuse", "specular", "albedo", "N"})
    EXPECT_TRUE(realtime.has_layer(name)) << name;
  EXPECT_TRUE(std::ranges::equal(realtime.channel("Z"), reference.channel("Z"),
                                 [](float a, float b) { return abs(a - b) <= 1e-6f * b; }));
  EXPECT_EQ(realtime.header.at("scene_hash"), reference.header.at("scene_hash"));
  EXPECT_THAT(read_file(folder / "new/out/report.html"), HasSubstr("too dark overall"));

  const JsonValue again =
      JsonValue::parse("compare", run("compare new/out/reference.exr new/out/realtime.exr --json").out);
  EXPECT_DOUBLE_EQ(again["energy_bias"]["low"].number(), report["energy_bias"]["low"].number());
  EXPECT_DOUBLE_EQ(again["rel_noise"].number(), report["rel_noise"].number());
  EXPECT_DOUBLE_EQ(again["lobes"]["specular"]["energy_bias"]["low"].number(),
                   report["lobes"]["specular"]["energy_bias"]["low"].number());
  EXPECT_DOUBLE_EQ(again["metrics"]["flip"].number(), report["metrics"]["flip"].number());
}

TEST_F(Cli, SeparateRunsTellNoiseFromBiasAndOneCannot) {
  ASSERT_EQ(run("render a.json -o r.exr --direct --spp 64").status, 0);
  for (const char* seed : {"1", "2", "3"})
    ASSERT_EQ(run(std::string("simulate a.json --frames 2 --seed ") + seed + " -o t" + seed + ".exr").status, 0);
  EXPECT_FALSE(read_image(folder / "t1.exr").has_layer(layer::kVariance));
  EXPECT_THAT(run("compare r.exr t1.exr --json").out, HasSubstr("\"rel_noise\": null"));
  EXPECT_GT(
      JsonValue::parse("compare", run("compare r.exr t1.exr t2.exr t3.exr --json").out)["rel_noise_interval"]["low"]
          .number(),
      0);
}

TEST_F(Cli, BadInputExitsWithTwoAndWritesNothing) {
  folder.write("bad.json", R"({"lihgts": []})");
  for (const auto& [arguments, message] : {std::pair{"render bad.json -o x.exr", "Did you mean \"lights\""},
                                           {"study bad.json -o x.exr", "bad.json:1:"},
                                           {"render a.json -o ''", "empty"},
                                           {"render a.json -o x.exr --size 0x4", "(see --size)"},
                                           {"render a.json -o x.jpg", ".exr or .png"},
                                           {"render a.json -o gone/x.exr", "there is no folder"},
                                           {"render a.json", "--output is required"},
                                           {"simulate a.json -o x.exr --set Temporl=0", "r.MegaLights.Temporal"},
                                           {"rendr", "Did you mean \"render\""}}) {
    const Result result = run(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(folder / "x.exr"));
  }
}

TEST_F(Cli, CudaWithoutAGpuIsAClearError) {
  if (gpu() != nullptr) GTEST_SKIP() << "there is a GPU";
  const Result result = run("render a.json -o x.exr --device cuda");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("no usable GPU"));
}

TEST_F(Cli, AnOutputNeverReplacesAnInput) {
  const Path sky = folder.write_texture("sky.exr", {1, 1}, {Rgb(1)});
  folder.write("b.json", R"({"sky": {"texture": "sky.exr"}})");
  EXPECT_THAT(run("render b.json -o ./sky.exr").err, HasSubstr("is one of the inputs"));
  EXPECT_EQ(read_image(sky).pixel_count(), 1);

  const Path texture = folder.write("x.rays.png", encode_display_image(read_image(sky), "png"));
  folder.write("c.json", R"({"size": [8, 8], "sky": {"texture": "x.rays.png"}})");
  EXPECT_THAT(run("simulate c.json -o x.exr --frames 1 --debug").err, HasSubstr("is one of the inputs"));
  EXPECT_EQ(read_image(texture).pixel_count(), 1);
}

TEST_F(Cli, AFileNameCannotBreakOutOfThePage) {
  folder.write_texture("<img src=x> {{style}}.exr", {2, 1}, {Rgb(1), Rgb(2)});
  ASSERT_EQ(run("compare '<img src=x> {{style}}.exr' '<img src=x> {{style}}.exr' -o out").status, 0);
  EXPECT_THAT(read_file(folder / "out/report.html"),
              AllOf(testing::Not(HasSubstr("<img src=x")), HasSubstr("\\u003cimg src=x> {{style}}")));
}

TEST_F(Cli, PngIsToneMappedAndHelpHasExamples) {
  ASSERT_EQ(run("render a.json -o x.png --spp 4").status, 0);
  EXPECT_NEAR(mean_luminance(read_image(folder / "x.png")), 0.3, 0.2);
  for (const char* command : {"", "study", "render", "simulate", "compare", "sweep", "info", "bench"}) {
    EXPECT_THAT(run(std::string(command) + " --help").out, HasSubstr("Examples:\n  lightproof "));
  }
  EXPECT_THAT(run("info a.json").out, AllOf(HasSubstr("8 (8 sphere)"), HasSubstr("14 in 2 instances")));
}

TEST_F(Cli, SequencesAreNumberedAndEachFrameMatchesItsOwnTruth) {
  const std::string scene = std::filesystem::absolute("scenes/effects/moving-shadow.json");
  ASSERT_EQ(run("simulate " + scene + " --frames 3 --size 32x18 -o 'f.###.exr' --debug").status, 0);
  ASSERT_EQ(run("render " + scene + " --direct --size 32x18 --at " + text(1 / 60.0) + " -o r.exr").status, 0);
  const auto hash_of = [&](const char* name) { return read_image(folder / name).header.at("scene_hash"); };
  EXPECT_EQ(hash_of("f.001.exr"), hash_of("r.exr"));
  EXPECT_NE(hash_of("f.002.exr"), hash_of("r.exr"));
  EXPECT_TRUE(read_image(folder / "f.000.exr").has_channel("debug_rays.Y"));
  EXPECT_EQ(read_image(folder / "f.002.confidence.png").size().x, 32);
}

TEST_F(Cli, CvarsInUtf16AndQualityReachTheHeader) {
  std::string utf16 = "\xff\xfe";
  for (const char c : std::string("r.MegaLights.Spatial=0\r\n")) utf16 += {c, '\0'};
  folder.write("a.ini", utf16);
  ASSERT_EQ(run("simulate a.json -o x.exr --frames 1 --quality low --cvars a.ini").status, 0);
  EXPECT_THAT(read_image(folder / "x.exr").header.at("settings"),
              AllOf(HasSubstr("Spatial=0"), HasSubstr("NumSamplesPerPixel=2")));
}

TEST_F(Cli, ProbePrintsFates) {
  EXPECT_THAT(run("probe a.json --pixel 5,20 --frames 2").out,
              AllOf(HasSubstr("picked"), HasSubstr("light 7"), HasSubstr("After denoising")));
  EXPECT_THAT(run("probe a.json --pixel 40,0").err, HasSubstr("outside the image"));
}

TEST_F(Cli, SettingsPageIsCurrent) { EXPECT_THAT(read_file("docs/settings.md"), HasSubstr(run("settings").out)); }

}  // namespace
}  // namespace lightproof::internal
