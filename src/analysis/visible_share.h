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

  double result() const { return visible_pixels_ / pixels_; }

 private:
  bool has_seen_enough() const { return pixels_ >= 2e6; }

  Device device_;
  const Image* reference_;
  std::optional<double> ev100_;
  double visible_pixels_ = 0, pixels_ = 0;
};

// Returns a method's frame as a player sees it, with the reference's emission.
Image with_emission(const Image& frame, const Image& reference);

}  // namespace lightproof::internal
