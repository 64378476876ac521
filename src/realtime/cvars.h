// This file turns Unreal's console variables into Lightproof's settings.
#pragma once

#include "realtime/console_files.h"
#include "realtime/settings.h"

namespace lightproof::internal {

// These remarks tell the user how the console files were understood.
struct CvarRemarks {
  std::vector<std::string> warnings;
  std::vector<std::string> translations;  // Each sentence names a variable that is heeded under another name.
  // This names the variable that switches MegaLights off, with its place. It is empty if none does.
  std::string switches_megalights_off;
};

// Applies the quality level, and then the variables that are in effect. Each one that would change the image is either
// heeded or named in a warning. Throws InputError at a bad value.
CvarRemarks apply_cvars(Configuration& settings, const std::vector<ConsoleFile>& files,
                        const ConsoleChoice& choice = {});

}  // namespace lightproof::internal
