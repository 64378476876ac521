// This file turns display images into addresses that a page can show without a network.
#pragma once

#include "core/image.h"

namespace lightproof::internal {

// `bytes` are those of a file in this format, which is "jpeg" or "png".
std::string data_uri(std::string_view format, std::string_view bytes);

// The colours must already be encoded for display.
std::string jpeg_uri(const Image& display, int quality = 94);

}  // namespace lightproof::internal
