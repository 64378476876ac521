#include "core/assert.h"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

namespace lightproof::internal {

void fail_assertion(const char* condition, const char* file, int line) {
  throw std::logic_error(fmt::format("a fault in Lightproof: `{}` does not hold at {}:{}", condition,
                                     std::filesystem::path(file).filename().string(), line));
}

}  // namespace lightproof::internal
