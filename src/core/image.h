// An Image holds what an EXR file holds: named float channels, and a header of named strings.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/color.h"

namespace lightproof::internal {

// Several parts of the program know these layers by name. docs/formats.md describes them.
namespace layer {
inline constexpr const char* kBeauty = "";
inline constexpr const char* kDiffuse = "diffuse";
inline constexpr const char* kSpecular = "specular";
inline constexpr const char* kEmission = "emission";
inline constexpr const char* kAlbedo = "albedo";
inline constexpr const char* kNormal = "N";
inline constexpr const char* kDepth = "Z";
inline constexpr const char* kVariance = "variance";
inline constexpr const char* kNoise = "noise";
inline constexpr const char* kSingleRun = "single_run";
inline constexpr const char* kSamples = "samples.Y";
// A pixel's colour channels are correlated, so the variance of luminance does not follow from their variances.
inline constexpr const char* kLuminanceVariance = "variance_luminance.Y";
inline constexpr const char* kLuminanceNoise = "noise_luminance.Y";
inline constexpr const char* kDiffuseVariance = "variance_diffuse.Y";
inline constexpr const char* kSpecularVariance = "variance_specular.Y";
}  // namespace layer

// Refers to the three channels of a layer.
template <class T>
struct Planes {
  std::array<std::span<T>, 3> channels;

  Rgb operator[](size_t pixel) const { return {channels[0][pixel], channels[1][pixel], channels[2][pixel]}; }
  void set(size_t pixel, const Rgb& value) const {
    for (int c = 0; c < 3; ++c) channels[c][pixel] = value[c];
  }
};

// Returns the name of a layer's channel, such as "diffuse.G" for index 1.
std::string channel_name(const std::string& layer, int index);

// Pixels are stored in rows, with row 0 at the top.
class Image {
 public:
  Image() = default;
  explicit Image(Int2 size) : size_(size) {}

  Int2 size() const { return size_; }
  size_t pixel_count() const { return static_cast<size_t>(size_.x) * static_cast<size_t>(size_.y); }

  // These functions return a channel or a layer, and create it, filled with zeros, if it is missing.
  std::span<float> add_channel(const std::string& name);
  Planes<float> add_layer(const std::string& name);
  // Adds several channels in parallel, because fresh memory is slow to touch.
  void add_channels(const std::vector<std::string>& names);

  bool has_channel(const std::string& name) const { return channels_.contains(name); }
  bool has_layer(const std::string& name) const;
  std::span<const float> channel(const std::string& name) const { return channels_.at(name); }
  Planes<const float> layer(const std::string& name) const;
  Planes<const float> beauty() const { return layer(layer::kBeauty); }
  // Returns what a player would see: a single run if the image is an average of runs, and otherwise the image itself.
  Planes<const float> single_run() const {
    return layer(has_layer(layer::kSingleRun) ? layer::kSingleRun : layer::kBeauty);
  }
  const std::map<std::string, std::vector<float>>& channels() const { return channels_; }

  void copy_layer(const std::string& name, const Planes<const float>& source);
  void add_to_layer(const std::string& name, const Planes<const float>& more);
  void set_channel(const std::string& name, std::vector<float> values) { channels_[name] = std::move(values); }

  // Removes a channel and returns its values, which are empty if there was no such channel.
  std::vector<float> take_channel(const std::string& name);

  // Adds each channel of `other` to the channel of the same name.
  void accumulate(const Image& other);

  // Returns a header value, or an empty string if the key is missing.
  std::string header_entry(const std::string& key) const { return header.contains(key) ? header.at(key) : ""; }

  std::map<std::string, std::string> header;

 private:
  Int2 size_;
  std::map<std::string, std::vector<float>> channels_;
};

double mean_of(std::span<const float> values);
double mean_luminance(const Image& image);
// Returns the mean luminance without the image's emission layer, if it has one.
double mean_reflected_luminance(const Image& image);

// Reads an image's light without its emission, since a real-time method is judged only on reflected light.
class ReflectedLight {
 public:
  // `image` must outlive this object. If the image has no emission layer, all of its light counts.
  explicit ReflectedLight(const Image& image);

  Rgb operator[](size_t pixel) const { return emission_ ? less_emission(pixel, (*emission_)[pixel]) : all_[pixel]; }

 private:
  Rgb less_emission(size_t pixel, const Rgb& emitted) const;

  Planes<const float> all_;
  std::optional<Planes<const float>> emission_;
  std::optional<std::array<Planes<const float>, 2>> lobes_;
};

// Returns what a display shows, as sRGB values from 0 to 1. With `ev100`, the light is exposed and tone mapped.
Image to_display(Int2 size, const Planes<const float>& linear, std::optional<double> ev100);

// Returns the exposure, to a tenth of a stop, that takes the geometric mean of the lit pixels to middle grey.
double meter_ev100(const Image& image);

// Chooses the mean luminance that an image's errors and exposure are relative to. Emission is left out, or one bright
// bulb would make every other pixel count as black. It counts only if the image has no other light.
inline double reflected_or_all(double reflected, double all) { return reflected > 1e-9 * all ? reflected : all; }

// Returns the divisor of a squared relative error, r^2 + (0.1 mean r)^2, which keeps near-black pixels from dominating.
LP_HD double relative_error_scale(double luminance, double mean_luminance) {
  return max(square(luminance) + square(0.1 * mean_luminance), 1e-60);
}

}  // namespace lightproof::internal
