#include "io/images/image_color.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/component.h"
#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// Holds the x and y of red, green, blue and white, in that order.
using Chromaticities = std::array<float, 8>;
constexpr Chromaticities kRec709{0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
constexpr Chromaticities kXyz{1, 0, 0, 1, 0, 0, 1.0f / 3, 1.0f / 3};

bool are_alike(const Chromaticities& a, const Chromaticities& b) {
  return std::ranges::equal(a, b, [](float x, float y) { return abs(x - y) < 0.002f; });
}

Double3 xyz_of(const Chromaticities& c, size_t index) {
  return {c[2 * index], c[2 * index + 1], 1.0 - c[2 * index] - c[2 * index + 1]};
}
Double3 white_of(const Chromaticities& c) { return xyz_of(c, 3) / double{c[7]}; }

Transform xyz_from_rgb(const Chromaticities& c) {
  const Transform primaries{xyz_of(c, 0), xyz_of(c, 1), xyz_of(c, 2)};
  return primaries * Transform::scaling(primaries.inverse().vector(white_of(c)));
}

// White goes to white by Bradford's transform, as it does in OpenColorIO. Plain XYZ has no white of its own.
Transform rec709_from(const Chromaticities& c) {
  const Transform cones{{0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}};
  const Transform adaptation =
      cones.inverse() * Transform::scaling(cones.vector(white_of(kRec709)) / cones.vector(white_of(c))) * cones;
  return xyz_from_rgb(kRec709).inverse() * (are_alike(c, kXyz) ? Transform() : adaptation) * xyz_from_rgb(c);
}

// Reads the header lines of a Radiance file that OpenImageIO ignores.
struct RadianceHeader {
  explicit RadianceHeader(const Path& path) {
    std::ifstream file(path, std::ios::binary);
    for (std::string line; std::getline(file, line) && !line.empty();) {
      std::istringstream values(line.substr(line.find('=') + 1));
      if (double factor = 1; line.starts_with("EXPOSURE=") && values >> factor) exposure *= factor;
      if (!line.starts_with("PRIMARIES=")) continue;
      for (float& value : primaries) values >> value;
    }
  }

  double exposure = 1;  // The pixels have been multiplied by this.
  Chromaticities primaries = kRec709;
};

}  // namespace

ImageColor::ImageColor(const ImageReader& reader, const Path& path)
    : is_display_referred_(!reader.holds_floats()), is_srgb_(is_display_referred_) {
  const OIIO::ImageSpec& spec = reader.spec();
  Chromaticities primaries = kRec709;
  spec.getattribute("chromaticities", OIIO::TypeDesc(OIIO::TypeDesc::FLOAT, 8), primaries.data());
  take_exposure(spec.get_float_attribute("whiteLuminance", 1), "whiteLuminance");
  if (reader.format() == "hdr") {
    const RadianceHeader header(path);
    primaries = header.primaries;
    take_exposure(1 / header.exposure, "EXPOSURE");
  }
  // OpenImageIO assumes that a file of floats is linear Rec. 709 unless told otherwise, so that name is only a guess.
  std::string name = spec.get_string_attribute(is_display_referred_ ? "oiio:ColorSpace" : "colorInteropID");
  if (name.empty() && reader.format() == "openexr") {
    name = spec.get_string_attribute("unreal/colorSpace/destination", spec.get_string_attribute("oiio:ColorSpace"));
    if (OIIO::Strutil::iequals(name, "linear") || name == "scene_linear" || name.starts_with("lin_rec709"))
      name.clear();
  }
  if (name.empty() && spec.get_int_attribute("acesImageContainerFlag") == 1) name = "lin_ap0_scene";
  // Many programs tag an sRGB picture with the gamma of 2.2 that comes nearest to it.
  const bool is_plain = is_srgb_ && (name.starts_with("srgb_rec709") || name.starts_with("g22_rec709") ||
                                     name == "sRGB" || name == "Gamma2.2");
  const bool is_named = !name.empty() && name != "unknown" && name != "data" && !is_plain;
  if (is_named) take_named_space(name);
  if ((!is_named || !unknown_space_.empty()) && !are_alike(primaries, kRec709)) take_primaries(primaries);
}

void ImageColor::take_named_space(const std::string& name) {
  is_display_referred_ = is_display_referred_ || name.ends_with("_display");
  if (name.starts_with("lin_rec709")) {
    is_srgb_ = false;
    return;
  }
  // The built-in configuration makes the result the same whatever $OCIO says.
  static const OIIO::ColorConfig config("ocio://studio-config-latest");
  processor_ = config.createColorProcessor(name, "lin_rec709");
  if (processor_ == nullptr) {
    config.geterror();
    unknown_space_ = name;
    return;
  }
  is_srgb_ = false;
  conversion_ += fmt::format("{}converted from {} to linear Rec. 709", conversion_.empty() ? "" : ", and ", name);
}

void ImageColor::take_primaries(const Chromaticities& chromaticities) {
  const Transform matrix = rec709_from(chromaticities);
  const std::string listed = fmt::format("{:.3f}", fmt::join(chromaticities, " "));
  if (!std::isnormal(matrix.determinant())) {
    unknown_space_ = "the primaries " + listed;
    return;
  }
  rec709_from_file_ = matrix;
  unknown_space_.clear();
  conversion_ +=
      fmt::format("{}converted from the primaries {} to Rec. 709's", conversion_.empty() ? "" : ", and ", listed);
}

void ImageColor::take_exposure(double scale, const std::string& attribute) {
  if (scale == 1 || !std::isnormal(scale) || scale < 0) return;
  scale_ = scale;
  conversion_ = fmt::format("multiplied by {:.4g}, as its {} says", scale, attribute);
}

void ImageColor::convert(Image& image) const {
  if (scale_ != 1) apply_scale(image, scale_);
  if (processor_ == nullptr && !rec709_from_file_) return;
  const auto width = static_cast<size_t>(image.size().x);
  for (const char* name : {layer::kBeauty, layer::kSingleRun, layer::kDiffuse, layer::kSpecular, layer::kEmission}) {
    if (!image.has_layer(name)) continue;
    const Planes<float> light = image.add_layer(name);
    parallel_for(image.size().y, [&](size_t y) {
      std::vector<Rgb> row(width);
      for (size_t x = 0; x < width; ++x) row[x] = light[y * width + x];
      if (processor_ != nullptr) {
        processor_->apply(&row.front().x, image.size().x, 1, 3, sizeof(float), sizeof(Rgb),
                          std::ssize(row) * OIIO::stride_t{sizeof(Rgb)});
      }
      for (size_t x = 0; x < width; ++x)
        light.set(y * width + x, rec709_from_file_ ? Rgb(rec709_from_file_->vector(Double3(row[x]))) : row[x]);
    });
  }
}

}  // namespace lightproof::internal
