// Writing image files, through OpenImageIO.
#pragma once

#include "core/image.h"
#include "io/files.h"

namespace lightproof::internal {

// An EXR's attributes with this before their names hold an Image's header.
inline constexpr std::string_view kHeaderPrefix = "lightproof:";

inline constexpr int kImageFormatVersion = 2;

// Every channel, and any `more`, as 32-bit floats, without loss.
void write_exr(const Path& path, const Image& image, const Image& more = {});

// Display colours in [0, 1], already encoded, as the bytes of a file; `extension` picks the format.
std::string encode_display_image(const Image& image, const std::string& extension);

}  // namespace lightproof::internal
