// This class measures the share of an image in which a viewer would see one run's error.
#pragma once

#include "core/image.h"
#include "device/device.h"

namespace lightproof::internal {

class VisibleShare {
 public:
  // `reference` must outlive this object. See displayed_flip_map() for `ev100`.
  VisibleShare(Device device, const Image& reference, std::optional<double> ev100)
      : device_(std::move(device)), reference_(&reference), ev100_(ev100) {}

  // The share wavers from run to run in a small image, so it is averaged until a few million pixels have been seen.
  void add_run(const Image& run);
  // Adds a method's frame, which lacks the emission that the reference has.
  void add_frame(const Image& frame);

  // Returns, for each pixel, the share of the runs in which its error would be seen.
  std::vector<float> map() const;
  double result() const { return mean_of(counts_) / runs_; }

 private:
  bool has_seen_enough() const { return runs_ * static_cast<double>(counts_.size()) >= 2e6; }

  Device device_;
  const Image* reference_;
  std::optional<double> ev100_;
  std::vector<float> counts_;
  double runs_ = 0;
};

// Returns a method's frame as a player sees it, with the reference's emission.
Image with_emission(const Image& frame, const Image& reference);

}  // namespace lightproof::internal
