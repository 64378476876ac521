#include "report/level_plan.h"

#include <algorithm>

#include "analysis/quantiles.h"

namespace lightproof::internal {
namespace {

constexpr Int2 kPlanSize = PlanFrame::kSize;

std::optional<size_t> plan_pixel_at(const Float3& place) {
  if (place.x >= 0 && place.x < kPlanSize.x && place.z >= 0 && place.z < kPlanSize.y)
    return static_cast<size_t>(place.z) * kPlanSize.x + static_cast<size_t>(place.x);
  return {};
}

// A sheet collects triangles whose corners come from PlanFrame::place().
class PlanSheet {
 public:
  void add(const std::array<Float3, 3>& corners) {
    if (min(corners[0].y, min(corners[1].y, corners[2].y)) > 0) return;
    const auto [top, bottom] = std::minmax({corners[0].z, corners[1].z, corners[2].z});
    for (int row = centres_before(top, kPlanSize.y), end = centres_before(bottom, kPlanSize.y); row < end; ++row) {
      if (const auto span = crossing(corners, 2, static_cast<float>(row) + 0.5f)) fill(row, span->first, span->second);
    }
    // A wall has no area from above, so it shows only where the cut passes through it.
    if (const auto section = crossing(corners, 1, 0)) trace(section->first, section->second);
  }

  Image shade() const {
    const Rgb nothing(0.11f, 0.118f, 0.14f);
    const Rgb low(0.2f, 0.22f, 0.28f);
    const Rgb high(0.42f, 0.46f, 0.54f);
    const Rgb cut(0.86f, 0.88f, 0.92f);
    std::vector<float> seen;
    for (const uint32_t i : scattered_indices(heights_m_.size())) {
      if (heights_m_[i] > -kInfinity) seen.push_back(heights_m_[i]);
    }
    const float drop_m = max(-static_cast<float>(quantile(seen, 0.1)), 1e-3f);
    Image image(kPlanSize);
    parallel_for(heights_m_.size(), [&, out = image.add_layer(layer::kBeauty)](size_t i) {
      const float height_m = heights_m_[i];
      const float beside_m =
          max(heights_m_[i % kPlanSize.x == 0 ? i : i - 1], heights_m_[i < kPlanSize.x ? i : i - kPlanSize.x]);
      // A step casts a thin shadow, which outlines furniture.
      const float shadow = beside_m - height_m > 0.04f * drop_m ? 0.55f : 1;
      const Rgb surface = height_m > -kInfinity ? mix(low, high, saturate(1 + height_m / drop_m)) * shadow : nothing;
      out.set(i, is_cut_[i] ? cut : surface);
    });
    return image;
  }

 private:
  // Returns how many of a row's or a column's pixels have their centres before a position.
  static int centres_before(float position, int count) {
    return position > 0 ? static_cast<int>(min(position + 0.5f, static_cast<float>(count))) : 0;
  }

  // Returns the ends, from left to right, of the line along which a coordinate has this value.
  static std::optional<std::pair<Float3, Float3>> crossing(const std::array<Float3, 3>& corners, int axis, float at) {
    std::array<Float3, 3> ends;
    int count = 0;
    for (int i = 0; i < 3; ++i) {
      const Float3& a = corners[i];
      const Float3& b = corners[(i + 1) % 3];
      if ((a[axis] < at) != (b[axis] < at)) ends[count++] = mix(a, b, (at - a[axis]) / (b[axis] - a[axis]));
    }
    if (count < 2) return {};
    return ends[0].x < ends[1].x ? std::pair(ends[0], ends[1]) : std::pair(ends[1], ends[0]);
  }

  void fill(int row, const Float3& left, const Float3& right) {
    const float slope_m = (right.y - left.y) / (right.x - left.x);
    for (int x = centres_before(left.x, kPlanSize.x), end = centres_before(right.x, kPlanSize.x); x < end; ++x) {
      const float height_m = left.y + slope_m * (static_cast<float>(x) + 0.5f - left.x);
      float& highest_m = heights_m_[row * kPlanSize.x + x];
      if (height_m <= 0 && height_m > highest_m) highest_m = height_m;
    }
  }

  // The line is walked along its longer axis, and only as far as the sheet goes.
  void trace(Float3 from, Float3 to) {
    const int axis = abs(to.x - from.x) > abs(to.z - from.z) ? 0 : 2;
    if (from[axis] > to[axis]) std::swap(from, to);
    const int count = axis == 0 ? kPlanSize.x : kPlanSize.y;
    for (int i = centres_before(from[axis], count), end = centres_before(to[axis], count); i < end; ++i) {
      const Float3 point = mix(from, to, (static_cast<float>(i) + 0.5f - from[axis]) / (to[axis] - from[axis]));
      if (const auto pixel = plan_pixel_at(point)) is_cut_[*pixel] = true;
    }
  }

  std::vector<float> heights_m_ = std::vector<float>(size_t{kPlanSize.x} * kPlanSize.y, -kInfinity);
  std::vector<bool> is_cut_ = std::vector<bool>(heights_m_.size());
};

// Returns the instances that would show, with the widest first.
std::vector<size_t> instances_on_plan(const Scene& scene, const Pose& pose, const PlanFrame& frame) {
  const std::vector<Box<double>> bounds = instance_bounds(scene, mesh_bounds(scene), pose);
  std::vector<size_t> shown;
  for (size_t i = 0; i < bounds.size(); ++i) {
    const Float3 one = frame.place(Float3(bounds[i].low));
    const Float3 other = frame.place(Float3(bounds[i].high));
    const Float3 low = min(one, other);
    const Float3 high = max(one, other);
    if (scene.instances[i].role != Role::kProxy && low.y <= 0 && high.x > 0 && high.z > 0 && low.x < kPlanSize.x &&
        low.z < kPlanSize.y)
      shown.push_back(i);
  }
  std::ranges::stable_sort(shown, std::greater(), [&](size_t i) { return bounds[i].size().x + bounds[i].size().z; });
  return shown;
}

}  // namespace

PlanFrame PlanFrame::around(const Box<float>& box, float cut_height_m) {
  constexpr float kMargin = 1.3f;
  constexpr float kLeastPixelM = 0.002f;
  LP_ASSERT(!box.empty());
  PlanFrame frame{{box.centre().x, cut_height_m, box.centre().z}};
  if (box.size().z > 1.5f * box.size().x) frame = {frame.centre, {0, 0, -1}, {1, 0, 0}};
  const float needed_m = max(abs(dot(box.size(), frame.right)) / kSize.x, abs(dot(box.size(), frame.down)) / kSize.y);
  frame.pixel_m = max(kMargin * needed_m, kLeastPixelM);
  return frame;
}

Image draw_plan(const Scene& scene, const Pose& pose, const PlanFrame& frame) {
  // A forest of instances can have billions of triangles. The smallest objects are then left out.
  size_t triangles_left = 4'000'000;
  PlanSheet sheet;
  std::vector<Float3> places;
  for (const size_t i : instances_on_plan(scene, pose, frame)) {
    const Mesh& mesh = scene.meshes[scene.instances[i].mesh];
    places.clear();
    if (const Instance& instance = scene.instances[i]; instance.deforms()) {
      const DeformationView shape =
          deformation_view(scene, instance, kInPlace, pose.render_from_rest.data(), pose.morph_weights.data());
      for (int vertex = 0; vertex < shape.vertex_count; ++vertex)
        places.push_back(frame.place(shape.pose(vertex).position));
    } else {
      for (const Float3& position : mesh.positions)
        places.push_back(frame.place(Float3(pose.render_from_instance[i].point(Double3(position)))));
    }
    for (const Triangle& t : mesh.triangles) sheet.add({places[t[0]], places[t[1]], places[t[2]]});
    if (mesh.triangles.size() >= triangles_left) break;
    triangles_left -= mesh.triangles.size();
  }
  Image image = sheet.shade();
  const Planes<float> out = image.add_layer(layer::kBeauty);
  for (const Light& light : pose.lights) {
    if (light.shape == LightShape::kDirectional) continue;
    for (const Float3 offset : {Float3(-0.5f, 0, -0.5f), {0.5f, 0, -0.5f}, {-0.5f, 0, 0.5f}, {0.5f, 0, 0.5f}}) {
      if (const auto pixel = plan_pixel_at(frame.place(light.position) + offset)) out.set(*pixel, {0.8f, 0.7f, 0.35f});
    }
  }
  return image;
}

}  // namespace lightproof::internal
