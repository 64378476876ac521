// A calibration fits a method's guesses to captures, and says which of them the captures determine.
#pragma once

#include "analysis/estimate.h"
#include "analysis/experiment.h"
#include "calibration/guess_axis.h"
#include "calibration/residual.h"

namespace lightproof::internal::calibration {

enum class Finding : uint8_t { kFitted, kUnchanged, kConfounded, kTooWeak, kNoEffect };

struct FittedGuess {
  const SettingInfo* info = nullptr;
  Finding finding = Finding::kNoEffect;
  double start = 0;
  // The value is the start, unless the guess is fitted. The interval is the whole axis, unless it is determined.
  Estimate estimate;
  double best_fit = 0;  // The search ended here, whether or not the captures determine it.
  std::vector<const SettingInfo*> confounded_with;
};

struct Calibration {
  std::vector<FittedGuess> guesses;
  Unexplained before, after;
  Unexplained best_fit;  // This also has the values that the captures do not determine.
  int block_side_pixels = 0;
  Int2 size_in_blocks;
  int model_runs = 0;
  std::vector<float> run_after;  // This is the luminance of one run at the values that were fitted.
  double further_scale = 1;      // If the captures' scale is unknown, this brings them to the best fit's brightness.
};

struct CapturedLight {
  std::vector<std::vector<float>> luminance;  // Each capture has a plane, without emission.
  bool are_independent = true;
  bool has_unknown_scale = false;
};

// `pilot` is the signal of run_pilot(), and must have some light.
Calibration fit_guesses(const Experiment& experiment, std::span<const GuessAxis> axes, const Signal& pilot,
                        const CapturedLight& captured);

}  // namespace lightproof::internal::calibration
