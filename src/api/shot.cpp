#include "api/shot.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "analysis/sample_design.h"
#include "analysis/study.h"
#include "api/limits.h"
#include "realtime/active_tiles.h"

namespace lightproof::internal {
namespace {

constexpr int kMostShots = 200;

std::vector<int> choose_cameras(const Scene& scene, const std::vector<std::string>& wanted) {
  std::vector<std::string> names;
  names.reserve(scene.cameras.size());
  for (const SceneCamera& camera : scene.cameras) names.push_back(camera.name);
  std::vector<int> cameras;
  for (const std::string& name : std::ranges::count(wanted, "all") > 0 ? names : wanted) {
    check_choice("camera", "camera", name, names);
    const auto index = static_cast<int>(std::ranges::find(names, name) - names.begin());
    if (std::ranges::count(cameras, index) == 0) cameras.push_back(index);
  }
  return cameras.empty() ? std::vector{0} : cameras;
}

std::vector<std::optional<double>> choose_moments(const Scene& scene, std::optional<int> count,
                                                  std::optional<double> at_s) {
  if (!count) return {at_s};
  check_range("moments", count, 2, kMostShots);
  if (at_s) throw InputError("give either one moment or a number of them", "moments");
  if (scene.duration_s() == 0)
    throw InputError("the scene has no keyframes, so all its moments are the same", "moments");
  std::vector<std::optional<double>> moments(*count);
  for (int i = 0; i < *count; ++i) moments[i] = scene.duration_s() * i / (*count - 1);
  return moments;
}

// A name may hold anything, and a file system may ignore its case.
Path folder_for(const std::string& name, std::set<std::string>& taken) {
  std::string plain = "shot-" + name.substr(0, 48);
  std::ranges::replace_if(plain, [](unsigned char c) { return c > 127 || (std::isalnum(c) == 0 && c != '-'); }, '_');
  std::string folder = plain;
  for (int number = 2; !taken.insert(boost::to_lower_copy(folder)).second; ++number)
    folder = fmt::format("{}-{}", plain, number);
  return folder;
}

// The lights of every pixel compete for the pool, so windows alone would find room that the game does not.
void check_pool_holds(const Experiment& experiment, RealtimeMethod& method) {
  Schedule one_frame = experiment.schedule;
  one_frame.frames = one_frame.runs = 1;
  const Simulation frame =
      simulate(*experiment.scene, *experiment.opaque_pass, method, one_frame, {.averages_runs = false});
  if (frame.costs.shadow_pages.value_or(ShadowPageCounts()).dropped == 0) return;
  throw InputError(
      "the shadow maps overflow their pool, which a sample of the frame cannot show. Take the whole frame or a crop, "
      "or raise lightproof.ShadowMaps.MaxPages",
      "sample");
}

}  // namespace

Workspace& Shot::workspace() {
  if (workspace_ == nullptr) workspace_ = std::make_unique<Workspace>(*scene_, setup_, messenger_);
  time_s_ = workspace_->time_s();
  return *workspace_;
}

void Shot::make_way() {
  if (!keeps_workspace) workspace_.reset();
}

void Shot::choose_sample(double area) {
  const Viewport whole = setup_.viewport;
  const RealtimeJob first = job(plan_->method());
  std::optional<Footprint> widest = Footprint();
  int most_stride = std::numeric_limits<int>::max();
  for (const ChosenMethod& chosen : plan_->chosen) {
    const RealtimeJob own = job(chosen);
    const std::unique_ptr<RealtimeMethod> method = own.experiment().make_method({});
    const std::optional<Footprint> footprint = method->footprint();
    if (footprint && footprint->is_approximate) check_pool_holds(own.experiment(), *method);
    if (!footprint || (widest && apron_in_tiles(*footprint) > apron_in_tiles(*widest))) widest = footprint;
    if (const SettingInfo* column = chosen.settings.find("r.Forward.LightGridPixelSize"))
      most_stride = min(most_stride, max(static_cast<int>(chosen.settings[*column]) / kTileSize, 4));
  }
  const std::optional<SampleDesign> design = design_sample(whole.size, area, widest, most_stride);
  if (!design) {
    messenger_.tell(widest ? "The whole frame is taken, since windows of it would save little"
                           : "The whole frame is taken, since the method cannot run on a part of it");
    return;
  }

  const Sample& sample = sample_.emplace(draw_sample(first.experiment(), *design, workspace().typical_luminance()));
  check_is_lit(sample.highlights_truth.image, first.experiment().light);
  if (mean_reflected_luminance(sample.overview_truth.image) <= 0) {
    drop_sample();
    return;
  }
  const Viewport& coarse = sample.overview;
  workspace().set_viewport(setup_.viewport = sample.windows);
  messenger_.tell(fmt::format("Sample: {} windows of {}x{} pixels, and an overview at {}x{}",
                              sample.windows.windows.size() + sample.highlights.windows.size(), kWindowSide,
                              kWindowSide, coarse.frame_size().x, coarse.frame_size().y));
}

void Shot::find_truth(const OutputFolder* job_folder, const TruthRequest& request) {
  if (request.sampled_area) choose_sample(*request.sampled_area);
  const auto store = [&] {
    truth_ =
        std::make_unique<StoredTruth>(workspace(), job_folder, folder / request.file, plan_->method().info->answers_for,
                                      request.target_error, request.with_light_totals);
  };
  try {
    store();
  } catch (const NothingToJudge&) {
    if (!is_sampled()) throw;
    drop_sample();
    store();
  }
}

void Shot::drop_sample() {
  messenger_.tell("The whole frame is taken, since so little of it is lit that a sample misses the light");
  sample_.reset();
  workspace().set_viewport(setup_.viewport = setup_.viewport.whole());
}

std::vector<Shot> choose_shots(const lightproof::Scene& scene, const RealtimePlan& plan, const ShotOptions& options,
                               const Messenger& messenger) {
  // Each shot on the device takes a few hundred bytes for each triangle.
  constexpr size_t kMostTrianglesKept = 4'000'000;
  check_range("sample", options.sample, 1e-4, 1);
  if (options.sample && plan.setup.viewport.is_crop()) throw InputError("a crop cannot also be sampled", "sample");
  const Scene& data = *scene.data();
  const std::vector<int> cameras = choose_cameras(data, options.cameras);
  const std::vector<std::optional<double>> moments = choose_moments(data, options.moments, plan.setup.at_s);
  const size_t count = cameras.size() * moments.size();
  if (count > kMostShots)
    throw InputError(fmt::format("that is {} shots, and the limit is {}", count, kMostShots), "camera");

  std::vector<Shot> shots;
  std::set<std::string> folders;
  for (const int camera : cameras) {
    for (const std::optional<double> at_s : moments) {
      Workspace::Setup setup = plan.setup;
      setup.viewport.camera = camera;
      setup.at_s = at_s;
      Shot& shot = shots.emplace_back(scene, plan, setup, messenger);
      shot.name = data.cameras[camera].name + (options.moments ? fmt::format(" at {:.4g} s", at_s.value_or(0)) : "");
      if (count > 1) shot.folder = folder_for(shot.name, folders);
      shot.keeps_workspace = count == 1 || count * data.triangle_count() <= kMostTrianglesKept;
    }
  }
  return shots;
}

std::vector<std::string> find_truths(std::vector<Shot>& shots, const OutputFolder* folder,
                                     const TruthRequest& request) {
  std::vector<std::string> warnings;
  for (auto shot = shots.begin(); shot != shots.end();) {
    try {
      shot->find_truth(folder, request);
      shot++->make_way();
    } catch (const NothingToJudge&) {
      if (shots.size() == 1) throw;
      shot->workspace().warn(warnings.emplace_back(
          fmt::format("the shot \"{}\" is left out, since no light reaches what it sees", shot->name)));
      shot = shots.erase(shot);
    }
  }
  return warnings;
}

}  // namespace lightproof::internal
