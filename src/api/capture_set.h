// A capture set reads the images that a calibration fits, and refuses those that would mislead it.
#pragma once

#include "api/image_checks.h"
#include "calibration/calibration.h"
#include "lightproof/calibrate.h"

namespace lightproof::internal {

class CaptureSet {
 public:
  // `options` and `messenger` must outlive the set. Throws InputError unless the first capture is an image of light.
  CaptureSet(const std::vector<ImageSource>& captures, const CalibrateOptions& options, const Messenger& messenger);

  Int2 size() const { return size_; }
  const std::set<Path>& files() const { return sources_.files(); }

  // Reads every capture as a comparison would, with the model's own image for a reference.
  calibration::CapturedLight read(const Image& model, const Device& device);

  // These two are known once the captures are read.
  double scale() const { return scale_; }
  const ImageChecks& checks() const { return checks_; }

 private:
  void check_header(const Path& name) const;
  void check_exposure(const Image& model, const Image& capture, const Path& name);

  const CalibrateOptions* options_;
  ImageSources sources_;
  ImageChecks checks_;
  std::vector<Path> names_;
  Int2 size_;
  double scale_ = 1;
};

}  // namespace lightproof::internal
