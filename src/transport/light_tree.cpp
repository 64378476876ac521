#include "transport/light_tree.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <span>

namespace lightproof::internal {
namespace {

// Widens `a`'s cone of axes until it holds `b`'s.
void include_cone(LightNode& a, const LightNode& b) {
  if (a.cos_spread == -1 || b.cos_spread == -1) {
    a.cos_spread = -1;
    return;
  }
  const float a_angle = std::acos(a.cos_spread);
  const float b_angle = std::acos(b.cos_spread);
  const Float3 pivot = cross(a.axis, b.axis);
  const float between = atan2(length(pivot), dot(a.axis, b.axis));
  if (between + b_angle <= a_angle) return;
  const float spread = 0.5f * (a_angle + between + b_angle);
  if (between + a_angle <= b_angle) {
    a.axis = b.axis;
    a.cos_spread = b.cos_spread;
  } else if (spread >= kPi - 1e-2f || between >= kPi - 1e-2f) {
    a.cos_spread = -1;
  } else {
    a.axis =
        normalize(a.axis * std::cos(spread - a_angle) + cross(normalize(pivot), a.axis) * std::sin(spread - a_angle));
    a.cos_spread = std::cos(spread + 1e-3f);
  }
}

LightNode merged(LightNode a, const LightNode& b) {
  if (a.bounds.empty() || b.bounds.empty()) return a.bounds.empty() ? b : a;
  a.bounds.include(b.bounds);
  a.reach_m = max(a.reach_m, b.reach_m);
  a.cos_emission = min(a.cos_emission, b.cos_emission);
  a.intensity += b.intensity;
  include_cone(a, b);
  return a;
}

// Returns a group's cost, which grows as the group gets brighter, larger and less directed.
float split_cost(const LightNode& node) {
  return node.bounds.empty() ? 0 : node.intensity * length_squared(node.bounds.size()) * (2 - node.cos_spread);
}

// Reorders the leaves into two groups, and returns the size of the first.
size_t split(std::span<LightNode> leaves, int depth) {
  constexpr int kBins = 12;
  constexpr int kMaxUnevenDepth = 40;
  // This many leaves are enough to choose a split. Using a subset matters because the first splits run on one core.
  constexpr size_t kEnoughLeaves = 1024;
  const size_t stride = 1 + leaves.size() / kEnoughLeaves;
  Box<float> centres;
  for (size_t i = 0; i < leaves.size(); i += stride) centres.include(leaves[i].bounds.centre());
  const int axis = largest_axis(centres.size());
  const auto place = [axis](const LightNode& leaf) { return leaf.bounds.centre()[axis]; };
  if (centres.size()[axis] == 0 || depth > kMaxUnevenDepth) {
    std::ranges::nth_element(leaves, leaves.begin() + std::ssize(leaves) / 2, {}, place);
    return leaves.size() / 2;
  }

  const auto bin_of = [&](const LightNode& leaf) {
    return static_cast<int>(
        clamp(kBins * ((place(leaf) - centres.low[axis]) / centres.size()[axis]), 0.0f, kBins - 1.0f));
  };
  std::array<LightNode, kBins> below;
  for (size_t i = 0; i < leaves.size(); i += stride)
    below[bin_of(leaves[i])] = merged(below[bin_of(leaves[i])], leaves[i]);
  std::array<LightNode, kBins> above = below;
  for (int i = 1; i < kBins; ++i) {
    below[i] = merged(below[i], below[i - 1]);
    above[kBins - 1 - i] = merged(above[kBins - 1 - i], above[kBins - i]);
  }
  const auto cost = [&](int cut) { return split_cost(below[cut - 1]) + split_cost(above[cut]); };
  int best = kBins / 2;
  for (int cut = 1; cut < kBins; ++cut) {
    if (cost(cut) < cost(best)) best = cut;
  }
  const auto rest = std::ranges::partition(leaves, [&](const LightNode& leaf) { return bin_of(leaf) < best; });
  return leaves.size() - rest.size();
}

// A subtree of n leaves has 2n - 1 nodes, so every subtree's position is known, and they can be built in parallel.
void build(std::span<LightNode> leaves, int depth, std::span<LightNode> nodes, size_t index) {
  constexpr size_t kWorthATask = 512;
  nodes[index] = leaves.front();
  if (leaves.size() > 1) {
    const size_t first_count = leaves.size() == 2 ? 1 : split(leaves, depth);
    const size_t second = index + 2 * first_count;
    const auto build_first = [&] { build(leaves.first(first_count), depth + 1, nodes, index + 1); };
    const auto build_second = [&] { build(leaves.subspan(first_count), depth + 1, nodes, second); };
    if (leaves.size() >= kWorthATask) {
      tbb::parallel_invoke(build_first, build_second);
    } else {
      build_first();
      build_second();
    }
    nodes[index] = merged(nodes[index + 1], nodes[second]);
    nodes[index].item = kNone;
  }
  nodes[index].next = static_cast<int>(index + 2 * leaves.size() - 1);
}

}  // namespace

LightNode light_leaf(const Light& light, int item) {
  LightNode leaf{.reach_m = rsqrt(light.inverse_range_squared) * (1 + 1e-6f),
                 .item = item,
                 .axis = light.direction,
                 .intensity = luminance(light.intensity)};
  leaf.bounds = {light.position - light.half_extent_m(), light.position + light.half_extent_m()};
  if (light.shape == LightShape::kRect) leaf.cos_spread = 1;
  if (light.has_cone()) {
    leaf.cos_spread = light.cos_outer();
    leaf.cos_emission = 0.9999f;
  }
  // Without the inverse square, a light matches an ordinary one at a fraction of its range.
  if (light.falloff_exponent > 0) leaf.intensity *= square(leaf.reach_m) / (2 + light.falloff_exponent);
  return leaf;
}

LightNode triangle_leaf(const std::array<Float3, 3>& corners, const Float3& area_vector, float luminance,
                        bool both_sides, int item) {
  LightNode leaf{.item = item,
                 .axis = normalize(area_vector),
                 .cos_spread = both_sides ? -1.0f : 1.0f,
                 .intensity = 0.5f * length(area_vector) * luminance};
  for (const Float3& corner : corners) leaf.bounds.include(corner);
  return leaf;
}

void build_light_tree(std::vector<LightNode> leaves, std::vector<LightNode>& nodes) {
  if (leaves.empty()) return;
  const size_t root = nodes.size();
  nodes.resize(root + 2 * leaves.size() - 1);
  build(leaves, 0, nodes, root);
}

}  // namespace lightproof::internal
