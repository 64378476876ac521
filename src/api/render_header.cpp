#include "api/render_header.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <charconv>

#include "api/limits.h"
#include "core/error.h"
#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "reference/combine.h"

namespace lightproof::internal {
namespace {

template <class T>
std::optional<T> number_after(std::string_view key, std::string_view text) {
  const size_t place = text.find(key);
  T value{};
  if (place == std::string_view::npos ||
      std::from_chars(text.data() + place + key.size(), text.data() + text.size(), value).ec != std::errc())
    return {};
  return value;
}

}  // namespace

std::string budget_text(const Budget& budget) {
  std::vector<std::string> words;
  if (budget.samples_per_pixel) words.push_back(fmt::format("spp={}", *budget.samples_per_pixel));
  if (budget.target_error) words.push_back(fmt::format("target-error={}", *budget.target_error));
  if (budget.time_s) words.push_back(fmt::format("time={}", *budget.time_s));
  return fmt::to_string(fmt::join(words, " "));
}

Budget budget_from(const std::string& text) {
  return {number_after<int>("spp=", text), number_after<double>("target-error=", text),
          number_after<double>("time=", text)};
}

std::string shard_text(Shard shard) { return shard.count > 1 ? fmt::format("{}/{}", shard.index, shard.count) : ""; }

Shard shard_from(const std::string& text) {
  if (text.empty()) return {};
  return checked_shard({number_after<int>("", text).value_or(-1), number_after<int>("/", text).value_or(0)});
}

void record_in_header(Render& render) {
  std::map<std::string, std::string>& header = render.image.header;
  header["format_version"] = std::to_string(kImageFormatVersion);
  header["samples_per_pixel"] = fmt::to_string(render.samples_per_pixel);
  header["batches"] = std::to_string(render.batch_count);
  header["rounds"] = std::to_string(render.round_count);
  if (render.relative_error) header["relative_error"] = fmt::to_string(*render.relative_error);
  if (render.was_stopped) header["stopped_early"] = "1";
}

Render read_render(const Path& path) {
  Render render{read_image(path)};
  const Image& image = render.image;
  render.batch_count = number_after<int>("", image.header_entry("batches")).value_or(-1);
  if (render.batch_count < 0 || (render.batch_count > 0) != image.has_channel(layer::kSamples) ||
      (render.batch_count != 1) != image.has_channel(layer::kLuminanceVariance))
    throw InputError(path.string() + ": is not an EXR as Lightproof's reference wrote it");
  if (!std::isfinite(mean_luminance(image))) throw InputError(path.string() + ": has pixels that are NaN or infinite");
  render.round_count = number_after<int>("", image.header_entry("rounds")).value_or(1);
  render.was_stopped = image.header.contains("stopped_early");
  summarise(render, budget_from(image.header_entry("settings")));
  return render;
}

std::map<std::string, std::string> job_of(const Image& image) {
  std::map<std::string, std::string> job{{"size", fmt::format("{}x{}", image.size().x, image.size().y)}};
  for (const char* key : {"scene_hash", "light_groups", "mode", "seed", "shard", "crop"})
    job[key] = image.header_entry(key);
  std::vector<std::string> words;
  for (const std::string& word : boost::split(words, image.header_entry("settings"), boost::is_space())) {
    for (const std::string key : {"filter", "bounces"}) {
      if (word.starts_with(key + '=')) job[key] = word.substr(key.size() + 1);
    }
  }
  return job;
}

std::vector<Doubt> doubts_of(const Image& render) {
  std::vector<Doubt> doubts;
  if (render.header.contains("sharp_caustics")) {
    doubts.push_back(
        {"sharp_caustics",
         "mirrors or glass in this scene can focus its lights. Such caustics converge very slowly: a pixel "
         "that has not met one yet is too dark, and its variance does not show it"});
  }
  if (!render.header.contains("batches")) return doubts;
  Budget budget = budget_from(render.header_entry("settings"));
  if (!budget.has_a_limit()) budget = default_budget(render.header_entry("mode") == "direct");
  const std::optional<double> error = number_after<double>("", render.header_entry("relative_error"));
  if (render.header.contains("stopped_early")) {
    doubts.push_back(
        {"stopped_early", "the reference was stopped before it was done; resuming its render finishes it"});
  } else if (misses_target(error, budget)) {
    doubts.push_back(
        {"missed_target",
         fmt::format("the reference stopped short of its target error of {:g}%, having used up its samples or time",
                     100 * budget.target_error.value_or(0))});
  }
  return doubts;
}

std::vector<std::string> names_of_doubts(const Image& render) {
  std::vector<std::string> names;
  for (const Doubt& doubt : doubts_of(render)) names.push_back(doubt.name);
  return names;
}

RenderResult to_result(Render render) {
  return {lightproof::Image(std::move(render.image)), render.samples_per_pixel, render.relative_error,
          render.was_stopped};
}

std::string describe_accuracy(const Render& render) {
  if (render.batch_count == 0) return "exact";
  return fmt::format("{:.0f} sample{} a pixel{}", render.samples_per_pixel, render.samples_per_pixel >= 1.5 ? "s" : "",
                     render.relative_error ? fmt::format(", error {:.3g}%", 100 * *render.relative_error) : "");
}

}  // namespace lightproof::internal
