#include "report/wording.h"

#include <fmt/format.h>

#include "core/math.h"

namespace lightproof::internal {

std::string points(double share) {
  const double value = abs(100 * share);
  const int decimals =
      value == 0 ? 0 : clamp(1 - static_cast<int>(std::floor(std::log10(value))), value < 99.95 ? 1 : 0, 5);
  return fmt::format("{:.{}f}", value, decimals);
}

std::string console_line(const std::string& assignment) {
  return assignment +
         (assignment.starts_with("lightproof.") ? " ; Lightproof's own: Unreal has no such variable\n" : "\n");
}

}  // namespace lightproof::internal
