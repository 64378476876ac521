#include "calibration/guess_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/assert.h"

namespace lightproof::internal::calibration {

GuessAxis::GuessAxis(const SettingInfo& info, double start)
    : info_(&info),
      start_(start),
      low_(std::min(info.guess.value_or(Guess()).low, start)),
      high_(std::max(info.guess.value_or(Guess()).high, start)),
      is_logarithmic_(low_ > 0 && high_ > 3 * low_) {
  LP_ASSERT(info.guess && low_ < high_);
}

double GuessAxis::spacing() const {
  if (!info_->field.is_whole) return 0;
  const auto above = std::ranges::upper_bound(info_->choices, low_);
  return place_of(above != info_->choices.end() ? *above : low_ + 1);
}

double GuessAxis::place_of(double value) const {
  return is_logarithmic_ ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_);
}

double GuessAxis::value_at(double place) const {
  if (place <= 0 || place >= 1) return place <= 0 ? low_ : high_;
  if (!info_->choices.empty())
    return std::ranges::min(info_->choices, {}, [&](int choice) { return std::abs(place_of(choice) - place); });
  const double value = is_logarithmic_ ? low_ * std::pow(high_ / low_, place) : std::lerp(low_, high_, place);
  if (info_->field.is_whole) return std::round(value);
  return std::clamp(parse_number(info_->name, fmt::format("{:.3g}", value)), low_, high_);
}

}  // namespace lightproof::internal::calibration
