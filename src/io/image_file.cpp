#include "io/image_file.h"

#include <OpenImageIO/filesystem.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.h"
#include "io/image_reader.h"

namespace lightproof {
namespace {

constexpr std::string_view kHeaderPrefix = "lightproof:";

void require(bool succeeded, const OIIO::ImageOutput& out) {
  if (!succeeded) throw std::runtime_error(out.geterror());
}

}  // namespace

Image read_image(const Path& path) {
  const ImageReader reader(path);
  const OIIO::ImageSpec& spec = reader.spec();
  const std::vector<float> values = reader.read<float>();
  const bool encoded = !reader.holds_floats();
  Image image({spec.full_width, spec.full_height});
  if (encoded) image.header[kDisplayReferredKey] = "1";
  for (const OIIO::ParamValue& attribute : spec.extra_attribs) {
    const std::string name = attribute.name().string();
    if (name.starts_with(kHeaderPrefix)) image.header[name.substr(kHeaderPrefix.size())] = attribute.get_string();
  }

  const auto copy_channel = [&](int channel, const std::string& name) {
    const std::span<float> out = image.add_channel(name);
    parallel_for(static_cast<size_t>(spec.height), [&](size_t row) {
      const int y = static_cast<int>(row) + spec.y - spec.full_y;
      for (int column = 0; column < spec.width && y >= 0 && y < spec.full_height; ++column) {
        const int x = column + spec.x - spec.full_x;
        if (x < 0 || x >= spec.full_width) continue;
        const float value = values[(row * spec.width + column) * spec.nchannels + channel];
        out[static_cast<size_t>(y) * spec.full_width + x] = encoded ? srgb_to_linear(value) : value;
      }
    });
  };
  for (int channel = 0; channel < spec.nchannels; ++channel) copy_channel(channel, spec.channelnames[channel]);
  if (image.has_layer(layer::kBeauty)) return image;
  if (spec.nchannels - (spec.alpha_channel > 0 ? 1 : 0) != 1) {
    throw InputError(fmt::format("{}: has no R, G and B channels, only {}", path.string(),
                                 OIIO::Strutil::join(spec.channelnames, ", ")));
  }
  for (const char* name : {"R", "G", "B"}) copy_channel(0, name);
  return image;
}

void write_exr(const Path& path, const Image& image) {
  const Int2 size = image.size();
  OIIO::ImageSpec spec(size.x, size.y, static_cast<int>(image.channels().size()), OIIO::TypeDesc::FLOAT);
  spec.alpha_channel = -1;
  spec.channelnames.clear();
  std::vector<const float*> planes;
  for (const auto& [name, values] : image.channels()) {
    spec.channelnames.push_back(name);
    planes.push_back(values.data());
  }
  spec.attribute("compression", "zip:1");
  for (const auto& [key, value] : image.header) spec.attribute(std::string(kHeaderPrefix) + key, value);

  write_atomically(path, [&](const Path& temporary) {
    const auto out = OIIO::ImageOutput::create("exr");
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
  });
}

std::string encode_display_image(const Image& image, const std::string& extension) {
  const Planes<const float> rgb = image.beauty();
  std::vector<Rgb> pixels(image.pixel_count());
  parallel_for(pixels.size(), [&](size_t i) { pixels[i] = rgb[i]; });
  OIIO::ImageSpec spec(image.size().x, image.size().y, 3, OIIO::TypeDesc::UINT8);
  spec.attribute("png:compressionLevel", 3);
  if (extension == "jpg") spec.attribute("compression", "jpeg:94");
  spec.attribute("jpeg:subsampling", "4:4:4");

  OIIO::Filesystem::IOVecOutput bytes;
  const auto out = OIIO::ImageOutput::create(extension, &bytes);
  require(
      out->open("memory." + extension, spec) && out->write_image(OIIO::TypeDesc::FLOAT, pixels.data()) && out->close(),
      *out);
  return {bytes.buffer().begin(), bytes.buffer().end()};
}

Image tone_map(const Image& image, double ev100, const std::string& layer_name) {
  const auto exposure = static_cast<float>(std::exp2(-ev100));
  const Planes<const float> radiance = image.layer(layer_name);
  Image result(image.size());
  const Planes<float> display = result.add_layer(layer::kBeauty);
  parallel_for(image.pixel_count(), [&](size_t i) {
    for (int c = 0; c < 3; ++c) {
      display.channels[c][i] =
          linear_to_srgb(saturate(aces_curve(clamp(radiance.channels[c][i] * exposure, 0.0f, 100.0f))));
    }
  });
  return result;
}

}  // namespace lightproof
