#include "api/frame_comparer.h"

#include <fmt/format.h>

#include "analysis/emission.h"
#include "analysis/exposure.h"
#include "analysis/serial_frames.h"
#include "core/error.h"
#include "core/run_average.h"
#include "io/images/read_image.h"

namespace lightproof::internal {
namespace {

bool is_display(const Image& image) { return image.header.contains(file_fact::kDisplayReferred); }
bool is_lightproofs(const Image& image) {
  return image.header.contains("scene_hash") && image.has_layer(layer::kDiffuse) && image.has_layer(layer::kEmission);
}

// Returns the image as it would be read back from a PNG that Lightproof wrote.
Image as_shown(const Image& image, double ev100) {
  Image shown = to_display(image.size(), image.beauty(), ev100);
  for (const std::span<float> channel : shown.add_layer(layer::kBeauty).channels)
    parallel_for(channel.size(), [&](size_t i) { channel[i] = srgb_to_linear(std::round(255 * channel[i]) / 255); });
  shown.header = image.header;
  std::erase_if(shown.header, [](const auto& entry) { return entry.first.starts_with("run_means"); });
  shown.header["ev100"] = fmt::to_string(ev100);
  shown.header[file_fact::kDisplayReferred] = "1";
  return shown;
}

// A lagging shadow can pass for a shift, but not where both images have the same depth.
bool show_the_same_surfaces(const Image& a, const Image& b) {
  if (!a.has_channel(layer::kDepth) || !b.has_channel(layer::kDepth)) return false;
  const double unlike =
      parallel_sum(a.pixel_count(), [x = a.channel(layer::kDepth), y = b.channel(layer::kDepth)](size_t i) {
        return abs(x[i] - y[i]) > 1e-4f * x[i] ? 1 : 0;
      });
  return unlike < 1e-3 * static_cast<double>(a.pixel_count());
}

}  // namespace

FrameComparer::FrameComparer(const CompareOptions& options, Device device, ImageChecks& checks)
    : options_(&options),
      device_(std::move(device)),
      checks_(&checks),
      scale_(options.fit_scale ? std::nullopt : std::optional(options.scale)) {
  if (options.scale <= 0 || !std::isfinite(options.scale))
    throw InputError(fmt::format("the scale must be a positive number, not {}", options.scale), "scale");
}

JudgedFrame FrameComparer::judge(const FrameFiles& files, bool is_one_of_many) {
  if (std::exchange(reference_file_, files.reference) != files.reference) read_reference(files);
  Comparator comparator(*reference_,
                        resolve_regions(options_->regions, reference_->size(), {.size = reference_->size()}));
  JudgedFrame frame{reference_};
  Image first = read_run(files.runs.front(), comparator.reference());
  if (!is_display(*reference_) || !is_display(first)) {
    const std::optional<double> stated = stated_ev100(reference_->header);
    frame.ev100 = stated ? stated : stated_ev100(first.header);
    if (!frame.ev100) frame.ev100 = meter_ev100(*reference_);
  }
  VisibleShare visible(device_, *reference_, frame.ev100);
  visible.add_run(first);
  frame.test = std::move(first);
  if (files.runs.size() > 1) average(files.runs, comparator, visible, frame);
  frame.are_both_lightproofs = is_lightproofs(*reference_) && is_lightproofs(frame.test);
  frame.is_unlit = comparator.reference().mean == 0 && is_one_of_many;
  if (frame.is_unlit) {
    frame.comparison.metrics =
        measure_metrics(device_, *reference_, comparator.reference(), frame.test.beauty(), frame.ev100).figures;
  } else if (comparator.reference().mean == 0 && reference_->header_entry("mode") == "direct") {
    throw InputError(files.reference.string() +
                     ": there is nothing to judge: it has no direct light, and a method does not answer for emission");
  } else {
    frame.comparison = comparator.judge(device_, frame.test, frame.ev100);
  }
  frame.comparison.set_visible(visible);
  return frame;
}

void FrameComparer::read_reference(const FrameFiles& files) {
  Image reference = checks_->sources().read(files.reference, options_->reference_layer);
  checks_->check_reference(reference, files.reference);
  // Lightproof knows its own tone curve, so it can hold a PNG of its own against an image of light.
  const std::map<std::string, std::string> test = checks_->sources().header(files.runs.front());
  if (is_display(reference) != test.contains(file_fact::kDisplayReferred) && !options_->fit_scale &&
      options_->scale == 1)
    shown_ev100_ = stated_ev100(is_display(reference) ? reference.header : test);
  if (shown_ev100_ && !is_display(reference)) reference = as_shown(reference, *shown_ev100_);
  // A picture of nothing but a sky or a glowing sign can only be judged by that.
  const double reflected = mean_reflected_luminance(reference);
  if (reference.header_entry("mode") != "direct" && reflected_or_all(reflected, mean_luminance(reference)) != reflected)
    drop_emission(reference);
  set_reference(std::move(reference));
}

void FrameComparer::set_reference(Image reference) {
  background_ = background_pixels(reference);
  alignment_ = std::make_unique<AlignmentCheck>(reference, background_);
  reference_ = std::make_shared<Image>(std::move(reference));
}

Image FrameComparer::read_run(const Path& file, const Signal& reflected) {
  Image run = checks_->sources().read(file, options_->test_layer);
  if (shown_ev100_ && !is_display(run)) run = as_shown(run, *shown_ev100_);
  checks_->check_test(*reference_, run, file);
  // One scale serves every run and frame. A fresh fit for each would hide their noise and flicker.
  if (!scale_) scale_ = fit_scale(*reference_, run);
  if (scale() != 1) {
    apply_scale(run, scale());
    check_finite(run, file.string() + " times its scale");
  }
  const std::optional<Misalignment> misalignment = alignment_->find(run);
  if (misalignment &&
      (misalignment->is_upside_down || misalignment->is_mirrored || !show_the_same_surfaces(*reference_, run)))
    checks_->note_mismatch("alignment", fmt::format("{} is {}", file.string(), misalignment->describe()));
  run.take_channel(layer::kDepth);
  if (is_lightproofs(run) && is_lightproofs(*reference_)) return run;
  estimate_emission(*reference_, reflected, background_, run);
  if (reference_->header_entry("mode") != "paths" && copy_background(*reference_, background_, run) > 0) {
    checks_->warn("sky", file.string() + " shows light where the reference has no surface; it is left out as sky");
  }
  return run;
}

void FrameComparer::average(const std::vector<Path>& files, Comparator& comparator, VisibleShare& visible,
                            JudgedFrame& frame) {
  RunAverage runs;
  SerialFrames serial(comparator.reference());
  Image run = std::move(frame.test);
  for (const Path& file : files) {
    if (&file != &files.front()) {
      run = read_run(file, comparator.reference());
      visible.add_run(run);
    }
    if (luminance_component().run_means(run).size() > 1)
      checks_->warn("means", file.string() + " is itself a mean of runs, so the noise reported is that of such a mean");
    comparator.add_run(run);
    serial.add(luminance_component().values(run));
    runs.add(run);
  }
  frame.test = runs.finish(run);
  // Lightproof's own files say which run they are from, which regroup_by_run() has heeded.
  frame.runs_are_frames = !run.header.contains("seed") && serial.are_consecutive();
  const std::vector<double> means = luminance_component().run_means(frame.test);
  if (std::set(means.begin(), means.end()).size() < files.size())
    checks_->warn("alike",
                  "some test images are alike; unless their method has no noise, they are not independent runs");
}

}  // namespace lightproof::internal
