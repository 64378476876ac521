// ImageColor reads an image file's colour space and exposure, and converts its pixels to linear Rec. 709.
#pragma once

#include <OpenImageIO/color.h>

#include "core/geometry.h"
#include "core/image.h"
#include "io/images/image_reader.h"

namespace lightproof::internal {

class ImageColor {
 public:
  // `reader` must be at the part that is to be read.
  ImageColor(const ImageReader& reader, const Path& path);

  // Returns whether the file holds display values rather than scene light.
  bool is_display_referred() const { return is_display_referred_; }
  // Returns whether the values are plain sRGB, which the caller decodes as it reads them.
  bool is_srgb() const { return is_srgb_; }
  // Describes in words what convert() does. The text is empty if it does nothing.
  const std::string& conversion() const { return conversion_; }
  // Returns the colour space that the file names, if that space cannot be converted.
  const std::string& unknown_space() const { return unknown_space_; }

  // Converts every layer of light, and scales the variances.
  void convert(Image& image) const;

 private:
  void take_named_space(const std::string& name);
  void take_primaries(const std::array<float, 8>& chromaticities);
  void take_exposure(double scale, const std::string& attribute);

  bool is_display_referred_, is_srgb_;
  OIIO::ColorProcessorHandle processor_;
  std::optional<Transform> rec709_from_file_;
  double scale_ = 1;
  std::string conversion_, unknown_space_;
};

}  // namespace lightproof::internal
