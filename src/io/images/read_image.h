// This file reads images that any renderer may have written.
#pragma once

#include "core/image.h"
#include "io/files.h"

namespace lightproof::internal {

// read_image() sets these header entries.
namespace file_fact {
inline constexpr const char* kDisplayReferred = "display_referred";  // The file holds display values, as a PNG does.
inline constexpr const char* kOrigin = "display_origin";             // The display window starts here, if not at 0,0.
inline constexpr const char* kUncovered = "uncovered_share";         // This share of the display window has no data.
inline constexpr const char* kConversion = "conversion";       // This describes any colour or exposure conversion.
inline constexpr const char* kUnknownSpace = "unknown_space";  // This colour space could not be converted.
inline constexpr const char* kGuessedLayer = "guessed_layer";  // This layer was chosen from several.
inline constexpr const char* kSize = "size";                   // Only read_header() sets the size.
}  // namespace file_fact

// Returns the header of the file's first part, without reading its pixels.
std::map<std::string, std::string> read_header(const Path& path);

// Returns the display window, with at least R, G and B, in linear Rec. 709. `layer` names the EXR part or layer that
// supplies them. Without `layer` they come from the file's main image, along with that part's other channels, which
// `is_wanted` may filter.
Image read_image(const Path& path, const std::string& layer = "",
                 const std::function<bool(const std::string&)>& is_wanted = {});

}  // namespace lightproof::internal
