// Matching the exposure of an image from elsewhere.
#pragma once

#include "core/image.h"

namespace lightproof::internal {

// What to multiply the test by: the median ratio over blocks of pixels, which neither noise nor a local fault sways.
// Throws InputError if the two have no light in common.
double fit_scale(const Image& reference, const Image& test);

// The greatest value of a test image that piles up there, where the reference goes on varying.
struct Clipping {
  double value = 0;
  double share_of_pixels = 0;
};
std::optional<Clipping> find_clipping(const Image& reference, const Image& test);

// An even factor between two images that looks like a slip of units or exposure.
struct SuspectScale {
  double scale = 1;   // what to multiply the test by
  std::string cause;  // in words, with any others that fit as well; empty if it is none of the usual ones
};
// `ev100` is the reference's exposure, if it states one.
std::optional<SuspectScale> find_suspect_scale(const Image& reference, const Image& test, std::optional<double> ev100);

}  // namespace lightproof::internal
