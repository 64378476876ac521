#include "api/image_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "api/render_header.h"
#include "core/component.h"
#include "core/error.h"
#include "core/parallel.h"
#include "io/images/read_image.h"

namespace lightproof::internal {

bool is_judged(const std::string& channel) {
  return channel == "R" || channel == "G" || channel == "B" || channel == layer::kDepth ||
         std::ranges::any_of(std::array{layer::kVariance, layer::kNoise, layer::kSingleRun, layer::kDiffuse,
                                        layer::kSpecular, layer::kEmission},
                             [&](const char* layer) { return channel.starts_with(layer); });
}

void check_finite(const Image& image, const std::string& file) {
  for (const auto& [name, values] : image.channels()) {
    // Other renderers give the background an infinite depth.
    if (!is_judged(name) || name == layer::kDepth || std::isfinite(mean_of(values))) continue;
    const auto is_bad = [](float value) { return !std::isfinite(value); };
    const auto index = std::ranges::find_if(values, is_bad) - values.begin();
    throw InputError(fmt::format("{}: channel {} has {} non-finite values (NaN or infinite), the first at pixel {},{}",
                                 file, name, std::ranges::count_if(values, is_bad), index % image.size().x,
                                 index / image.size().x));
  }
}

std::optional<double> stated_ev100(const std::map<std::string, std::string>& header) {
  return header.contains("ev100") ? std::optional(std::strtod(header.at("ev100").c_str(), nullptr)) : std::nullopt;
}

void ImageChecks::warn(const std::string& kind, const std::string& message) {
  if (!kinds_.insert(kind).second) return;
  messenger_->warn(message);
  warnings_.push_back(message);
}

void ImageChecks::note_mismatch(const std::string& kind, const std::string& message) {
  warn(kind, message);
  if (mismatch_.empty()) mismatch_ = message;
}

void ImageChecks::check_alone(const Image& image, const Path& path, const std::string& role) {
  if (image.header.contains("shard"))
    throw InputError(fmt::format("{}: is only shard {} of an image; merge the shards first", path.string(),
                                 image.header.at("shard")));
  check_finite(image, path);
  for (const Doubt& doubt : doubts_of(image)) warn(role + doubt.name, path.string() + ": " + doubt.warning);
  if (image.header.contains(file_fact::kGuessedLayer))
    warn(role + " layer",
         fmt::format("{}: of its layers, \"{}\" was taken", path.string(), image.header.at(file_fact::kGuessedLayer)));
  if (image.header.contains(file_fact::kUncovered)) {
    warn(role + " window", fmt::format("{}: {:.3g}% of its display window has no data, and is taken as black",
                                       path.string(), 100 * std::stod(image.header.at(file_fact::kUncovered))));
  }
  if (image.header.contains(file_fact::kConversion) && kinds_.insert(role + " conversion").second)
    messenger_->tell(fmt::format("{}: {}", path.string(), image.header.at(file_fact::kConversion)));
  if (image.header.contains(file_fact::kUnknownSpace)) {
    note_mismatch(
        role + " space",
        fmt::format("{} is in a colour space that cannot be converted, {}, so its values are taken as they are",
                    path.string(), image.header.at(file_fact::kUnknownSpace)));
  }
  const Planes<const float> rgb = image.beauty();
  const double negative = parallel_sum(image.pixel_count(), [&](size_t i) { return max(-luminance(rgb[i]), 0.0f); });
  if (negative > 0.01 * mean_luminance(image) * static_cast<double>(image.pixel_count()))
    warn(role + " negative", path.string() + ": much of it is negative, which light cannot be");
}

void ImageChecks::check_reference(const Image& reference, const Path& path) {
  check_alone(reference, path, "reference");
  if (!reference.has_layer(layer::kVariance))
    warn("variance", "the reference has no variance layer, so it is taken as exact: any noise in it counts as bias");
  if (mean_luminance(reference) == 0) {
    warn("black", path.string() + ": is black");
  } else if (mean_reflected_luminance(reference) == 0) {
    warn("unlit", path.string() + ": has no light but its emission");
  }
}

void ImageChecks::check_test(const Image& reference, const Image& test, const Path& path) {
  const std::string name = path.string();
  if (test.size() != reference.size()) {
    throw InputError(fmt::format("{}: its size is {}x{}, but the reference's is {}x{}", name, test.size().x,
                                 test.size().y, reference.size().x, reference.size().y));
  }
  check_alone(test, path, "test");
  const auto both_have = [&](const char* key) { return reference.header.contains(key) && test.header.contains(key); };
  const auto differ = [&](const char* key) { return reference.header_entry(key) != test.header_entry(key); };
  const auto check_key = [&](const char* key, const std::string& message) {
    if (both_have(key) && differ(key)) note_mismatch(key, name + message);
  };
  check_key("scene_hash",
            !differ("at") ? " and the reference were made from different scenes"
                          : fmt::format(" and the reference were made from different scenes, or moments: {} s and {} s",
                                        test.header_entry("at"), reference.header_entry("at")));
  if (both_have(file_fact::kDisplayReferred)) {
    check_key("ev100", fmt::format(" is exposed at EV100 {}, but the reference at {}", test.header_entry("ev100"),
                                   reference.header_entry("ev100")));
  } else if (both_have("ev100") && differ("ev100") && test.header.contains("method")) {
    warn("ev100", fmt::format("{} was simulated at EV100 {}, but what a viewer sees is judged at the reference's {}",
                              name, test.header.at("ev100"), reference.header.at("ev100")));
  }
  check_key("crop", fmt::format(" is the crop {}, but the reference is {}", test.header_entry("crop"),
                                reference.header_entry("crop")));
  check_key("windows", " and the reference are samples of different windows");
  check_key("mode",
            " and the reference are in different modes: real-time images answer to a reference of direct light, or of "
            "indirect");
  const auto recipe = [](const Image& image) {
    const std::string settings = image.header_entry("settings");
    return settings.substr(0, settings.find(' ', settings.find("bounces=")));
  };
  if (both_have("batches") && reference.header_entry("mode") == "paths" && !differ("mode") &&
      recipe(reference) != recipe(test))
    warn("recipe", fmt::format("{} has {}, but the reference has {}", name, recipe(test), recipe(reference)));
  if (both_have("batches") && !differ("seed") && !differ("mode") && test.header.at("batches") != "0")
    warn("seed",
         name + " and the reference were rendered with the same seed, so their shared noise hides part of the error");
  if (differ(file_fact::kDisplayReferred))
    note_mismatch("display",
                  "only one of " + name + " and the reference holds linear radiance; the other is a display image");
  if (differ(file_fact::kOrigin))
    warn("origin",
         name + " and the reference have display windows at different places; their top left corners are matched");
}

void ImageChecks::check_same_recipe(const std::vector<Path>& files, bool of_one_run) {
  const auto recipe_of = [&](const Path& file) {
    std::map<std::string, std::string> header = sources_->header(file);
    std::vector<std::string> words{"method=" + header["method"]};
    if (header["method"].empty()) return words;
    boost::split(words, words.front() + ' ' + header["settings"], boost::is_space());
    words.push_back("ev100=" + header["ev100"]);
    if (!of_one_run) return words;
    const auto number = [&](const char* key) { return std::strtod(header[key].c_str(), nullptr); };
    const double start_s = number("at") - (number("frames") - 1) / number("fps");
    words.insert(words.end(), {"seed=" + header["seed"], "fps=" + header["fps"],
                               fmt::format("a start at {} s", std::round(1e4 * start_s) / 1e4 + 0)});
    return words;
  };
  if (files.size() < 2) return;
  const std::vector<std::string> first = recipe_of(files.front());
  for (const Path& file : std::span(files).subspan(1)) {
    const std::vector<std::string> own = recipe_of(file);
    const auto [theirs, mine] = std::ranges::mismatch(first, own);
    if (theirs == first.end() || mine == own.end()) continue;
    note_mismatch("settings", fmt::format("{} {} other settings: it has {}, where {} has {}", file.string(),
                                          of_one_run ? "is left from a run with" : "was made with", *mine,
                                          files.front().string(), *theirs));
    return;
  }
}

}  // namespace lightproof::internal
