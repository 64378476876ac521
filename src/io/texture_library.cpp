#include "io/texture_library.h"

#include <algorithm>

#include "core/parallel.h"
#include "io/images/image_reader.h"
#include "scene/resample.h"

namespace lightproof::internal {
namespace {

// Calls `store(rgba)` for each pixel, spreading grey over the colours and filling in a missing alpha.
template <class T, class Store>
void for_each_rgba(const ImageReader& reader, T opaque, Store store) {
  const std::vector<T> values = reader.read<T>();
  const auto channels = static_cast<size_t>(reader.spec().nchannels);
  const size_t step = channels >= 3 ? 1 : 0;
  const bool has_alpha = channels == 2 || channels >= 4;
  for (size_t i = 0; i < values.size(); i += channels) {
    store(std::array{values[i], values[i + step], values[i + 2 * step], has_alpha ? values[i + 1 + 2 * step] : opaque});
  }
}

Texture decode(const ImageSource& source, Encoding encoding, bool as_floats) {
  const ImageReader reader(source.path, source.embedded);
  Texture texture{.size = {reader.spec().width, reader.spec().height}};
  const bool srgb = encoding == Encoding::kSrgb && !reader.holds_floats();
  if (!as_floats && reader.spec().format == OIIO::TypeDesc::UINT8) {
    texture.srgb = srgb;
    texture.bytes.reserve(reader.spec().image_pixels());
    for_each_rgba<uint8_t>(reader, 255, [&](auto rgba) { texture.bytes.push_back(std::bit_cast<uint32_t>(rgba)); });
    return texture;
  }
  texture.floats.reserve(reader.spec().image_pixels());
  for_each_rgba<float>(reader, 1, [&](std::array<float, 4> rgba) {
    if (!std::isfinite(rgba[0] + rgba[1] + rgba[2] + rgba[3])) {
      const auto width = static_cast<size_t>(texture.size.x);
      reader.fail("pixel " + std::to_string(texture.floats.size() % width) + "," +
                  std::to_string(texture.floats.size() / width) + " is not a finite number");
    }
    // Slightly negative colours are a common by-product of resampling and of gamut conversion.
    const auto linear = [&](int c) { return srgb ? srgb_to_linear(rgba[c]) : max(rgba[c], 0.0f); };
    texture.floats.push_back({{linear(0), linear(1), linear(2)}, saturate(rgba[3])});
  });
  return texture;
}

bool has_transparency(const Texture& texture) {
  return std::ranges::any_of(texture.bytes, [](uint32_t rgba) { return rgba >> 24U != 255; }) ||
         std::ranges::any_of(texture.floats, [](const Float4& rgba) { return rgba.w != 1; });
}

Texture halved(const Texture& source) {
  return resampled(source, {max(source.size.x / 2, 1), max(source.size.y / 2, 1)});
}

}  // namespace

int TextureLibrary::request(ImageSource source, Encoding encoding) {
  const auto [entry, is_new] =
      requested_.try_emplace({source.path, encoding}, static_cast<int>(scene_->textures.size()));
  if (is_new) {
    scene_->textures.emplace_back();
    if (source.embedded.empty()) scene_->files.insert(source.path);
    pending_.push_back({std::move(source), encoding, entry->second});
  }
  return entry->second;
}

void TextureLibrary::load_requested() {
  parallel_for(pending_.size(), [&](size_t i) {
    const Request& request = pending_[i];
    try {
      scene_->textures[request.texture] = decode(request.source, request.encoding, false);
    } catch (const InputError& error) {
      throw InputError(request.source.used_by + ": " + error.what());
    }
  });
  pending_.clear();
  for (Material& material : scene_->materials) {
    TextureBinding& opacity = material[Slot::kOpacity];
    if (opacity.texture != kNone && opacity.channel == kAlphaOrGrey) {
      opacity.channel = has_transparency(scene_->textures[opacity.texture]) ? 3 : 0;
    }
  }
}

int TextureLibrary::load_radiance(const Path& path, int* levels) {
  std::vector<Texture>& textures = scene_->textures;
  const auto [entry, is_new] = radiance_.try_emplace({path, levels != nullptr});
  auto& [first, count] = entry->second;
  if (is_new) {
    scene_->files.insert(path);
    first = append(textures, decode({.path = path}, Encoding::kSrgb, true));
    while (levels != nullptr && textures.back().floats.size() > 1) textures.push_back(halved(textures.back()));
    count = static_cast<int>(textures.size()) - first;
  }
  if (levels != nullptr) *levels = count;
  return first;
}

}  // namespace lightproof::internal
