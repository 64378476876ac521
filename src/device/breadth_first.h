// This file traverses a BVH breadth first. That order reaches large triangles soonest, and lets a core test several
// boxes without waiting to learn where to go next.
#pragma once

#include "device/bvh.h"

namespace lightproof::internal {

template <int kCapacity>
class LinkQueue {
 public:
  // The caller owns the ring, so that a GPU can keep the queue's head and tail in registers.
  using Ring = std::array<int, kCapacity>;

  LP_HD explicit LinkQueue(Ring& ring) : links_(ring) {}

  LP_HD int size() const { return tail_ - head_; }
  LP_HD int room() const { return kCapacity - size(); }
  LP_HD int pop() { return links_[head_++ & (kCapacity - 1)]; }
  // The push has no branch, because a core could not predict one.
  LP_HD void push_if(int link, bool is_wanted) {
    links_[tail_ & (kCapacity - 1)] = link;
    tail_ += is_wanted ? 1 : 0;
  }

 private:
  int head_ = 0, tail_ = 0;
  Ring& links_;
};

// Calls `visit(item)` for the items in boxes that pass `meets(box)`, while `goes_on()` is true. It tests up to
// `kAtOnce` nodes together. Returns false if a level was too wide for the queue.
template <int kAtOnce, class Meets, class Visit, class GoesOn>
LP_HD bool walk_breadth_first(const BvhNode* nodes, int root, Meets meets, Visit visit, GoesOn goes_on) {
  // Leaves are queued until there are a few, so that a warp's threads test their triangles together.
  constexpr int kLeavesAtOnce = 4;
  std::array<int, size_t{64} * kAtOnce> inner_ring;
  std::array<int, size_t{8} * kAtOnce> leaf_ring;
  LinkQueue<64 * kAtOnce> inner(inner_ring);
  LinkQueue<8 * kAtOnce> leaves(leaf_ring);
  const auto push = [&](int link, bool is_met) {
    if (kAtOnce == 1 && !is_met) return;
    inner.push_if(link, is_met & (link >= 0));
    leaves.push_if(link, is_met & (link < 0));
  };
  for (push(root, true); inner.size() + leaves.size() > 0 && goes_on();) {
    while (inner.size() > 0 && leaves.size() < kLeavesAtOnce) {
      if (inner.room() <= kAtOnce) return false;
      const int count = min(inner.size(), kAtOnce);
      std::array<std::array<int, 2>, kAtOnce> links;
      std::array<std::array<bool, 2>, kAtOnce> are_met;
      for (int i = 0; i < count; ++i) {
        // A GPU copies the node, which takes only four loads.
        const std::conditional_t<kAtOnce == 1, BvhNode, const BvhNode&> node = nodes[inner.pop()];
        links[i] = node.links;
        are_met[i] = {meets(node.boxes[0]), meets(node.boxes[1])};
      }
      for (int i = 0; i < count; ++i) {
        push(links[i][0], are_met[i][0]);
        push(links[i][1], are_met[i][1]);
      }
    }
    while (leaves.size() > 0) for_each_item(leaves.pop(), visit);
  }
  return true;
}

}  // namespace lightproof::internal
