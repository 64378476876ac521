#include "core/image.h"

#include <fmt/format.h>

#include <ranges>

#include "api/image_checks.h"
#include "api/limits.h"
#include "api/outputs.h"
#include "core/parallel.h"
#include "io/images/read_image.h"

namespace lightproof {

Image::Image() : Image(internal::Image()) {}

Image::Image(internal::Image image) : data_(std::make_shared<internal::Image>(std::move(image))) {}

Image::Image(Size size, std::span<const float> rgb) {
  for (const int side : {size.width, size.height}) internal::check_range("size", side, 1, internal::kMaxImageSide);
  internal::Image image({size.width, size.height});
  if (rgb.size() != 3 * image.pixel_count()) {
    throw InputError(fmt::format("an image of {}x{} takes {} values, not {}", size.width, size.height,
                                 3 * image.pixel_count(), rgb.size()));
  }
  internal::parallel_for(image.pixel_count(), [&, planes = image.add_layer(internal::layer::kBeauty)](size_t i) {
    planes.set(i, {rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]});
  });
  data_ = std::make_shared<internal::Image>(std::move(image));
}

Image Image::read(const Path& file, const std::string& layer) { return Image(internal::read_image(file, layer)); }

void Image::write(const Path& file) const {
  internal::check_image_name(file);
  internal::check_writable(file);
  if (data_->pixel_count() == 0) throw InputError("an empty image cannot be written");
  const bool is_png = internal::extension_of(file) == ".png";
  if (is_png && !data_->has_layer(internal::layer::kBeauty))
    throw InputError("only an image of light can be written as a PNG");
  const std::optional<double> stated = internal::stated_ev100(header());
  write_image(file, *data_, stated || !is_png ? stated.value_or(0) : meter_ev100(*data_));
}

Size Image::size() const { return {data_->size().x, data_->size().y}; }

std::vector<std::string> Image::channel_names() const {
  const auto names = std::views::keys(data_->channels());
  return {names.begin(), names.end()};
}

std::span<const float> Image::channel(const std::string& name) const {
  if (!data_->has_channel(name))
    throw InputError(fmt::format("the image has no channel \"{}\". {}", name, suggest(name, channel_names())));
  return data_->channel(name);
}

std::vector<float> Image::rgb(const std::string& layer) const {
  std::vector<float> values(3 * data_->pixel_count());
  for (int c = 0; c < 3; ++c) {
    internal::parallel_for(data_->pixel_count(), [&, plane = channel(internal::channel_name(layer, c))](size_t i) {
      values[3 * i + c] = plane[i];
    });
  }
  return values;
}

const std::map<std::string, std::string>& Image::header() const { return data_->header; }

}  // namespace lightproof
