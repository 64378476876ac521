#include "cli/program.h"

namespace lightproof::internal {
namespace {

TEST_F(Cli, CompareRefusesWhatItCannotScore) {
  folder.write_texture("r.exr", {2, 1}, {Rgb(1), Rgb(2)});
  folder.write_texture("nan.exr", {2, 1}, {Rgb(1), Rgb(std::nanf(""))});
  folder.write_texture("small.exr", {1, 1}, {Rgb(1)});
  for (const auto& [arguments, message] : {std::pair{"nan.exr", "the first at pixel 1,0"},
                                           {"small.exr", "its size is 1x1"},
                                           {"r.exr --scale 0", "scale must be a positive"},
                                           {"r.exr --scale 1e39", "non-finite"},
                                           {"r.exr --layer gloss", "has no layer \"gloss\""},
                                           {"r.exr --region 1,0,2,1", "reaches outside"},
                                           {"r.exr --region a=1,0", "NAME=X,Y,W,H"},
                                           {"r.exr --mask small.exr", "the mask's size"},
                                           {"'gone.##.exr'", "matches no file"}}) {
    const Result result = run(std::string("compare r.exr ") + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST_F(Cli, FailIfGatesAndNeverPassesByMistake) {
  folder.write_texture("r.exr", {2, 1}, {Rgb(1), Rgb(2)});
  folder.write_texture("t.exr", {2, 1}, {Rgb(0.9f), Rgb(1.8f)});
  for (const auto& [condition, status] : {std::pair{"energy_bias<-0.09", 1},
                                          {"energy_bias>0.09", 0},
                                          {"abs_energy_bias >= 0.09", 1},
                                          {"mse>0.026", 0},
                                          {"mse>0.024", 1},
                                          {"psnr<100", 1},
                                          {"channels.red.energy_bias<-0.09", 1},
                                          {"regions.left one.abs_energy_bias>0.11", 0},
                                          {"regions.other.energy_bias>0", 2},
                                          {"ledger.weight_cap<0", 2},
                                          {"rel_noise>1", 2},
                                          {"flop>1", 2},
                                          {"flip", 2},
                                          {"flip>nan", 2}}) {
    EXPECT_EQ(run(std::string("compare r.exr t.exr --region 'left one=0,0,1,1' --fail-if '") + condition + "'").status,
              status)
        << condition;
  }
  EXPECT_EQ(run("compare r.exr r.exr --fail-if 'psnr<100'").status, 0);
  const std::string study = "study a.json -o out --runs 2 --frames 1 --target-error 0.1 --advice 0 ";
  EXPECT_EQ(run(study + "--fail-if 'rel_noise>0'").status, 1);
  EXPECT_EQ(run(study + "--set MaxShadingWeight=0.5 --fail-if 'ledger.weight_cap<-0.3'").status, 1);
}

TEST_F(Cli, FilesOfAnotherSceneOrModeAreNeverScoredQuietly) {
  ASSERT_EQ(run("render a.json -o paths.exr --spp 2").status, 0);
  ASSERT_EQ(run("simulate a.json -o t.exr --frames 1").status, 0);
  const Result result = run("compare paths.exr t.exr");
  EXPECT_THAT(result.err, HasSubstr("different modes"));
  EXPECT_THAT(result.out, testing::StartsWith("These images do not belong together."));
  EXPECT_EQ(run("compare paths.exr t.exr --fail-if 'flip>1'").status, 2);
  EXPECT_EQ(run("compare paths.exr t.exr --fail-if 'flip>1' --allow-mismatch").status, 0);
}

TEST_F(Cli, AScaleIsStatedOrFittedAndAMaskPicksPixels) {
  folder.write_texture("r.exr", {4, 1}, {Rgb(8), Rgb(16), Rgb(8), Rgb(8)});
  folder.write_texture("t.exr", {4, 1}, {Rgb(1), Rgb(2), Rgb(1), Rgb(0.5f)});
  folder.write_texture("last.exr", {4, 1}, {Rgb(0), Rgb(0), Rgb(0.4f), Rgb(1)});
  EXPECT_DOUBLE_EQ(1 + compare("r.exr t.exr --scale 8")["energy_bias"]["value"].number(), 0.9);
  const JsonValue fitted = compare("r.exr t.exr --scale fit --mask last.exr");
  EXPECT_DOUBLE_EQ(fitted["scale"].number(), 8);
  EXPECT_THAT(fitted["verdict"].text(), HasSubstr("hides any even bias"));
  EXPECT_DOUBLE_EQ(fitted["regions"]["last"]["energy_bias"]["value"].number(), -0.5);
}

TEST_F(Cli, SequencesPairByNumberAndAGateWatchesEveryFrame) {
  std::filesystem::create_directories(folder / "game");
  // The truth doubles at frame 12, and the game halves its error each frame.
  for (int frame = 8; frame < 30; ++frame) {
    folder.write_texture("truth." + std::to_string(frame) + ".exr", {1, 1}, {Rgb(frame < 12 ? 1 : 2)});
    folder.write_texture("game/shot_" + std::to_string(1000 + frame).substr(1) + ".EXR", {1, 1},
                         {Rgb(frame < 12 ? 1 : 2 - std::exp2(static_cast<float>(11 - frame)))});
  }
  const JsonValue report = compare("'truth.#.exr' game -o out");
  EXPECT_EQ(report["worst_frame"].text(), "shot_012.EXR");
  EXPECT_DOUBLE_EQ(report["over_time"]["frames"].items().at(5)["energy_bias"].number(), -0.125);
  EXPECT_EQ(report["over_time"]["changes"].items().at(1)["frames_to_recover"].number(), 4);
  EXPECT_THAT(run("compare 'truth.#.exr' game --fail-if 'energy_bias<-0.1'").err, HasSubstr("in 2 of 22 images"));
  EXPECT_EQ(compare("truth.20.exr 'game/shot_###.EXR'")["runs"].number(), 1);

  folder.write_texture("truth.8.exr", {1, 1}, {Rgb(0)});
  EXPECT_THAT(run("compare 'truth.#.exr' game --json").out,
              AllOf(HasSubstr("\"rel_error\": null"), HasSubstr("truth.8.exr: is black")));
  std::filesystem::remove(folder / "game/shot_020.EXR");
  EXPECT_THAT(run("compare 'truth.#.exr' game").err, HasSubstr("game has no image for truth.20.exr"));
}

TEST_F(Cli, CompareDoesNotReplaceAnInputWithItsMaps) {
  folder.write_texture("analysis.exr", {1, 1}, {Rgb(1)});
  EXPECT_THAT(run("compare analysis.exr analysis.exr -o .").err, HasSubstr("is one of the inputs"));
}

TEST_F(Cli, TheOpenExrSampleImagesAreReadOrRefusedForAReason) {
  if (data_folder().empty()) GTEST_SKIP() << "LIGHTPROOF_DATA is not set";
  std::filesystem::create_directory_symlink(data_folder() / "images/openexr", folder / "x");
  EXPECT_NEAR(compare("x/Rec709.exr x/Rec709_YC.exr")["energy_bias"]["value"].number(), 0, 0.002);
  EXPECT_EQ(compare("x/multipart.0001.exr x/multipart.0001.exr --test-layer rgba_left")["metrics"]["mse"].number(), 0);
  EXPECT_GT(compare("x/multipart.0001.exr x/multipart.0001.exr --test-layer rgba_right")["metrics"]["mse"].number(), 0);
  for (const auto& [arguments, message] : {std::pair{"x/t01.exr x/t02.exr", "at different places"},
                                           {"x/t07.exr x/t07.exr", "has no data"},
                                           {"x/t01.exr x/t05.exr", "its size is 340x260"},
                                           {"x/t09.exr x/t09.exr", "wholly outside"},
                                           {"x/BrightRings.exr x/BrightRingsNanInf.exr", "non-finite"},
                                           {"x/WideFloatRange.exr x/WideFloatRange.exr", "negative"}}) {
    EXPECT_THAT(run(std::string("compare ") + arguments).err, HasSubstr(message));
  }
}

TEST_F(Cli, SweepWritesSettingsThatReproduceItsBestPoint) {
  const std::string common = " --frames 3 --runs 3 --target-error 0.01 ";
  const Result result =
      run("sweep a.json -o out" + common +
          "--vary NumSamplesPerPixel=1,4 --vary DownsampleMode=0,2 --budget 'rays<0.9' --set Spatial=0");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("r.MegaLights.DownsampleMode="), HasSubstr("r.MegaLights.Spatial=0")));
  const JsonValue sweep = JsonValue::parse("sweep", read_file(folder / "out/sweep.json"));
  const JsonValue best = sweep["points"].items().at(static_cast<size_t>(sweep["best"].number()));
  EXPECT_LT(best["rays"].number(), 0.9);
  EXPECT_EQ(std::ranges::count(read_file(folder / "out/sweep.csv"), '\n'), 5);

  ASSERT_EQ(run("study a.json -o again --advice 0 --cvars out/best.ini" + common).status, 0);
  const JsonValue study = JsonValue::parse("study", read_file(folder / "again/report.json"));
  EXPECT_NEAR(study["rel_noise"].number(), best["rel_noise"].number(), 1e-6);
  EXPECT_DOUBLE_EQ(study["rays"].number(), best["rays"].number());
  EXPECT_THAT(run("sweep a.json -o out --vary NumSamplesPerPixel=3").err, HasSubstr("one of 1, 2, 4, 16"));
  EXPECT_THAT(run("sweep a.json -o out --budget 'ray<1'").err, HasSubstr("Did you mean \"rays\""));
}

}  // namespace
}  // namespace lightproof::internal
