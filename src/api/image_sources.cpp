#include "api/image_sources.h"

#include "api/image_checks.h"
#include "io/images/read_image.h"

namespace lightproof::internal {

Sequence ImageSources::add(const ImageSource& source, const std::string& name) {
  if (const auto* image = std::get_if<lightproof::Image>(&source)) {
    if (image->data().pixel_count() == 0) throw InputError(name + ": has no pixels");
    in_memory_[name] = *image;
    return {.frames = {{"", name}}, .is_one_file = true, .name = name};
  }
  Sequence sequence = find_images(std::get<Path>(source));
  for (const Sequence::Frame& frame : sequence.frames) files_.insert(frame.file);
  return sequence;
}

std::map<std::string, std::string> ImageSources::header(const Path& name) const {
  return in_memory_.contains(name) ? in_memory_.at(name).header() : read_header(name);
}

Image ImageSources::read(const Path& name, const std::string& layer) const {
  if (!in_memory_.contains(name)) return read_image(name, layer, is_judged);
  const lightproof::Image& whole = in_memory_.at(name);
  Image image = layer.empty() ? Image(whole.data().size()) : lightproof::Image(whole.size(), whole.rgb(layer)).data();
  if (!layer.empty()) return image;
  if (!whole.data().has_layer(layer::kBeauty)) throw InputError(name.string() + ": has no channels R, G and B");
  image.header = whole.header();
  for (const auto& [channel, values] : whole.data().channels()) {
    if (is_judged(channel)) image.set_channel(channel, values);
  }
  return image;
}

}  // namespace lightproof::internal
