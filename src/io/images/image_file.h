// These functions write image files through OpenImageIO.
#pragma once

#include "core/image.h"
#include "io/files.h"

namespace lightproof::internal {

// An Image's header is stored in EXR attributes whose names have this prefix.
inline constexpr std::string_view kHeaderPrefix = "lightproof:";

inline constexpr int kImageFormatVersion = 2;

// Writes every channel of `image` and of `more` as 32-bit floats, without loss.
void write_exr(const Path& path, const Image& image, const Image& more = {});

// Returns the bytes of an image file, in the format that `extension` names. The colours must already be encoded for
// display, in [0, 1].
std::string encode_display_image(const Image& image, const std::string& extension, int jpeg_quality = 94);

}  // namespace lightproof::internal
