#include "report/data_uri.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include "io/images/image_file.h"

namespace lightproof::internal {

std::string data_uri(std::string_view format, std::string_view bytes) {
  return fmt::format("data:image/{};base64,{}", format, OIIO::Strutil::base64_encode({bytes.data(), bytes.size()}));
}

std::string jpeg_uri(const Image& display, int quality) {
  return data_uri("jpeg", encode_display_image(display, "jpg", quality));
}

}  // namespace lightproof::internal
