// Image files, through OpenImageIO.
#pragma once

#include "core/image.h"
#include "io/files.h"

namespace lightproof {

// The header entry that read_image() sets to "1" for display-referred files, such as PNG and JPEG.
inline constexpr const char* kDisplayReferredKey = "display_referred";

// The display window of the first part, with at least R, G and B, in linear light.
Image read_image(const Path& path);

// Every channel, as 32-bit floats, without loss.
void write_exr(const Path& path, const Image& image);

// Display colours in [0, 1], already encoded, as the bytes of a file; `extension` picks the format.
std::string encode_display_image(const Image& image, const std::string& extension);

// Exposure, a filmic curve, then the sRGB encoding.
Image tone_map(const Image& image, double ev100, const std::string& layer_name = layer::kBeauty);

}  // namespace lightproof
