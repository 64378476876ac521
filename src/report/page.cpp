#include "report/page.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "report/color_map.h"
#include "report/packed_planes.h"

namespace lightproof::internal {

namespace embedded {
std::string_view frame_html();
std::string_view report_html();
std::string_view sweep_html();
std::string_view calibration_html();
std::string_view calibration_js();
std::string_view page_css();
std::string_view elements_js();
std::string_view charts_js();
std::string_view pictures_js();
std::string_view viewer_js();
std::string_view ledger_js();
std::string_view advice_js();
std::string_view lights_js();
std::string_view fixes_js();
std::string_view judgement_js();
std::string_view opening_js();
std::string_view player_js();
std::string_view report_js();
std::string_view sweep_js();
std::string_view methods_html();
std::string_view methods_js();
std::string_view shots_html();
std::string_view shots_js();
}  // namespace embedded

namespace {

struct Picture {
  std::string name;
  Int2 size;
  std::vector<std::span<const float>> planes;
  Quantiser quantiser;
  std::optional<ColorScale> scale;  // Only a map has a scale.
  int block_side = 1;
};

std::vector<Picture> list_pictures(const PageContents& contents) {
  const Int2 size = contents.reference.size();
  std::vector<Picture> pictures;
  const auto add_image = [&](const char* name, const Planes<const float>& rgb) {
    // Six stops below middle grey, a step is still a hundredth of the value.
    const auto floor = static_cast<float>(0.18 * std::exp2(contents.ev100.value_or(0) - 6));
    pictures.push_back({name, size, {rgb.channels.begin(), rgb.channels.end()}, {floor, 0.01f}});
  };
  add_image("reference", contents.reference.beauty());
  add_image("test", contents.test.beauty());
  if (contents.test.has_layer(layer::kSingleRun)) add_image("single_run", contents.test.layer(layer::kSingleRun));

  const auto add_map = [&](const std::string& name, std::span<const float> values, const ColorScale& scale, int side) {
    pictures.push_back(
        {name, size_in_blocks(size, side), {values}, {scale.high / 4, side > 1 ? 0.03f : 0.1f}, scale, side});
  };
  for (const auto& [channel, values] : contents.maps.channels()) {
    const bool is_signed = channel == map_channel::kBias || channel == map_channel::kSignificant;
    ColorScale scale = is_signed ? ColorScale::diverging(values) : ColorScale::sequential(values);
    // Flags take a lighter colour than the scale's ends.
    if (channel == map_channel::kSignificant) scale = {scale.stops, -1.5f, 1.5f};
    add_map(channel.substr(0, channel.find('.')), values, scale, 1);
  }
  if (contents.ledger == nullptr) return pictures;
  for (const LedgerEntry& entry : contents.ledger->entries) {
    if (entry.cause.is_on && !entry.block_map.empty())
      add_map("ledger_" + entry.cause.name, entry.block_map, ColorScale::diverging(entry.block_map),
              contents.ledger->block_side);
  }
  return pictures;
}

Report legend(const ColorScale& scale) {
  Report result{{"low", scale.low}, {"high", scale.high}};
  for (const Rgb& c : scale.stops)
    result["stops"].push_back({std::lround(255 * c.x), std::lround(255 * c.y), std::lround(255 * c.z)});
  return result;
}

// Noisy pictures pack badly, so their steps grow until the page is small enough.
Report pack_pictures(std::vector<Picture> pictures, double most_bytes_at_1080p) {
  const double budget =
      most_bytes_at_1080p * max(static_cast<double>(pictures.front().planes.front().size()) / (1920 * 1080), 1.0);
  std::vector<std::string> packed(pictures.size());
  while (true) {
    parallel_for(pictures.size(), [&](size_t i) {
      packed[i] = pack_planes(pictures[i].size, pictures[i].planes, pictures[i].quantiser);
    });
    double bytes = 0;
    for (const std::string& text : packed) bytes += static_cast<double>(text.size());
    if (bytes <= budget) break;
    for (Picture& picture : pictures) picture.quantiser.step *= 2;
  }
  Report result;
  for (size_t i = 0; i < pictures.size(); ++i) {
    const Picture& picture = pictures[i];
    result[picture.name] = {{"width", picture.size.x},
                            {"height", picture.size.y},
                            {"planes", picture.planes.size()},
                            {"block", picture.block_side},
                            {"floor", picture.quantiser.floor},
                            {"step", picture.quantiser.step},
                            {"scale", picture.scale ? legend(*picture.scale) : Report()},
                            {"packed", std::move(packed[i])}};
  }
  return result;
}

std::string assemble(std::string_view title, std::string_view body, std::initializer_list<std::string_view> scripts,
                     const Report& data) {
  std::map<std::string_view, std::string> slots{
      {"title", std::string(title)}, {"style", std::string(embedded::page_css())}, {"body", std::string(body)}};
  for (const std::string_view script : scripts) slots["script"] += script;
  // The script shows users' text only as text. Without "<", that text cannot end the element that carries it either.
  slots["data"] = boost::replace_all_copy(data.dump(-1, ' ', false, Report::error_handler_t::replace), "<", "\\u003c");

  // The slots are filled in one pass, so that nothing that is filled in can be taken for a slot.
  std::string_view page = embedded::frame_html();
  std::string result;
  for (size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const size_t close = page.find("}}", open);
    result.append(page.substr(0, open)).append(slots.at(page.substr(open + 2, close - open - 2)));
    page.remove_prefix(close + 2);
  }
  return result.append(page);
}

}  // namespace

Report page_pictures(const PageContents& contents) {
  // A page stays under 15 MB, and a study's needs room for its illustrations.
  const double most_bytes = 14e6 - (contents.ledger == nullptr ? 0 : 2.5e6) - (contents.has_reel ? 4e6 : 0);
  return {{"ev100", to_report(contents.ev100)}, {"pictures", pack_pictures(list_pictures(contents), most_bytes)}};
}

Report reel_maps(const Reel& reel) {
  std::vector<Picture> maps;
  // The scales are fixed, so that a map of next to nothing stays dark.
  for (const auto& [name, values, high] :
       {std::tuple{"ghosting", std::span(reel.ghosting), 0.5f}, {"flicker", reel.flicker, 0.2f}}) {
    ColorScale scale = ColorScale::sequential({});
    scale.high = high;
    maps.push_back({name, reel.size, {values}, {high / 4, 0.05f}, scale, reel.stride});
  }
  return pack_pictures(std::move(maps), 1e6);
}

std::string report_page(const Report& report, const Report& pictures) {
  Report data = pictures;
  data["report"] = report;
  using namespace embedded;
  return assemble("report", report_html(),
                  {elements_js(), charts_js(), pictures_js(), viewer_js(), ledger_js(), lights_js(), fixes_js(),
                   advice_js(), player_js(), judgement_js(), opening_js(), report_js()},
                  data);
}

std::string side_by_side_page(const Report& report, const Report& pictures) {
  using namespace embedded;
  return assemble("methods", methods_html(), {elements_js(), charts_js(), methods_js()},
                  {{"report", report}, {"pictures", pictures}});
}

std::string shots_page(const Report& report, const Report& pictures) {
  using namespace embedded;
  return assemble("shots", shots_html(), {elements_js(), fixes_js(), judgement_js(), shots_js()},
                  {{"report", report}, {"pictures", pictures}});
}

std::string calibration_page(const Report& report, const Report& pictures) {
  using namespace embedded;
  return assemble("calibration", calibration_html(), {elements_js(), calibration_js()},
                  {{"report", report}, {"pictures", pictures}});
}

std::string sweep_page(const Report& report) {
  using namespace embedded;
  return assemble("sweep", sweep_html(), {elements_js(), charts_js(), sweep_js()}, {{"report", report}});
}

}  // namespace lightproof::internal
