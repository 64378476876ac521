// The light tree is a hierarchy of emitters. It can visit all that may reach a packet, or pick one by its importance.
//
// The importance starts from Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights with Adaptive Tree
// Splitting".
#pragma once

#include <array>
#include <vector>

#include "core/random.h"
#include "core/warp.h"
#include "scene/light.h"
#include "shading/surface.h"

namespace lightproof::internal {

// Nodes are in depth-first order: the first child follows its parent, and the second follows the first's subtree.
struct alignas(64) LightNode {
  Box<float> bounds;
  float reach_m = kInfinity;  // This is the longest range in the subtree.
  int item = kNone;           // Only a leaf has an item.
  int next = 0;               // This is the first node after the subtree.
  Float3 axis{0, 0, 1};
  float cos_spread = -1;   // The emitters' axes lie within this angle of `axis`.
  float cos_emission = 0;  // The emitters shine up to this angle beyond the spread.
  float intensity = 0;     // This is the emitters' total, in candela.

  LP_HD bool is_leaf() const { return item != kNone; }

  template <class Real>
  LP_HD Mask<Real> may_reach(const Surface<Real>& surface, Mask<Real> transmits) const {
    const Real highest = dot(Vec3<Real>(bounds.centre()) - surface.position, surface.normal) +
                         dot(abs(surface.normal), bounds.size() * 0.5f);
    return distance_squared(bounds, surface.position) < square(reach_m) && (transmits || highest > 0.0f);
  }
};

// This is the packet form of LightNode.
template <class Real>
struct LightNodes {
  Vec3<Real> low, high;
  Real reach_m = 0;
  Bits<Real> item = 0U, next = 0U;
  Vec3<Real> axis;
  Real cos_spread = 0, cos_emission = 0, intensity = 0;
  Real padding = 0;
};

// Holds the part of a surface that the choice of a light depends on.
template <class Real = float>
struct Receiver {
  Vec3<Real> position;
  Vec3<Real> normal;  // The normal is zero if the surface takes light from both sides.

  static LP_HD Receiver at(const Surface<Real>& s) {
    return {s.position, select(s.transmits(), Vec3<Real>(), s.normal)};
  }
};

// Returns the angle a - b, or zero if that is negative.
template <class Real>
LP_HD SinCos<Real> angle_beyond(SinCos<Real> a, SinCos<Real> b) {
  const Mask<Real> within = a.cos >= b.cos;
  return {select(within, Real(0), a.sin * b.cos - a.cos * b.sin),
          select(within, Real(1), a.cos * b.cos + a.sin * b.sin)};
}

// Returns the node's importance, which is positive wherever anything in the node can light the receiver.
template <class Real>
LP_HD Real importance(const LightNodes<Real>& node, const Receiver<Real>& receiver) {
  const Vec3<Real> half_size = (node.high - node.low) * 0.5f;
  const Vec3<Real> offset = (node.high + node.low) * 0.5f - receiver.position;
  const Mask<Real> in_range =
      length_squared(max(abs(offset) - half_size * (1 + 1e-6f), Vec3<Real>())) < square(node.reach_m);
  const Real radius_squared = max(length_squared(half_size), 1e-20f);
  const Mask<Real> inside = length_squared(offset) <= radius_squared;
  const Real inverse_distance = rsqrt(max(length_squared(offset), radius_squared));

  const auto from_cosine = [](Real cosine) { return SinCos<Real>{safe_sqrt(1.0f - square(cosine)), cosine}; };
  const Real sin_subtended = sqrt(radius_squared) * inverse_distance;
  const SinCos<Real> subtended{sin_subtended, safe_sqrt(1.0f - square(sin_subtended))};
  const SinCos<Real> off_axis = from_cosine(-dot(node.axis, offset) * inverse_distance);
  const Real emitted = angle_beyond(angle_beyond(off_axis, from_cosine(node.cos_spread)), subtended).cos;
  const Real sent = select(inside, Real(1), select(emitted < node.cos_emission, Real(0), emitted));

  // The remaining factors are estimates. Bounds would flatten the probabilities among the nearest nodes, and turn their
  // lights into fireflies.
  constexpr float kCoreShare = 0.02f;
  const Real inverse_soft_distance = rsqrt(length_squared(offset) + kCoreShare * radius_squared);
  const Real height = mean_above_zero(dot(receiver.normal, offset), dot(abs(receiver.normal), half_size));
  const Real received =
      select(length_squared(receiver.normal) > 0.0f, min(height * inverse_soft_distance, 1.0f), Real(1));
  return select(in_range, node.intensity * sent * received * square(inverse_soft_distance), Real(0));
}

struct LightTreeView {
  // Directional lights have no place in a hierarchy. They are leaves that come before the root.
  const LightNode* nodes = nullptr;
  int root = 0;
  int node_count = 0;

  template <class Real>
  struct Pick {
    Bits<Real> item = 0U;
    Real probability = 0;  // This is 0 if nothing can light the receiver.
  };

  LP_HD bool has_hierarchy() const { return root < node_count; }

  // Calls `visit(item)` for each leaf that may light some lane of the surface.
  template <class Real, class Visit>
  LP_HD void for_each_reaching(const Surface<Real>& surface, Mask<Real> transmits, Visit visit) const {
    const Mask<Real> present = surface.channels != 0U;
    for (int i = 0; i < node_count;) {
      const LightNode& node = nodes[i];
      if (node.is_leaf()) visit(node.item);
      i = node.is_leaf() || any_nearby(present && node.may_reach(surface, transmits)) ? i + 1 : node.next;
    }
  }

  // Picks a leaf by importance. `u` makes the first choices, which gain most from stratification, and fresh numbers
  // take over as its bits run out.
  template <class Real>
  LP_HD Pick<Real> pick(const Receiver<Real>& receiver, Mask<Real> active, Real u, Bits<Real> seed) const {
    Pick<Real> result{static_cast<uint32_t>(nodes[root].item), select(active, Real(1), Real(0))};
    Real bits_spent = 1.0f;  // This is the product of the probabilities since `u` was drawn.
    auto node = Bits<Real>(static_cast<uint32_t>(root));
    Children<Real> children;
    while (true) {
      const Mask<Real> descending = result.probability > 0.0f && result.item == ~0U;
      if (!any(descending)) return result;
      const Vec2<Real> odds = children.weigh(nodes, node, receiver, descending);
      const Mask<Real> spent = bits_spent < 0x1p-6f;
      if (any(spent)) u = select(spent, to_unit(hash(seed, node)), u);
      const Mask<Real> first = decide(u, odds.x);
      const Real chance = select(descending, select(first, odds.x, odds.y), Real(1));
      bits_spent = select(spent, chance, bits_spent * chance);
      result = {select(descending, select(first, children.first.item, children.second.item), result.item),
                result.probability * chance};
      node = select(first, node + 1U, children.first.next);
    }
  }

  // Returns the probability that pick() chooses the leaf at `leaf_node`.
  LP_HD float probability(const Receiver<>& receiver, int leaf_node) const {
    float product = 1;
    for (int node = root; node != leaf_node && product > 0;) {
      const int second = nodes[node + 1].next;
      const Float2 odds = Children<float>().weigh(nodes, node, receiver, true);
      product *= leaf_node < second ? odds.x : odds.y;
      node = leaf_node < second ? node + 1 : second;
    }
    return product;
  }

 private:
  template <class Real>
  struct Children {
    LightNodes<Real> first, second;

    // Fetches the children of `parent`, and returns the probability of each.
    LP_HD Vec2<Real> weigh(const LightNode* nodes, Bits<Real> parent, const Receiver<Real>& receiver,
                           Mask<Real> active) {
      fetch<LightNodes<Real>, Real>(first, nodes, parent + 1U, active);
      fetch<LightNodes<Real>, Real>(second, nodes, first.next, active);
      const Real a = importance(first, receiver);
      const Real b = importance(second, receiver);
      // A probability too small for a float's random bits would be drawn at the wrong rate.
      const Real share = clamp(a / max(a + b, 1e-37f), 0x1p-10f, 1 - 0x1p-10f);
      return {select(a > 0.0f, select(b > 0.0f, share, Real(1)), Real(0)),
              select(b > 0.0f, select(a > 0.0f, 1.0f - share, Real(1)), Real(0))};
    }
  };
};

// These functions make the leaf for one light or one emissive triangle.
LightNode light_leaf(const Light& light, int item);
LightNode triangle_leaf(const std::array<Float3, 3>& corners, const Float3& area_vector, float luminance,
                        bool both_sides, int item);

// Appends a hierarchy over `leaves` to `nodes`.
void build_light_tree(std::vector<LightNode> leaves, std::vector<LightNode>& nodes);

}  // namespace lightproof::internal
