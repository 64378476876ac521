// Console variables in Unreal's .ini files, or in lines pasted out of its console, and which of them win.
#pragma once

#include <string>
#include <vector>

namespace lightproof::internal {

struct ConsoleFile {
  std::string name;  // for messages
  std::string text;
};

// What a game is run with. Either may be empty.
struct ConsoleChoice {
  std::string quality;  // one of quality_names()
  std::string profile;
};

struct ConsoleVariable {
  std::string name, value;
  std::string place;  // as in "DefaultEngine.ini:12"
};

struct AppliedVariables {
  std::vector<ConsoleVariable> variables;    // in the order to set them, so that a later one wins
  std::string shadow_quality;                // the level of the scalability group that MegaLights belongs to
  std::vector<ConsoleVariable> unread;       // those in sections where Unreal looks for none
  std::vector<ConsoleVariable> of_profiles;  // those that only a choice of profile would apply, if none was made
  // Those of profiles that the chosen one is named after, such as Android for Android_High, if it states no parent.
  std::vector<ConsoleVariable> of_likely_parents;
};

// Unreal's order, from the weakest, is: scalability, project settings, system settings, the device profile after its
// parents, ConsoleVariables.ini, and the console. Among equals, the later file wins. Throws InputError if the files
// lack the profile.
AppliedVariables variables_in_effect(const std::vector<ConsoleFile>& files, const ConsoleChoice& choice);

}  // namespace lightproof::internal
