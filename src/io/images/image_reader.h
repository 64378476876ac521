// An ImageReader opens an image in a file or in memory, and reports its faults as InputErrors.
#pragma once

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include "core/error.h"
#include "io/files.h"
#include "scene/scene.h"

namespace lightproof::internal {

class ImageReader {
 public:
  // With `embedded` bytes, which must outlive the reader, `name` labels errors.
  explicit ImageReader(const Path& name, std::string_view embedded = {})
      : name_(name.string()), memory_(embedded.data(), embedded.size()) {
    if (embedded.empty() && !std::filesystem::is_regular_file(name)) fail("there is no such file");
    // OpenImageIO has two EXR readers, and only this one takes luminance with subsampled chroma.
    [[maybe_unused]] static const bool chosen = OIIO::attribute("openexr:core", 0);
    OIIO::ImageSpec options;
    options.attribute("oiio:UnassociatedAlpha", 1);
    input_ = OIIO::ImageInput::create(format_of(name, !embedded.empty()));
    if (input_ == nullptr) fail(kUnknownFormat);
    OIIO::ImageSpec opened;
    if (!(embedded.empty() || input_->set_ioproxy(&memory_)) || !input_->open(name_, opened, options))
      fail(input_->geterror());
    check_part();
  }

  // Moves to one of an EXR's parts. Returns false if there is no such part.
  bool seek_part(int part) const { return input_->seek_subimage(part, 0); }

  void check_part() const {
    if (std::max({spec().width, spec().height, spec().full_width, spec().full_height}) > kMaxImageSide) {
      fail("it is larger than the limit of " + std::to_string(kMaxImageSide) + " pixels a side");
    }
    if (spec().deep || spec().depth > 1) fail("deep and volume images are not supported");
  }

  const OIIO::ImageSpec& spec() const { return input_->spec(); }
  std::string_view format() const { return input_->format_name(); }
  bool holds_floats() const { return spec().format.is_floating_point(); }

  // Returns the pixels of the data window, with channels interleaved.
  template <class T>
  std::vector<T> read() const {
    std::vector<T> values(spec().image_pixels() * spec().nchannels);
    // A truncated JPEG "succeeds", padded with grey, but leaves an error behind.
    input_->geterror();
    if (!input_->read_image(input_->current_subimage(), 0, 0, spec().nchannels, OIIO::TypeDescFromC<T>::value(),
                            values.data()) ||
        input_->has_error()) {
      fail(input_->geterror());
    }
    return values;
  }

  // Reads the data window a strip at a time, to save memory, and calls `visit(first row, row count, values)`.
  template <class Visit>
  void read_strips(Visit visit) const {
    constexpr int kRowsAtOnce = 256;
    if (spec().tile_width > 0) return visit(0, spec().height, read<float>().data());
    std::vector<float> values(static_cast<size_t>(kRowsAtOnce) * spec().width * spec().nchannels);
    input_->geterror();
    for (int first_row = 0; first_row < spec().height; first_row += kRowsAtOnce) {
      const int row_count = std::min(kRowsAtOnce, spec().height - first_row);
      const int top = spec().y + first_row;
      if (!input_->read_scanlines(input_->current_subimage(), 0, top, top + row_count, 0, 0, spec().nchannels,
                                  OIIO::TypeFloat, values.data()) ||
          input_->has_error())
        fail(input_->geterror());
      visit(first_row, row_count, values.data());
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(name_ + ": cannot be read as an image: " + cause);
  }

 private:
  static constexpr auto kUnknownFormat = "it is not PNG, JPEG, EXR or any other known format";

  // Labels are often wrong, so the signature decides, and only then the extension. Left to itself, OpenImageIO would
  // try every reader on a damaged file, and some of those crash.
  std::string format_of(const Path& name, bool is_embedded) {
    for (const char* format : {"png", "jpeg", "openexr", "webp", "dds", "bmp", "tiff"}) {
      const std::unique_ptr<OIIO::ImageInput> reader = OIIO::ImageInput::create(format);
      const bool fits = reader != nullptr && (is_embedded ? reader->valid_file(&memory_) : reader->valid_file(name_));
      memory_.seek(0);
      if (fits) return format;
    }
    OIIO::geterror();
    const std::string extension = extension_of(name);
    if (extension.size() < 2) fail(kUnknownFormat);
    return extension.substr(1);
  }

  std::string name_;
  OIIO::Filesystem::IOMemReader memory_;
  std::unique_ptr<OIIO::ImageInput> input_;
};

}  // namespace lightproof::internal
