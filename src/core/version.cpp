#include "core/version.h"

namespace lightproof {

const char* program_version() { return LP_VERSION; }

}  // namespace lightproof
