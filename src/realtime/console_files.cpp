#include "realtime/console_files.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "core/error.h"
#include "realtime/settings.h"

namespace lightproof::internal {
namespace {

namespace strings = OIIO::Strutil;

// The sources are listed from the weakest to the strongest.
enum class Source : uint8_t { kUnread, kScalability, kGame, kProject, kSystem, kProfile, kStartup, kConsole };

struct Section {
  Source source = Source::kConsole;
  std::string name;   // This names a scalability group or a profile.
  std::string level;  // Only a scalability group has a level.
};

struct Line {
  Section section;
  ConsoleVariable variable;
};

// Unreal numbers the levels from 0, and spells the last one "Cine" in a section's name.
std::string level_named(std::string_view word) {
  const std::vector<std::string> levels = quality_names();
  if (strings::istarts_with(word, "cine")) return levels.back();
  return strings::string_is<float>(word) ? levels[std::clamp(strings::stoi(word), 0, 4)] : std::string(word);
}

Section read_section(const std::string& title) {
  if (const size_t at = title.find('@'); at != std::string::npos)
    return {Source::kScalability, strings::lower(title.substr(0, at)), level_named(title.substr(at + 1))};
  if (const std::vector<std::string> words = strings::splits(title);
      words.size() == 2 && strings::iequals(words[1], "DeviceProfile"))
    return {Source::kProfile, words[0]};
  if (strings::istarts_with(title, "/Script/") && strings::icontains(title, "Renderer")) return {Source::kProject};
  static const std::map<std::string, Source> others{{"scalabilitygroups", Source::kGame},
                                                    {"systemsettings", Source::kSystem},
                                                    {"consolevariables", Source::kSystem},
                                                    {"startup", Source::kStartup}};
  const auto found = others.find(strings::lower(title));
  return {found == others.end() ? Source::kUnread : found->second};
}

// "r.X=1", "+CVars=r.X=1", "Cmd: r.X 1" and `r.X = "1"  LastSetBy: Console` all name a variable, then its value.
std::optional<ConsoleVariable> find_variable(std::string command) {
  std::ranges::replace_if(
      command, [](char c) { return std::string_view("=\"'()").find(c) != std::string_view::npos; }, ' ');
  const std::vector<std::string> words = strings::splits(command);
  const auto name = std::ranges::find_if(words, [](std::string_view word) {
    word.remove_prefix(word.starts_with('+') || word.starts_with('-') ? 1 : 0);
    return strings::istarts_with(word, "r.") || strings::istarts_with(word, "sg.") ||
           strings::istarts_with(word, "lightproof.");
  });
  if (name == words.end()) return {};
  return ConsoleVariable{name->substr(name->find_first_not_of("+-")), name + 1 == words.end() ? "" : *(name + 1)};
}

// This class merges the files into one, as Unreal merges a project's with the engine's.
class MergedFiles {
 public:
  void add(const ConsoleFile& file) {
    Section section;
    int number = 0;
    for (const std::string& whole :
         strings::splits(strings::replace(strings::replace(file.text, "\r\n", "\n", true), "\r", "\n", true), "\n")) {
      const std::string place = fmt::format("{}:{}", file.name, ++number);
      const std::string line =
          strings::strip(whole.substr(0, std::min({whole.find(';'), whole.find('#'), whole.find("//")})));
      if (line.starts_with('[') && line.find(']') == line.size() - 1) {
        section = read_section(strings::strip(line.substr(1, line.size() - 2)));
        if (section.source == Source::kProfile && parent_of(section.name) == nullptr)
          profiles_.emplace_back(section.name, "");
      } else {
        add_line(section, line, place);
      }
    }
  }

  // Returns the profile and its ancestors, the farthest first.
  // A parent that only the engine's own files have ends the list.
  std::vector<std::string> lineage(std::string profile) {
    if (profile.empty()) return {};
    if (parent_of(profile) == nullptr) {
      std::vector<std::string> names;
      std::ranges::copy(std::views::keys(profiles_), std::back_inserter(names));
      throw InputError(
          fmt::format("the console files have no device profile \"{}\". {}", profile, suggest(profile, names)));
    }
    std::vector<std::string> names;
    for (; parent_of(profile) != nullptr; profile = *parent_of(profile)) {
      if (names.size() == profiles_.size())
        throw InputError(fmt::format("the device profile \"{}\" is its own ancestor, by BaseProfileName", profile));
      names.insert(names.begin(), profile);
    }
    return names;
  }

  bool states_parent(const std::string& profile) { return !parent_of(profile)->empty(); }

  std::vector<Line> lines;

 private:
  std::string* parent_of(const std::string& profile) {
    const auto found =
        std::ranges::find_if(profiles_, [&](const auto& each) { return strings::iequals(each.first, profile); });
    return found == profiles_.end() ? nullptr : &found->second;
  }

  void add_line(const Section& section, const std::string& line, const std::string& place) {
    const auto is_here = [&](const Line& earlier) {
      return earlier.section.source == section.source && strings::iequals(earlier.section.name, section.name) &&
             earlier.section.level == section.level;
    };
    if (section.source == Source::kProfile && strings::istarts_with(line, "BaseProfileName"))
      *parent_of(section.name) = strings::strip(line.substr(line.find('=') + 1), " \t\"");
    if (strings::istarts_with(line, "!CVars")) std::erase_if(lines, is_here);
    // The console takes several commands on a line.
    for (const std::string& command : strings::splits(line, "|")) {
      const std::optional<ConsoleVariable> found = find_variable(command);
      if (!found) continue;
      // A leading minus takes an entry out of a list, except on a command line.
      if (line.starts_with('-') && !strings::icontains(line, "ExecCmds") && !strings::icontains(line, "DPCVars")) {
        std::erase_if(lines, [&](const Line& earlier) {
          return is_here(earlier) && strings::iequals(earlier.variable.name, found->name) &&
                 earlier.variable.value == found->value;
        });
      } else {
        lines.push_back({section, {found->name, found->value, place}});
      }
    }
  }

  std::vector<std::pair<std::string, std::string>> profiles_;  // Each pair is a profile and its parent.
};

}  // namespace

AppliedVariables variables_in_effect(const std::vector<ConsoleFile>& files, const ConsoleChoice& choice) {
  MergedFiles merged;
  for (const ConsoleFile& file : files) merged.add(file);
  const std::vector<std::string> profiles = merged.lineage(choice.profile);
  const auto generation = [&](const Line& line) {
    const auto is_its = [&](const std::string& name) { return strings::iequals(name, line.section.name); };
    return line.section.source == Source::kProfile ? std::ranges::find_if(profiles, is_its) - profiles.begin() : -1;
  };

  AppliedVariables result;
  std::vector<Line> lines;
  for (const Line& line : merged.lines) {
    if (line.section.source == Source::kUnread) {
      result.unread.push_back(line.variable);
    } else if (generation(line) < std::ssize(profiles)) {
      lines.push_back(line);
    } else if (profiles.empty()) {
      result.of_profiles.push_back(line.variable);
    } else if (!merged.states_parent(profiles.front()) && strings::istarts_with(profiles.front(), line.section.name)) {
      result.of_likely_parents.push_back(line.variable);
    }
  }
  std::ranges::stable_sort(lines, {},
                           [&](const Line& line) { return std::pair(line.section.source, generation(line)); });

  // Variables such as sg.ShadowQuality pick each group's level, unless the user has picked one for all.
  std::map<std::string, std::string> levels;
  for (const Line& line : lines) {
    if (strings::istarts_with(line.variable.name, "sg.") && !line.variable.value.empty())
      levels[strings::lower(line.variable.name.substr(3))] = level_named(line.variable.value);
  }
  const auto level_of = [&](const std::string& group) {
    return !choice.quality.empty() ? choice.quality : (levels.contains(group) ? levels.at(group) : "epic");
  };
  result.shadow_quality = level_of("shadowquality");
  for (const Line& line : lines) {
    // This one group is a percentage, and sets its variable as weakly as any group does.
    if (strings::iequals(line.variable.name, "sg.ResolutionQuality"))
      result.variables.push_back({"r.ScreenPercentage", line.variable.value, line.variable.place});
  }
  for (const Line& line : lines) {
    if (line.section.source != Source::kScalability || line.section.level == level_of(line.section.name))
      result.variables.push_back(line.variable);
  }
  return result;
}

}  // namespace lightproof::internal
