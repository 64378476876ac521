#include "report/illustrations.h"

namespace lightproof::internal {

Report illustrate(const Experiment& /*experiment*/, const Study& /*study*/) { return Report::object(); }

}  // namespace lightproof::internal
