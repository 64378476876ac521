// Telling emitted from reflected light in an image that does not do so itself.
#pragma once

#include "analysis/signal.h"

namespace lightproof {

// Gives `test` the emission layer of `reference`, or none if that has none. `reflected` is the reference's luminance.
void take_emission_from(const Image& reference, const Signal& reflected, Image& test);

// From then on, all of the image's light counts as reflected.
void drop_emission(Image& image);

// The mean luminance of the image's emission layer; 0 without one.
double mean_emission(const Image& image);

}  // namespace lightproof
