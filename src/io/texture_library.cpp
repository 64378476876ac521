#include "io/texture_library.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.h"
#include "io/images/image_reader.h"
#include "scene/resample.h"

namespace lightproof::internal {
namespace {

// Spreads grey over the colours, and fills in a missing alpha.
std::vector<Float4> read_floats(const ImageReader& reader, bool srgb) {
  const std::vector<float> values = reader.read<float>();
  const auto channels = static_cast<size_t>(reader.spec().nchannels);
  const size_t step = channels >= 3 ? 1 : 0;
  const bool has_alpha = channels == 2 || channels >= 4;
  std::vector<Float4> texels(reader.spec().image_pixels());
  for (size_t i = 0; i < texels.size(); ++i) {
    const float* value = &values[i * channels];
    const float alpha = has_alpha ? value[1 + 2 * step] : 1;
    if (!std::isfinite(value[0] + value[step] + value[2 * step] + alpha))
      reader.fail(fmt::format("pixel {},{} is not a finite number", i % reader.spec().width, i / reader.spec().width));
    // Slightly negative colours are a common by-product of resampling and of gamut conversion.
    const auto linear = [&](size_t c) { return srgb ? srgb_to_linear(value[c]) : max(value[c], 0.0f); };
    texels[i] = {{linear(0), linear(step), linear(2 * step)}, saturate(alpha)};
  }
  return texels;
}

bool stays_packed(const OIIO::ImageSpec& spec) {
  return spec.nchannels <= 4 && (spec.format == OIIO::TypeDesc::UINT8 || spec.format == OIIO::TypeDesc::UINT16);
}

Texture decode(const ImageSource& source, Encoding encoding, bool as_floats) {
  const ImageReader reader(source.path, source.embedded);
  const OIIO::ImageSpec& spec = reader.spec();
  const bool srgb = encoding == Encoding::kSrgb && !reader.holds_floats();
  if (as_floats || !stays_packed(spec)) return {.size = {spec.width, spec.height}, .floats = read_floats(reader, srgb)};
  Texture texture{.size = {spec.width, spec.height}, .channels = spec.nchannels, .srgb = srgb};
  if (spec.format == OIIO::TypeDesc::UINT8) texture.bytes = reader.read<uint8_t>();
  if (spec.format == OIIO::TypeDesc::UINT16) texture.words = reader.read<uint16_t>();
  return texture;
}

bool has_transparency(const Texture& texture) {
  const TextureView view = texture.view(kInPlace);
  for (int i = 0; texture.channels % 2 == 0 && i < texture.size.x * texture.size.y; ++i) {
    if (view.texel(i, 0).w != 1) return true;
  }
  return false;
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
    pending_.push_back({std::move(source), encoding, entry->second});
  }
  return entry->second;
}

void TextureLibrary::drop_unused() {
  std::vector<bool> is_used(scene_->materials.size());
  for (const Instance& instance : scene_->instances) is_used[instance.material] = true;
  std::vector<bool> is_read(scene_->textures.size());
  for (size_t i = 0; i < is_used.size(); ++i) {
    for (TextureBinding& binding : scene_->materials[i].textures) {
      if (!is_used[i]) binding.texture = kNone;
      if (binding.texture != kNone) is_read[binding.texture] = true;
    }
  }
  std::erase_if(pending_, [&](const Request& request) { return !is_read[request.texture]; });
}

void TextureLibrary::fail_for_memory() {
  scene_->textures.clear();
  double bytes = 0;
  for (const Request& request : pending_) {
    const ImageReader reader(request.source.path, request.source.embedded);
    const OIIO::ImageSpec& spec = reader.spec();
    bytes += static_cast<double>(stays_packed(spec) ? spec.image_bytes() : spec.image_pixels() * sizeof(Float4));
  }
  throw std::runtime_error(fmt::format(
      "there is not enough memory for the scene's {} textures, which take {:.1f} GB once decoded; export them smaller",
      pending_.size(), bytes / 1e9));
}

void TextureLibrary::load_requested() {
  drop_unused();
  for (const Request& request : pending_) {
    if (request.source.embedded.empty()) scene_->files.insert(request.source.path);
  }
  try {
    parallel_for(pending_.size(), [&](size_t i) {
      const Request& request = pending_[i];
      try {
        scene_->textures[request.texture] = decode(request.source, request.encoding, false);
      } catch (const InputError& error) {
        throw InputError(request.source.used_by + ": " + error.what());
      }
    });
  } catch (const std::bad_alloc&) {
    fail_for_memory();
  }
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
