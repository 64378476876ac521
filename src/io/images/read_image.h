// Reading an image that any renderer may have written.
#pragma once

#include "core/image.h"
#include "io/files.h"

namespace lightproof::internal {

// Header entries that read_image() sets.
namespace file_fact {
inline constexpr const char* kDisplayReferred = "display_referred";  // as PNG and JPEG are
inline constexpr const char* kOrigin = "display_origin";             // of the display window, unless that is 0,0
inline constexpr const char* kUncovered = "uncovered_share";         // of the display window, if some has no data
inline constexpr const char* kConversion = "conversion";  // what was done for its colour space or exposure, in words
inline constexpr const char* kUnknownSpace = "unknown_space";  // a colour space that could not be converted
inline constexpr const char* kGuessedLayer = "guessed_layer";  // the name of the one that was read, of several
inline constexpr const char* kSize = "size";                   // from read_header() alone
}  // namespace file_fact

// Of the first part, without reading its pixels.
std::map<std::string, std::string> read_header(const Path& path);

// The display window, with at least R, G and B, in linear Rec. 709. `layer` names a part or a layer of an EXR to take
// for those. Without it, they come from the file's main image, and the other channels of that part come along: all, or
// those that `is_wanted` accepts.
Image read_image(const Path& path, const std::string& layer = "",
                 const std::function<bool(const std::string&)>& is_wanted = {});

}  // namespace lightproof::internal
