#include "io/fbx/fbx_camera.h"

#include <fmt/format.h>

#include "io/fbx/fbx_animation.h"

namespace lightproof::internal {
namespace {

enum class FbxAperture : uint8_t { kBoth, kHorizontal, kVertical, kFocalLength };

// A gate is the film as the lens sees it. Its sizes are the tangents of half angles.
struct FbxGate {
  double width, height;
  std::optional<bool> keeps_width;  // An angle that the camera states holds whatever the image's shape.
};

double positive_fbx_number(const FbxObject& camera, const char* property, double fallback) {
  const double value = camera.number(property, fallback);
  if (value < 1e-9) camera.fail(fmt::format("its {} is {}, but must be positive", property, value));
  return value;
}

double fbx_half_tangent(const FbxObject& camera, const char* property, double fallback_degrees) {
  const double angle_degrees = positive_fbx_number(camera, property, fallback_degrees);
  if (angle_degrees >= 180)
    camera.fail(fmt::format("its {} is {}, but must be under 180 degrees", property, angle_degrees));
  return std::tan(radians(angle_degrees) / 2);
}

double fbx_film_width_in(const FbxObject& camera) {
  return positive_fbx_number(camera, "FilmWidth", 0.816) * positive_fbx_number(camera, "FilmSqueezeRatio", 1);
}

double fbx_film_aspect(const FbxObject& camera) {
  return fbx_film_width_in(camera) / positive_fbx_number(camera, "FilmHeight", 0.612);
}

double fbx_image_aspect(const FbxObject& camera) {
  const float width = camera.real("AspectWidth", 0);
  const float height = camera.real("AspectHeight", 0);
  const double mode = camera.number("AspectRatioMode", 0);
  // Modes 1 and 4 give the ratio in place of the width, and mode 3 its inverse in place of the height.
  if ((mode == 1 || mode == 4) && width > 1e-9f && width < 20)
    return mode == 1 && height > 1e-9f ? width / height : width;
  if (mode == 3 && height > 1e-9f && height < 20) return 1 / height;
  if (min(width, height) <= 1e-9f) return fbx_film_aspect(camera);
  return width / height * (mode >= 2 ? positive_fbx_number(camera, "PixelAspectRatio", 1) : 1);
}

FbxGate fbx_perspective_gate(const FbxObject& camera) {
  const bool has_only_a_lens = camera.has_own("FocalLength") && !camera.has_own("FieldOfView");
  const double mode = camera.number("ApertureMode", has_only_a_lens ? 3 : 2);
  if (mode < 0 || mode > 3) camera.fail(fmt::format("its ApertureMode is {}, but must be from 0 to 3", mode));
  const auto aperture = static_cast<FbxAperture>(static_cast<int>(mode));
  if (aperture == FbxAperture::kBoth)
    return {fbx_half_tangent(camera, "FieldOfViewX", 40), fbx_half_tangent(camera, "FieldOfViewY", 40), false};
  if (aperture == FbxAperture::kFocalLength) {
    constexpr double kMillimetresInAnInch = 25.4;
    const double width =
        fbx_film_width_in(camera) * kMillimetresInAnInch / (2 * positive_fbx_number(camera, "FocalLength", 34.89));
    return {width, width / fbx_film_aspect(camera)};
  }
  const double tangent = fbx_half_tangent(camera, "FieldOfView", 25.115);
  if (aperture == FbxAperture::kHorizontal) return {tangent, tangent / fbx_film_aspect(camera), true};
  return {tangent * fbx_film_aspect(camera), tangent, false};
}

// Returns whether the image spans the gate's width, rather than its height.
bool fits_fbx_width(const FbxObject& camera, double aspect) {
  const double fit = camera.number("GateFit", 0);
  // Mode 3 fills the image with the gate, and mode 4 shows all of the gate.
  if (fit == 3 || fit == 4) return (aspect > fbx_film_aspect(camera)) == (fit == 3);
  return fit == 2;
}

}  // namespace

SceneCamera read_fbx_camera(const FbxDocument& document, const FbxObject& attribute) {
  warn_of_fbx_animation(document, attribute,
                        {"FieldOfView", "FieldOfViewX", "FieldOfViewY", "FocalLength", "OrthoZoom", "Roll"});
  if (attribute.number("FilmOffsetX", 0) != 0 || attribute.number("FilmOffsetY", 0) != 0)
    document.warn("a camera's film offset is not rendered");
  SceneCamera camera{.aspect = fbx_image_aspect(attribute)};
  if (attribute.flag("CameraProjectionType", false)) {
    // A zoom of 1 spans 30 of the file's units, but Blender writes metres.
    const double span_m =
        positive_fbx_number(attribute, "OrthoZoom", 1) * (document.is_from_blender() ? 1 : 30 * document.unit_m());
    const bool fits_width = fits_fbx_width(attribute, camera.aspect);
    camera.orthographic_height_m = fits_width ? span_m / camera.aspect : span_m;
    return camera;
  }
  FbxGate gate = fbx_perspective_gate(attribute);
  const bool fits_width = gate.keeps_width.value_or(fits_fbx_width(attribute, camera.aspect));
  // Where the stated angle is the same one, its rounding is the one that stored renders have in their hash.
  const float stated = std::tan(attribute.real("FieldOfView", 0) * 0.0174532925f / 2);
  if (abs(stated - gate.width) < 1e-5 * gate.width) gate.width = stated;
  camera.fov_y_degrees = degrees(2 * std::atan(fits_width ? gate.width / camera.aspect : gate.height));
  return camera;
}

}  // namespace lightproof::internal
