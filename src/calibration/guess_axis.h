// An axis lays a guess's plausible values out from 0 to 1, so that a fit can treat all guesses alike.
#pragma once

#include "realtime/settings.h"

namespace lightproof::internal::calibration {

class GuessAxis {
 public:
  // The axis also reaches to `start`, if that lies outside the plausible range.
  GuessAxis(const SettingInfo& info, double start);

  const SettingInfo& info() const { return *info_; }
  double start() const { return start_; }
  // Returns the distance between neighbouring values, or 0 if the setting takes any number.
  double spacing() const;

  double place_of(double value) const;
  // Returns the nearest value on the axis that the setting takes, to three digits.
  double value_at(double place) const;

 private:
  const SettingInfo* info_;
  double start_, low_, high_;
  bool is_logarithmic_;
};

}  // namespace lightproof::internal::calibration
