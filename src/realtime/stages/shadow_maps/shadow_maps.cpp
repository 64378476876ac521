#include "realtime/stages/shadow_maps/shadow_maps.h"

#include <fmt/format.h>

#include <algorithm>

#include "realtime/stages/shadow_maps/draw.h"

namespace lightproof::internal {

ShadowMaps::ShadowMaps(const DeviceScene& scene, const Accelerator& casters, DeferredView& frame)
    : scene_(&scene), casters_(&casters), frame_(&frame), mesh_bounds_(mesh_bounds(scene.scene())) {
  frame.maps.are_on = true;
  frame.maps.marked_count = scene.device().allocate(marked_count_, 1);
  resize_table(size_t{1} << 13U);
}

void ShadowMaps::resize_table(size_t slots) {
  LP_ASSERT(std::has_single_bit(slots));
  ShadowMapsView& maps = frame_->maps;
  maps.slot_mask = static_cast<uint32_t>(slots - 1);
  maps.keys = scene_->device().allocate(keys_, slots);
  maps.places = scene_->device().allocate(places_, slots);
  maps.marked = scene_->device().allocate(marked_, maps.capacity());
}

void ShadowMaps::forget_if(const std::function<bool(unsigned long long)>& is_stale) {
  std::erase_if(cached_, [&](const auto& entry) {
    if (!is_stale(entry.first)) return false;
    free_places_.push_back(entry.second.place);
    return true;
  });
}

void ShadowMaps::begin_frame(const FrameInputs& inputs) {
  ++frame_number_;
  is_counted_ = inputs.counted;
  counted_frames_ += inputs.counted ? 1 : 0;
  if (inputs.index == 0 || frame_->shared.caches_maps == 0) forget_if([](unsigned long long) { return true; });
  if (!inputs.scene_changed) return;
  if (!cached_.empty()) forget_what_moved();
  last_pose_ = scene_->pose();
  scene_radius_m_ = 0;
  for (const Box<double>& box : instance_bounds(scene_->scene(), mesh_bounds_, last_pose_)) {
    if (!box.empty())
      scene_radius_m_ = max(scene_radius_m_, static_cast<float>(1.01 * length(max(abs(box.low), abs(box.high)))));
  }
}

void ShadowMaps::forget_what_moved() {
  const std::vector<Box<float>> swept = swept_bounds(scene_->scene(), mesh_bounds_, last_pose_, scene_->pose());
  std::vector<bool> is_stale;
  for (const Light& light : scene_->pose().lights) {
    const bool is_disturbed = std::ranges::any_of(swept, [&](const Box<float>& box) {
      return distance_squared(box, light.position) * light.inverse_range_squared < 1;
    });
    is_stale.push_back(is_disturbed || !light.is_placed_as(last_pose_.lights[is_stale.size()]));
  }
  forget_if([&](unsigned long long key) { return is_stale[PageAddress::of(key).light]; });
}

std::vector<unsigned long long> ShadowMaps::mark(const std::function<void()>& look_up) {
  ShadowMapsView& maps = frame_->maps;
  maps.is_marking = true;
  int count = 0;
  for (;; resize_table(4 * keys_.size())) {
    keys_.clear();
    marked_count_.clear();
    look_up();
    count = marked_count_.read().front();
    if (count <= maps.capacity()) break;
  }
  maps.is_marking = false;
  std::vector<unsigned long long> keys(count);
  marked_.read_into(keys);
  return keys;
}

// The pool that the settings allow may be vast, so it grows as it is used. Once it is full, the pages that have gone
// unused for longest make way.
void ShadowMaps::make_room(size_t pages) {
  if (pages <= free_places_.size()) return;
  const size_t size = depths_.size() / kPageTexels;
  const size_t grown =
      std::min<size_t>(std::max(size + pages - free_places_.size(), 2 * size), frame_->shared.most_map_pages);
  if (grown > size) {
    Buffer<float> larger = scene_->device().allocate<float>(grown * kPageTexels);
    if (size > 0)
      scene_->device().backend().copy_within_device(larger.data(), depths_.data(), depths_.size() * sizeof(float));
    depths_ = std::move(larger);
    frame_->maps.depths = depths_.data();
    for (size_t place = size; place < grown; ++place) free_places_.push_back(static_cast<int>(place));
  }
  if (pages <= free_places_.size()) return;
  std::vector<std::pair<int64_t, unsigned long long>> idle;
  for (const auto& [key, page] : cached_) {
    if (page.last_frame < frame_number_) idle.emplace_back(page.last_frame, key);
  }
  std::ranges::sort(idle);
  for (const auto& [last_frame, key] : std::span(idle).first(std::min(idle.size(), pages - free_places_.size())))
    free_places_.push_back(cached_.extract(key).mapped().place);
}

void ShadowMaps::provide(StageTimer& timer, const std::function<void()>& look_up) {
  const Device& device = scene_->device();
  std::vector<PlacedPage> placed;
  std::vector<unsigned long long> missing;
  double newly_marked = 0;
  timer.time("shadow maps: mark", [&] {
    for (const unsigned long long key : mark(look_up)) {
      if (const auto page = cached_.find(key); page != cached_.end()) {
        newly_marked += std::exchange(page->second.last_frame, frame_number_) < frame_number_ ? 1 : 0;
        placed.push_back({key, page->second.place});
      } else {
        missing.push_back(key);
      }
    }
  });

  // The order of marking depends on timing, and what is dropped must not.
  std::ranges::sort(missing);
  make_room(missing.size());
  const size_t first_fresh = placed.size();
  const size_t fresh_count = std::min(missing.size(), free_places_.size());
  for (const unsigned long long key : missing) {
    placed.push_back({key, free_places_.empty() ? kNone : free_places_.back()});
    if (free_places_.empty()) continue;
    cached_[key] = {free_places_.back(), frame_number_};
    free_places_.pop_back();
  }
  timer.time("shadow maps: draw", [&] {
    const Buffer<PlacedPage> pages = device.upload(placed);
    device.launch(static_cast<int>(placed.size()), MapPages{frame_->maps, pages.data()});
    device.launch(static_cast<int>(fresh_count) * kPageTexels,
                  DrawPages{frame_->maps, casters_->tracer(), pages.data() + first_fresh, scene_radius_m_,
                            frame_->shared.end_bias_cm * kMetresPerCm});
  });
  if (!is_counted_) return;
  marked_pages_ += newly_marked + static_cast<double>(missing.size());
  drawn_pages_ += static_cast<double>(fresh_count);
  dropped_pages_ += static_cast<double>(missing.size() - fresh_count);
}

void ShadowMaps::add_costs(MethodCosts& costs) const {
  costs.shadow_pages = {.marked = marked_pages_ / counted_frames_,
                        .drawn = drawn_pages_ / counted_frames_,
                        .dropped = dropped_pages_ / counted_frames_,
                        .cached = static_cast<double>(cached_.size())};
  if (dropped_pages_ == 0) return;
  costs.warnings.push_back(
      fmt::format("the shadow maps' pool overflowed, and {:.1f}% of the {:.0f} pages in use cast no shadow; raise "
                  "lightproof.ShadowMaps.MaxPages",
                  100 * dropped_pages_ / marked_pages_, marked_pages_ / counted_frames_));
}

}  // namespace lightproof::internal
