#include "io/images/image_file.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <cstring>

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

void require(bool succeeded, const OIIO::ImageOutput& out) {
  if (!succeeded) throw std::runtime_error(out.geterror());
}

}  // namespace

void write_exr(const Path& path, const Image& image, const Image& more) {
  const Int2 size = image.size();
  OIIO::ImageSpec spec(size.x, size.y, static_cast<int>(image.channels().size() + more.channels().size()),
                       OIIO::TypeDesc::FLOAT);
  spec.alpha_channel = -1;
  spec.channelnames.clear();
  std::vector<const float*> planes;
  for (const Image* part : {&image, &more}) {
    for (const auto& [name, values] : part->channels()) {
      spec.channelnames.push_back(name);
      planes.push_back(values.data());
    }
  }
  spec.attribute("compression", "zip:1");
  for (const auto& [key, value] : image.header) spec.attribute(std::string(kHeaderPrefix) + key, value);

  write_atomically(path, [&](const Path& temporary) {
    // OpenEXR hides a failure of its last writes, so this code owns the stream and checks it.
    std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(temporary.c_str(), "wb"), std::fclose);
    if (file == nullptr) throw std::runtime_error(std::strerror(errno));
    OIIO::Filesystem::IOFile stream(file.get(), OIIO::Filesystem::IOProxy::Write);
    const auto out = OIIO::ImageOutput::create("exr", &stream);
    require(out->open(temporary.string(), spec), *out);
    constexpr int kRowsAtOnce = 256;
    std::vector<float> rows;
    for (int y = 0; y < size.y; y += kRowsAtOnce) {
      const int end = min(y + kRowsAtOnce, size.y);
      const size_t first = static_cast<size_t>(y) * size.x;
      const size_t count = static_cast<size_t>(end - y) * size.x;
      rows.resize(count * planes.size());
      parallel_for(count, [&](size_t i) {
        for (size_t c = 0; c < planes.size(); ++c) rows[i * planes.size() + c] = planes[c][first + i];
      });
      require(out->write_scanlines(y, end, 0, OIIO::TypeDesc::FLOAT, rows.data()), *out);
    }
    require(out->close(), *out);
    if (std::ferror(file.get()) != 0 || std::fclose(file.release()) != 0)
      throw std::runtime_error(std::strerror(errno));
  });
}

std::string encode_display_image(const Image& image, const std::string& extension, int jpeg_quality) {
  const Planes<const float> rgb = image.beauty();
  std::vector<Rgb> pixels(image.pixel_count());
  parallel_for(pixels.size(), [&](size_t i) { pixels[i] = rgb[i]; });
  OIIO::ImageSpec spec(image.size().x, image.size().y, 3, OIIO::TypeDesc::UINT8);
  spec.attribute("png:compressionLevel", 3);
  if (extension == "jpg") spec.attribute("compression", "jpeg:" + std::to_string(jpeg_quality));
  spec.attribute("jpeg:subsampling", "4:4:4");
  for (const auto& [key, value] : image.header) spec.attribute(std::string(kHeaderPrefix) + key, value);

  OIIO::Filesystem::IOVecOutput bytes;
  const auto out = OIIO::ImageOutput::create(extension, &bytes);
  require(
      out->open("memory." + extension, spec) && out->write_image(OIIO::TypeDesc::FLOAT, pixels.data()) && out->close(),
      *out);
  return {bytes.buffer().begin(), bytes.buffer().end()};
}

}  // namespace lightproof::internal
