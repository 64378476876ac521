// A Tally holds sums over the image, such as one per light. They are integers, so the order of work cannot change them.
#pragma once

#include <vector>

#include "core/assert.h"
#include "core/math.h"
#include "device/atomics.h"
#include "device/device.h"

namespace lightproof::internal {

struct TallyView {
  unsigned long long* sums = nullptr;  // This is null if nothing is being tallied.
  int width = 0;
  int stripes = 1;  // The sums have this many copies, so that cores do not contend for them.
  float steps_per_unit = 1;

  // Adds every lane of `value`. `item` is the caller's index in its launch.
  template <class Real>
  LP_HD void add(int item, int column, Real value) const {
    if (sums == nullptr) return;
    LP_ASSERT(column >= 0 && column < width);
    const float steps = clamp(lane_sum(value) * steps_per_unit, -0x1p50f, 0x1p50f);
    atomic_add(sums[static_cast<size_t>((item >> 10) % stripes) * width + column],
               static_cast<unsigned long long>(llrintf(steps)));
  }
};

class Tally {
 public:
  Tally() = default;
  // `typical` is the size of one pixel's contribution, to within a factor of a thousand.
  Tally(const Device& device, int width, double typical) : view_{.width = width} {
    view_.stripes = clamp(0x10000 / max(width, 1), 1, 64);
    view_.steps_per_unit = static_cast<float>(0x1p24 / typical);
    view_.sums = device.allocate(sums_, static_cast<size_t>(width) * view_.stripes);
  }

  const TallyView& view() const { return view_; }
  void clear() { sums_.clear(); }

  void transfer(StateStream& state) { sums_.transfer(state); }

  // Returns the sums divided by `count`, and clears them.
  std::vector<double> take(double count) {
    std::vector<unsigned long long> sums = sums_.read();
    clear();
    std::vector<double> means(view_.width);
    for (size_t i = means.size(); i < sums.size(); ++i) sums[i % means.size()] += sums[i];
    for (size_t i = 0; i < means.size(); ++i)
      means[i] = static_cast<double>(static_cast<long long>(sums[i])) / (view_.steps_per_unit * count);
    return means;
  }

 private:
  Buffer<unsigned long long> sums_;
  TallyView view_;
};

}  // namespace lightproof::internal
