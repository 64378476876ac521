// Turning Unreal's console variables into Lightproof's settings.
#pragma once

#include "realtime/console_files.h"
#include "realtime/settings.h"

namespace lightproof::internal {

// What there is to say of some files of console variables.
struct CvarRemarks {
  std::vector<std::string> warnings;
  std::vector<std::string> translations;  // of each variable that is heeded under another name
  std::string switches_megalights_off;    // the variable that does, with its place; empty if none does
};

// Applies the quality level, and then the variables that are in effect. Each one that would change the image is either
// heeded or named in a warning. Throws InputError at a bad value.
CvarRemarks apply_cvars(Configuration& settings, const std::vector<ConsoleFile>& files,
                        const ConsoleChoice& choice = {});

}  // namespace lightproof::internal
