#pragma once

namespace lightproof {

const char* program_version();

}  // namespace lightproof
