// These functions generate the real-time methods' look-up tables.
#pragma once

#include <vector>

#include "shading/table_layout.h"

namespace lightproof::internal {

std::vector<LtcEntry> fit_ltc_table();
std::vector<uint16_t> make_blue_noise();

}  // namespace lightproof::internal
