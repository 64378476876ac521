// This file decodes a buffer view that EXT_meshopt_compression or KHR_meshopt_compression has packed.
#pragma once

#include "io/json_value.h"

namespace lightproof::internal {

std::string decode_meshopt(const JsonValue& extension, std::string_view packed);

}  // namespace lightproof::internal
