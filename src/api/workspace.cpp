#include "api/workspace.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/idle_lights.h"
#include "api/limits.h"
#include "api/regions.h"
#include "io/images/image_file.h"
#include "lightproof/process.h"
#include "reference/render.h"

namespace lightproof::internal {

Viewport viewport_for(const Scene& scene, Int2 size, const std::optional<Rectangle>& crop) {
  if (!crop) return {.size = size};
  check_rectangle("crop", "the crop", *crop, scene.size);
  const Int2 first = same_place({crop->corner.x, crop->corner.y}, scene.size, size);
  const Int2 last =
      same_place({crop->corner.x + crop->size.width - 1, crop->corner.y + crop->size.height - 1}, scene.size, size);
  return {.size = size, .windows = {first}, .window_size = last - first + Int2{1, 1}};
}

Workspace::Workspace(const lightproof::Scene& scene, const Setup& setup, Messenger messenger)
    : messenger_(std::move(messenger)),
      seed_(setup.seed),
      device_(messenger_.open_device()),
      scene_(scene.data()),
      hash_(*scene_, setup.viewport.camera),
      time_s_(setup.at_s.value_or(scene_->changes_between(0, setup.default_time_s) ? setup.default_time_s : 0)),
      on_device_(device_, *scene_, time_s_, setup.viewport),
      ev100_(scene_->ev100) {
  if (const Int2 size = viewport().size; size != scene_->size)
    messenger_.tell(fmt::format("At this r.ScreenPercentage, {}x{} is rendered at {}x{}", scene_->size.x,
                                scene_->size.y, size.x, size.y));
  for (const std::string& warning : scene_->warnings) warn(warning);
  if (scene_->cameras.size() > 1)
    messenger_.tell(fmt::format("Camera: \"{}\", of {} in the scene", camera_name(), scene_->cameras.size()));
  if (!setup.at_s && time_s_ != 0)
    messenger_.tell(fmt::format("The scene is animated, and the last frame is at {} s", time_s_));
}

void Workspace::set_time(double time_s) {
  if (std::exchange(time_s_, time_s) == time_s) return;
  on_device_.set_time(time_s);
  if (opaque_pass_) opaque_pass_->follow_pose();
}

void Workspace::set_viewport(Viewport viewport) {
  LP_ASSERT(viewport.camera == this->viewport().camera);
  on_device_.set_viewport(std::move(viewport));
  if (opaque_pass_) opaque_pass_->follow_pose();
}

void Workspace::explain_what_is_left_out(bool is_direct) {
  if (!is_direct) {
    if (scene_->fog.extinction_per_m > 0)
      warn("paths and indirect lighting leave out the fog; only direct lighting has it");
    return;
  }
  if (!std::exchange(has_sought_idle_lights_, true)) {
    for (const std::string& warning : explain_idle_lights(on_device_, opaque_pass())) warn(warning);
  }
  if (scene_->has_sky()) warn("direct lighting leaves out the sky: it lights nothing, and is not seen");
  if (scene_->has_emissive_meshes()) warn("in direct lighting, emissive meshes are seen but light nothing");
  const auto is_see_through = [&](const Instance& i) {
    return !scene_->is_translucent(i) && is_cut(scene_->materials[i.material], Cutout::kOpaquePassWithoutMasks);
  };
  if (std::ranges::any_of(scene_->instances, is_see_through)) {
    warn("direct lighting leaves out glass and blended surfaces where they are less than half opaque");
  }
}

Accelerator& Workspace::opaque_pass() {
  return opaque_pass_ ? *opaque_pass_ : opaque_pass_.emplace(opaque_pass_accelerator(on_device_));
}

double Workspace::metered_ev100() {
  if (!metered_ev100_) metered_ev100_ = meter_ev100(on_device_, opaque_pass());
  return *metered_ev100_;
}

double Workspace::ev100() {
  if (!ev100_) {
    ev100_ = metered_ev100();
    messenger_.tell(fmt::format("Metered ev100: {:g}", *ev100_));
  }
  return *ev100_;
}

void Workspace::warn(const std::string& message) {
  if (std::ranges::count(warnings_, message) > 0) return;
  messenger_.warn(message);
  warnings_.push_back(message);
}

void Workspace::stamp(Image& image, const std::string& mode, double time_s) const {
  image.header.insert({{"format_version", std::to_string(kImageFormatVersion)},
                       {"version", version()},
                       {"scene_hash", hash_.at(time_s)},
                       {"mode", mode},
                       {"seed", std::to_string(seed_)},
                       {"at", fmt::to_string(time_s)},
                       {"device", device_.name()}});
  if (const Viewport& view = viewport(); view.is_crop()) {
    image.header["crop"] = fmt::format("{},{},{},{} of {}x{}", view.windows[0].x, view.windows[0].y, view.window_size.x,
                                       view.window_size.y, view.size.x, view.size.y);
  }
  if (const Viewport& view = viewport(); view.windows.size() > 1) {
    std::string& text = image.header["windows"] =
        fmt::format("{}x{} of {}x{} at", view.window_size.x, view.window_size.y, view.size.x, view.size.y);
    for (const Int2 corner : view.windows) text += fmt::format(" {},{}", corner.x, corner.y);
  }
  if (ev100_) image.header["ev100"] = fmt::to_string(*ev100_);
}

}  // namespace lightproof::internal
