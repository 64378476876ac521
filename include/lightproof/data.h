// Images and reports, as values that are cheap to copy.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lightproof/errors.h"

namespace lightproof {

namespace internal {
class Image;
}

using Path = std::filesystem::path;

struct Size {
  int width = 0, height = 0;
};

// Pixels are counted from the top left corner.
struct Pixel {
  int x = 0, y = 0;
};

struct Rectangle {
  Pixel corner;
  Size size;
};

// An image holds named channels of floats and a header, as an EXR does. docs/formats.md lists both.
class Image {
 public:
  Image();
  // `rgb` holds linear Rec. 709 radiance, as three floats for each pixel, with the top row first.
  Image(Size size, std::span<const float> rgb);
  explicit Image(internal::Image image);

  // Reads an EXR, HDR, PNG or JPEG from any renderer. `layer` chooses among an EXR's layers and parts.
  static Image read(const Path& file, const std::string& layer = "");
  // Writes an .exr with every channel, or a tone-mapped .png.
  void write(const Path& file) const;

  Size size() const;
  std::vector<std::string> channel_names() const;
  // The values are in rows, and last as long as any copy of the image does.
  std::span<const float> channel(const std::string& name) const;
  // Returns a layer, such as "albedo", with three floats for each pixel.
  std::vector<float> rgb(const std::string& layer = "") const;
  const std::map<std::string, std::string>& header() const;

  const internal::Image& data() const { return *data_; }

 private:
  std::shared_ptr<const internal::Image> data_;
};

// A value is a JSON document or a part of one. Asking for a missing part, or for the wrong type, throws InputError.
class Value {
 public:
  Value();
  static Value parse(const std::string& json);

  Value operator[](const std::string& key) const;
  Value operator[](size_t index) const;
  bool contains(const std::string& key) const;
  std::vector<std::string> keys() const;
  size_t size() const;

  bool is_null() const;
  double number() const;
  bool boolean() const;
  std::string text() const;
  std::string json() const;

 private:
  struct Node;
  explicit Value(Node node);

  std::shared_ptr<const Node> node_;
};

}  // namespace lightproof
