#include "io/images/read_image.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/parallel.h"
#include "io/images/image_color.h"
#include "io/images/image_file.h"
#include "io/images/image_reader.h"

namespace lightproof::internal {
namespace {

// A FileLayer groups the channels of one part whose names differ only in the last word.
struct FileLayer {
  int part = 0;
  std::string part_name, prefix;
  std::map<std::string, int> channels;  // The key is the name's last word, in upper case.

  std::string name() const {
    if (prefix.empty() || part_name.empty()) return prefix + part_name;
    return prefix.starts_with(part_name) ? prefix : part_name + '.' + prefix;
  }
  bool answers_to(const std::string& given) const {
    return given == prefix || OIIO::Strutil::iends_with('.' + name(), '.' + given);
  }
  // Returns the channels to read as R, G and B. A single channel is grey, and a layer such as motion gives none.
  std::vector<int> rgb() const {
    for (const auto& [r, g, b] : {std::array{"R", "G", "B"}, {"RED", "GREEN", "BLUE"}}) {
      if (channels.contains(r) && channels.contains(g) && channels.contains(b))
        return {channels.at(r), channels.at(g), channels.at(b)};
    }
    std::map<std::string, int> opaque = channels;
    opaque.erase("A");
    return opaque.size() == 1 ? std::vector(3, opaque.begin()->second) : std::vector<int>();
  }
  bool has_color() const { return !rgb().empty() && rgb()[0] != rgb()[1]; }
};

std::vector<FileLayer> list_layers(const ImageReader& reader, bool all_parts) {
  std::vector<FileLayer> layers;
  for (int part = 0; part == 0 || (all_parts && reader.seek_part(part)); ++part) {
    const OIIO::ImageSpec& spec = reader.spec();
    for (int channel = 0; channel < spec.nchannels; ++channel) {
      const std::string& name = spec.channelnames[channel];
      const size_t dot = name.rfind('.');
      const std::string prefix = dot == std::string::npos ? "" : name.substr(0, dot);
      auto layer =
          std::ranges::find_if(layers, [&](const FileLayer& l) { return l.part == part && l.prefix == prefix; });
      if (layer == layers.end()) layer = layers.insert(layer, {part, spec.get_string_attribute("name"), prefix});
      layer->channels[OIIO::Strutil::upper(name.substr(dot + 1))] = channel;
    }
  }
  return layers;
}

FileLayer choose_layer(const Path& path, std::vector<FileLayer> layers, const std::string& wanted) {
  std::erase_if(layers, [](const FileLayer& layer) { return layer.rgb().empty(); });
  const auto those = [&](const auto& test) {
    std::vector<FileLayer> found;
    std::ranges::copy_if(layers, std::back_inserter(found), test);
    return found;
  };
  std::vector<FileLayer> found;
  if (!wanted.empty()) {
    found = those([&](const FileLayer& l) { return l.name() == wanted; });
    if (found.empty()) found = those([&](const FileLayer& l) { return l.answers_to(wanted); });
  } else {
    // The default is the unnamed image, then the final image as Blender, Unreal and others name it, then the only layer
    // in colour.
    found = those([](const FileLayer& l) { return l.name().empty() && (l.has_color() || l.channels.contains("Y")); });
    for (const char* usual : {"Combined", "FinalImage", "beauty", "rgba", "rgb", "rgba_left"}) {
      if (found.empty()) found = those([&](const FileLayer& l) { return l.answers_to(usual); });
    }
    if (found.empty()) found = those(std::mem_fn(&FileLayer::has_color));
    if (found.empty()) found = layers;
  }
  if (found.size() == 1) return found.front();
  if (layers.empty()) throw InputError(path.string() + ": has no layer with R, G and B, or with a single channel");
  std::vector<std::string> names;
  for (const FileLayer& layer : found.empty() ? layers : found)
    names.push_back(layer.name().empty() ? "(the main image)" : layer.name());
  throw InputError(
      found.empty() ? fmt::format("{}: has no layer \"{}\"; it has {}", path.string(), wanted, fmt::join(names, ", "))
                    : fmt::format("{}: choose a layer from {}", path.string(), fmt::join(names, ", ")),
      "layer");
}

void note_facts(const ImageReader& reader, const ImageColor& color, Image& image) {
  const OIIO::ImageSpec& spec = reader.spec();
  for (const OIIO::ParamValue& attribute : spec.extra_attribs) {
    const std::string name = attribute.name().string();
    if (name.starts_with(kHeaderPrefix)) image.header[name.substr(kHeaderPrefix.size())] = attribute.get_string();
  }
  if (OIIO::Strutil::stoi(image.header_entry("format_version")) > kImageFormatVersion) {
    reader.fail(fmt::format("it is of Lightproof's format version {}, and this program reads up to version {}",
                            image.header.at("format_version"), kImageFormatVersion));
  }
  if (color.is_display_referred()) image.header[file_fact::kDisplayReferred] = "1";
  if (spec.full_x != 0 || spec.full_y != 0)
    image.header[file_fact::kOrigin] = fmt::format("{},{}", spec.full_x, spec.full_y);
  const OIIO::ROI covered = roi_intersection(spec.roi(), spec.roi_full());
  if (covered.width() <= 0 || covered.height() <= 0)
    reader.fail("its data window lies wholly outside its display window");
  if (covered.npixels() < image.pixel_count())
    image.header[file_fact::kUncovered] =
        fmt::to_string(1 - static_cast<double>(covered.npixels()) / static_cast<double>(image.pixel_count()));
  if (!color.conversion().empty()) image.header[file_fact::kConversion] = color.conversion();
  if (!color.unknown_space().empty()) image.header[file_fact::kUnknownSpace] = color.unknown_space();
}

// `sources` gives the file's channel for each of the image's.
void read_pixels(const ImageReader& reader, const std::map<std::string, int>& sources, const ImageColor& color,
                 Image& image) {
  const OIIO::ImageSpec& spec = reader.spec();
  // Exif's orientations 2 to 4 are mirrored, turned by half, and upside down. The later ones swap rows and columns.
  const int orientation = spec.get_int_attribute("Orientation", 1);
  if (orientation > 4) reader.fail("it is stored on its side; save it upright");
  const bool is_mirrored = orientation == 2 || orientation == 3;
  const int shift = spec.x - spec.full_x;
  reader.read_strips([&](int first_row, int row_count, const float* values) {
    parallel_for(row_count, [&](size_t row) {
      const int y = first_row + static_cast<int>(row) + spec.y - spec.full_y;
      if (y < 0 || y >= spec.full_height) return;
      for (const auto& [name, channel] : sources) {
        const std::span<float> out = image.add_channel(name).subspan(
            static_cast<size_t>(orientation >= 3 ? spec.full_height - 1 - y : y) * spec.full_width);
        for (int column = max(-shift, 0); column < min(spec.width, spec.full_width - shift); ++column) {
          const float value = values[(row * spec.width + column) * spec.nchannels + channel];
          out[is_mirrored ? spec.full_width - 1 - column - shift : column + shift] =
              color.is_srgb() ? srgb_to_linear(value) : value;
        }
      }
    });
  });
}

}  // namespace

std::map<std::string, std::string> read_header(const Path& path) {
  const ImageReader reader(path);
  reader.check_part();
  Image image({reader.spec().full_width, reader.spec().full_height});
  note_facts(reader, ImageColor(reader, path), image);
  image.header[file_fact::kSize] = fmt::format("{}x{}", image.size().x, image.size().y);
  return image.header;
}

Image read_image(const Path& path, const std::string& layer_name,
                 const std::function<bool(const std::string&)>& is_wanted) {
  const ImageReader reader(path);
  const std::vector<FileLayer> layers = list_layers(reader, extension_of(path) == ".exr");
  const FileLayer chosen = choose_layer(path, layers, layer_name);
  reader.seek_part(chosen.part);
  reader.check_part();
  const OIIO::ImageSpec& spec = reader.spec();

  const ImageColor color(reader, path);
  Image image({spec.full_width, spec.full_height});
  note_facts(reader, color, image);
  if (layer_name.empty() && layers.size() > 1 && !chosen.name().empty())
    image.header[file_fact::kGuessedLayer] = chosen.name();

  const std::vector<int> rgb = chosen.rgb();
  std::map<std::string, int> sources{{"R", rgb[0]}, {"G", rgb[1]}, {"B", rgb[2]}};
  if (chosen.prefix.empty()) {
    for (int channel = 0; channel < spec.nchannels; ++channel) {
      if (!is_wanted || is_wanted(spec.channelnames[channel])) sources.emplace(spec.channelnames[channel], channel);
    }
  } else {
    // Variances and runs' means belong to the main image, and would be wrong for any other layer.
    std::erase_if(image.header, [](const auto& entry) { return entry.first.starts_with("run_means"); });
  }
  const auto names = std::views::keys(sources);
  image.add_channels({names.begin(), names.end()});

  read_pixels(reader, sources, color, image);
  color.convert(image);
  return image;
}

}  // namespace lightproof::internal
