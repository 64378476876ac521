// Fitting the model's guesses to captures from an engine. docs/calibrate.md is the guide.
#pragma once

#include "lightproof/study.h"

namespace lightproof {

struct CalibrateOptions {
  // These are the settings that the captures were made with. A guess in a console file is where its fit starts, and a
  // guess in `realtime.settings` is held at that value.
  RealtimeOptions realtime;
  // The scene is run at the captures' size. If there is a size here, they must have it.
  std::optional<Size> size;
  // The captures are multiplied by `scale`. With `fit_scale`, their overall brightness counts for nothing.
  double scale = 1;
  bool fit_scale = false;
  std::string layer;  // This chooses among an EXR's layers and parts.
  // Captures are then fitted even if they seem not to belong with the scene.
  bool allow_mismatch = false;
  // If there is a folder, calibrated.ini and the report are written there.
  Path folder;
};

// The captures are single frames of one view, from independent runs.
Findings calibrate(const Scene& scene, const std::vector<ImageSource>& captures, const CalibrateOptions& options = {},
                   const Context& context = {});

}  // namespace lightproof
