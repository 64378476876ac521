// This file reads console variables from Unreal's .ini files or from pasted console lines, and decides which win.
#pragma once

#include <string>
#include <vector>

namespace lightproof::internal {

struct ConsoleFile {
  std::string name;  // Messages use this name.
  std::string text;
};

// These are the quality level and device profile that a game is run with. Either may be empty.
struct ConsoleChoice {
  std::string quality;  // This is one of quality_names().
  std::string profile;
};

struct ConsoleVariable {
  std::string name, value;
  std::string place;  // The place reads like "DefaultEngine.ini:12".
};

struct AppliedVariables {
  std::vector<ConsoleVariable> variables;    // Set these in order, so that a later one wins.
  std::string shadow_quality;                // This is the level of the scalability group that MegaLights belongs to.
  std::vector<ConsoleVariable> unread;       // These variables are in sections where Unreal looks for none.
  std::vector<ConsoleVariable> of_profiles;  // If no profile was chosen, these are the variables that need one.
  // If the chosen profile states no parent, these variables belong to the profiles that it is named after, such as
  // Android for Android_High.
  std::vector<ConsoleVariable> of_likely_parents;
};

// Returns the variables that apply. Unreal's order, from the weakest, is: scalability, project settings, system
// settings, the device profile after its parents, ConsoleVariables.ini, and the console. Among equals, the later file
// wins. Throws InputError if the files lack the profile.
AppliedVariables variables_in_effect(const std::vector<ConsoleFile>& files, const ConsoleChoice& choice);

}  // namespace lightproof::internal
