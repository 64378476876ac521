#include <OpenImageIO/strutil.h>
#include <fmt/format.h>
#include <tbb/task_group.h>

#include "io/image_file.h"
#include "report/color_map.h"
#include "report/report.h"

namespace lightproof {

namespace embedded {
std::string_view report_html();
std::string_view report_css();
std::string_view report_js();
}  // namespace embedded

namespace {

// Lossless while that keeps the page small.
std::string data_url(const Image& display) {
  constexpr size_t kMostLosslessPixels = 700'000;
  const bool lossless = display.pixel_count() <= kMostLosslessPixels;
  return fmt::format("data:image/{};base64,{}", lossless ? "png" : "jpeg",
                     OIIO::Strutil::base64_encode(encode_display_image(display, lossless ? "png" : "jpg")));
}

Report legend(const ColorScale& scale) {
  Report result{{"low", scale.low}, {"high", scale.high}};
  for (const Rgb& c : scale.stops)
    result["stops"].push_back(fmt::format("rgb({:.0f} {:.0f} {:.0f})", 255 * c.x, 255 * c.y, 255 * c.z));
  return result;
}

// One pass, so that nothing that is filled in can be taken for a slot.
std::string fill_slots(std::string_view page, const std::map<std::string, std::string>& slots) {
  std::string result;
  for (size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const size_t close = page.find("}}", open);
    result.append(page.substr(0, open)).append(slots.at(std::string(page.substr(open + 2, close - open - 2))));
    page.remove_prefix(close + 2);
  }
  return result.append(page);
}

}  // namespace

std::string report_page(const Report& report, const Image& reference, const Image& test, const ErrorStatistics& errors,
                        double ev100) {
  const Int2 size = reference.size();
  const ColorScale bias_scale = ColorScale::diverging(errors.bias_map);
  const ColorScale noise_scale = ColorScale::sequential(errors.noise_map);
  const Report data{{"report", report},
                    {"ev100", ev100},
                    {"legends", {{"bias", legend(bias_scale)}, {"noise", legend(noise_scale)}}}};
  std::map<std::string, std::string> slots{
      {"style", std::string(embedded::report_css())},
      {"script", std::string(embedded::report_js())},
      // The script shows users' text only as text. Without "<", it cannot end the element that carries it either.
      {"data", OIIO::Strutil::replace(report_text(data), "<", "\\u003c", true)}};

  tbb::task_group encoders;
  const auto add_picture = [&](const std::string& name, bool exists, auto paint) {
    std::string& slot = slots[name] = "data:,";
    if (exists) encoders.run([&slot, paint] { slot = data_url(paint()); });
  };
  add_picture("reference", true, [&] { return tone_map(reference, ev100); });
  add_picture("test", true, [&] { return tone_map(test, ev100); });
  add_picture("single_run", test.has_layer(layer::kSingleRun),
              [&] { return tone_map(test, ev100, layer::kSingleRun); });
  add_picture("bias", true, [&] { return bias_scale.paint(size, errors.bias_map); });
  add_picture("noise", !errors.noise_map.empty(), [&] { return noise_scale.paint(size, errors.noise_map); });
  encoders.wait();
  return fill_slots(embedded::report_html(), slots);
}

}  // namespace lightproof
