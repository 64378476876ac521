#include "api/capture_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/exposure.h"
#include "analysis/serial_frames.h"
#include "api/frame_comparer.h"
#include "io/images/read_image.h"
#include "report/wording.h"

namespace lightproof::internal {

CaptureSet::CaptureSet(const std::vector<ImageSource>& captures, const CalibrateOptions& options,
                       const Messenger& messenger)
    : options_(&options), checks_(sources_, messenger) {
  if (captures.empty()) throw InputError("there is no capture to fit");
  for (const ImageSource& capture : captures) {
    const Sequence sequence = sources_.add(capture, fmt::format("<capture {}>", names_.size() + 1));
    for (const Sequence::Frame& frame : sequence.frames) names_.push_back(frame.file);
  }
  for (const Path& name : names_) check_header(name);
  size_ = sources_.read(names_.front(), options.layer).size();
  const std::string its_size = fmt::format("{}: its size is {}x{}", names_.front().string(), size_.x, size_.y);
  if (options.size && size_ != Int2{options.size->width, options.size->height})
    throw InputError(fmt::format("{}, and not {}x{}", its_size, options.size->width, options.size->height), "size");
  constexpr int kLeastSide = 32;
  if (min(size_.x, size_.y) < kLeastSide)
    throw InputError(fmt::format("{}, but a fit needs at least {} pixels a side", its_size, kLeastSide));
}

void CaptureSet::check_header(const Path& name) const {
  const std::map<std::string, std::string> header = sources_.header(name);
  if (header.contains(file_fact::kDisplayReferred)) {
    throw InputError(name.string() +
                     ": holds display values, which are tone-mapped and clipped. Capture linear light, to an EXR");
  }
  if (header.contains("crop")) throw InputError(name.string() + ": is a crop, and a fit needs the whole view");
}

void CaptureSet::check_exposure(const Image& model, const Image& capture, const Path& name) {
  if (const std::optional<Clipping> clipping = find_clipping(model, capture)) {
    checks_.note_mismatch("clipped", fmt::format("{} is clipped at {:.5g} in {} of its pixels", name.string(),
                                                 clipping->value / scale_, percent(clipping->share_of_pixels)));
  }
  // A guess about the grid can also darken a whole image evenly, so this is no more than a warning.
  if (const std::optional<SuspectScale> suspect = find_suspect_scale(model, capture, stated_ev100(model.header))) {
    checks_.warn("scale", fmt::format("{} differs from the model by nearly the same factor everywhere. If its exposure "
                                      "or its units are the cause, try a scale of {:.6g}",
                                      name.string(), suspect->scale * scale_));
  }
}

calibration::CapturedLight CaptureSet::read(const Image& model, const Device& device) {
  const CompareOptions reading{
      .scale = options_->scale, .fit_scale = options_->fit_scale, .test_layer = options_->layer};
  FrameComparer reader(reading, device, checks_);
  reader.set_reference(model);
  checks_.check_same_recipe(names_, false);
  const Signal reflected(model);
  SerialFrames serial(reflected);
  std::set<std::string> seeds;
  calibration::CapturedLight captured{.has_unknown_scale = options_->fit_scale};
  for (const Path& name : names_) {
    const Image capture = reader.read_run(name, reflected);
    scale_ = reader.scale();
    if (luminance_component().run_means(capture).size() > 1)
      throw InputError(name.string() + ": is a mean of runs, whose noise is not that of a frame. Give each run alone");
    check_exposure(model, capture, name);
    std::vector<float> luminance = luminance_component().values(capture);
    if (mean_of(luminance) <= 0) throw InputError(name.string() + ": has no light on any surface");
    if (std::ranges::count(captured.luminance, luminance) > 0) {
      checks_.warn("copy " + name.string(), name.string() + " is left out, since it is the same as an earlier capture");
      continue;
    }
    // Lightproof's own files say which run they are from.
    if (!capture.header.contains("seed")) {
      serial.add(luminance);
    } else if (!seeds.insert(capture.header.at("seed")).second) {
      captured.are_independent = false;
    }
    captured.luminance.push_back(std::move(luminance));
  }
  if (!checks_.mismatch().empty() && !options_->allow_mismatch)
    throw InputError(checks_.mismatch() + ". Such captures are not fitted unless that is allowed", "allow_mismatch");
  captured.are_independent = captured.are_independent && !serial.are_consecutive();
  if (!captured.are_independent)
    checks_.warn("frames", "the captures include frames of one run, so together they count as a single capture");
  return captured;
}

}  // namespace lightproof::internal
