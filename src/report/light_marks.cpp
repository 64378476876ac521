#include "report/light_marks.h"

#include <algorithm>
#include <boost/scope/defer.hpp>

#include "analysis/quantiles.h"
#include "io/images/image_file.h"
#include "report/data_uri.h"
#include "report/editor_terms.h"
#include "report/level_plan.h"
#include "report/study_report.h"

namespace lightproof::internal {
namespace {

// The page's table shows this many lights at a time, so the worst this many by each measure get a larger picture.
constexpr size_t kWorstLights = 10;
// A picture in a row of that table is this wide.
constexpr int kRowPixels = 80;

void edit_lights(const Experiment& experiment, std::function<void(std::vector<Light>&)> edit) {
  experiment.scene->edit_lights(std::move(edit));
  experiment.opaque_pass->follow_pose();
}

// Renders one light of the scene, or none, and leaves the others off. An image without lights still has its depth.
Image render_alone(const Experiment& experiment, std::optional<size_t> index) {
  constexpr int kSamples = 4;
  edit_lights(experiment, [index](std::vector<Light>& lights) {
    for (size_t i = 0; i < lights.size(); ++i) {
      if (i != index) lights[i].intensity = {};
    }
  });
  return render_direct(*experiment.scene, *experiment.opaque_pass, {.budget = {kSamples}}, experiment.unseen_progress)
      .image;
}

// One light of hundreds is too dim to see at the scene's exposure, so its picture is brightened by whole stops.
Report picture_of_light(const Image& alone, double ev100) {
  constexpr double kMostStops = 10;
  constexpr int kQuality = 85;
  Image light(alone.size());
  const Planes<float> rgb = light.add_layer(layer::kBeauty);
  const ReflectedLight reflected(alone);
  std::vector<float> lit;
  for (size_t i = 0; i < alone.pixel_count(); ++i) {
    rgb.set(i, reflected[i]);
    if (luminance(rgb[i]) > 0) lit.push_back(luminance(rgb[i]));
  }
  if (lit.empty()) return {{"picture", nullptr}};
  const double stops = clamp(std::floor(ev100 - std::log2(quantile(lit, 0.98))), 0.0, kMostStops);
  return {{"picture", jpeg_uri(to_display(light.size(), light.beauty(), ev100 - stops), kQuality)}, {"stops", stops}};
}

// A sight is what the camera sees, in a small image.
struct Sight {
  Camera camera;
  Float2 corner;  // This is the image's top left corner in the frame.
  Image image;

  // Returns where a point is, as shares of the image's width and height, and whether the camera sees it.
  Report mark(const Light& light) const {
    const Float3 view = camera.to_view(light.position);
    // A light behind the camera is shown on the side towards which one would turn.
    const Float2 at = camera.to_raster(Float3(view.x, view.y, max(view.z, 1e-3f))) - corner;
    const Float2 share{at.x / static_cast<float>(image.size().x), at.y / static_cast<float>(image.size().y)};
    const char* sight = view.z <= 0 ? "behind" : "outside";
    if (view.z > 0 && min(share.x, share.y) >= 0 && max(share.x, share.y) < 1) {
      const float depth_m =
          image.channel(layer::kDepth)[static_cast<size_t>(at.y) * image.size().x + static_cast<size_t>(at.x)];
      // A lamp's own shade, and the coarseness of the image, must not count as cover.
      sight = depth_m > 0 && view.z > 1.1f * depth_m + light.bounding_radius_m ? "covered" : "seen";
    }
    return {{"image", {share.x, share.y}}, {"sight", sight}};
  }

  Float3 point(Float2 at, float depth_m) const {
    return camera.position + camera.axes.to_world(camera.view_point(corner + at, depth_m));
  }

  // Returns the depth within which most of the image lies. A horizon would shrink the plan to nothing.
  float reach_m() const {
    std::vector<float> depths_m;
    std::ranges::copy_if(image.channel(layer::kDepth), std::back_inserter(depths_m), [](float z) { return z > 0; });
    return static_cast<float>(quantile(depths_m, 0.9));
  }

  Box<float> bounds() const {
    Box<float> box{camera.position, camera.position};
    const std::span<const float> depths_m = image.channel(layer::kDepth);
    const float most_m = reach_m();
    for (int i = 0; i < std::ssize(depths_m); ++i) {
      if (depths_m[i] > 0 && depths_m[i] <= most_m)
        box.include(point(pixel_centre({i % image.size().x, i / image.size().x}), depths_m[i]));
    }
    return box;
  }
};

Report on_plan(const PlanFrame& frame, const Float3& point) {
  const Float3 place = frame.place(point);
  return {place.x / PlanFrame::kSize.x, place.z / PlanFrame::kSize.y};
}

Report plan_report(const DeviceScene& scene, const Sight& sight, const PlanFrame& frame) {
  // The wedge is the view's middle row, from the camera to the depth of most of what it sees.
  const Float2 left{0, 0.5f * static_cast<float>(sight.image.size().y)};
  const Float2 right{static_cast<float>(sight.image.size().x), left.y};
  const float reach_m = sight.reach_m();
  Report wedge = Report::array();
  for (const auto& [at, depth_m] : {std::pair{left, 0.0f}, {left, reach_m}, {right, reach_m}, {right, 0.0f}})
    wedge.push_back(on_plan(frame, sight.point(at, depth_m)));
  const EditorTerms& terms = terms_of(scene.scene().editor);
  return {{"picture", data_uri("png", encode_display_image(draw_plan(scene.scene(), scene.pose(), frame), "png"))},
          {"aspect", static_cast<double>(PlanFrame::kSize.x) / PlanFrame::kSize.y},
          {"width", terms.length(frame.pixel_m * PlanFrame::kSize.x)},
          {"right", terms.vector(Double3(frame.right))},
          {"down", terms.vector(Double3(frame.down))},
          {"camera", on_plan(frame, sight.camera.position)},
          {"wedge", wedge}};
}

}  // namespace

Report mark_lights(const Experiment& experiment, const Study& study) {
  if (study.lights.empty()) return Report::object();
  const DeviceScene& scene = *experiment.scene;
  LP_ASSERT(scene.viewport().is_whole() || scene.viewport().is_crop());
  // The pictures shrink with a small study, so that they stay a small part of its time.
  const Int2 size = scene.viewport().image_size();
  const ViewportScope small(experiment, scene.viewport().preview(clamp(max(size.x, size.y) / 2, kRowPixels, 320)));
  const std::vector<Light> lights = scene.pose().lights;
  const boost::scope::defer_guard restore([&] { edit_lights(experiment, {}); });
  const Sight sight{scene.pose().camera, pixel_centre(scene.viewport().frame_pixel({0, 0})) - pixel_centre({0, 0}),
                    render_alone(experiment, {})};

  // Each picture poses the whole scene again, so a vast scene gets fewer.
  const size_t affordable = std::max<size_t>(1'000'000 / (scene.scene().instances.size() + lights.size()), 1);
  Report marks = Report::object();
  const auto add_pictures = [&](size_t count) {
    for (const size_t i : worst_lights(study.lights, std::min(count, affordable))) {
      Report& mark = marks[std::to_string(i)];
      if (!mark.is_null()) continue;
      mark = study.lights[i].true_share > 0 ? picture_of_light(render_alone(experiment, i), experiment.ev100)
                                            : Report{{"picture", nullptr}};
    }
  };
  add_pictures(kWorstLights);
  {
    const ViewportScope smaller(experiment, scene.viewport().preview(kRowPixels));
    add_pictures(kListedLights);
  }

  Box<float> shown = sight.bounds();
  for (const size_t i : worst_lights(study.lights, kWorstLights)) {
    if (study.lights[i].position_m) shown.include(lights[i].position);
  }
  // The camera is always below its own room's ceiling, so a cut at its height opens that room.
  const PlanFrame frame = PlanFrame::around(shown, sight.camera.position.y);
  for (const size_t i : worst_lights(study.lights, kListedLights)) {
    if (!study.lights[i].position_m) continue;
    Report& mark = marks[std::to_string(i)];
    mark["plan"] = on_plan(frame, lights[i].position);
    mark.update(sight.mark(lights[i]));
  }
  return {{"marks", marks}, {"plan", plan_report(scene, sight, frame)}};
}

}  // namespace lightproof::internal
