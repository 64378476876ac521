// This file matches the exposure of an image from elsewhere to the reference's.
#pragma once

#include "core/image.h"

namespace lightproof::internal {

// Returns the factor to multiply the test by. It is the median ratio over blocks of pixels, which neither noise nor a
// local fault sways. Throws InputError if the two images have no light in common.
double fit_scale(const Image& reference, const Image& test);

// A test image is clipped if its pixels pile up at its greatest value, where the reference goes on varying.
struct Clipping {
  double value = 0;
  double share_of_pixels = 0;
};
std::optional<Clipping> find_clipping(const Image& reference, const Image& test);

// A suspect scale is a uniform factor between two images that looks like a slip of units or exposure.
struct SuspectScale {
  double scale = 1;  // Multiply the test by this to undo the slip.
  // This names the slip in words, with any others that fit as well. It is empty if no usual slip fits.
  std::string cause;
};
// `ev100` is the reference's exposure, if it states one.
std::optional<SuspectScale> find_suspect_scale(const Image& reference, const Image& test, std::optional<double> ev100);

}  // namespace lightproof::internal
