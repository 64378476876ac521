#include "api/fix_files.h"

#include <algorithm>

#include "io/files.h"
#include "report/report.h"
#include "report/wording.h"

namespace lightproof::internal {
namespace {

bool holds_a_path(const std::string& key) {
  return key == "file" || key == "proxy" || key == "ies" || key == "texture" || key.ends_with("_texture");
}

void move_paths(Report& value, const Path& file, const Path& folder) {
  for (const auto& [key, part] : value.items()) {
    if (part.is_structured()) move_paths(part, file, folder);
    if (!part.is_string() || !holds_a_path(key) || Path(part.get<std::string>()).is_absolute()) continue;
    // The file's own name is kept even if it is a link, since a model looks for its textures beside that name.
    const Path target = std::filesystem::absolute(resolve_beside(file, part));
    part = (std::filesystem::proximate(target.parent_path(), std::filesystem::absolute(folder)) / target.filename())
               .generic_string();
  }
}

Report edit_entry(const LightEdit& edit, const Scene& scene, int earlier_namesakes) {
  Report entry{{"light", scene.lights[edit.light].name}};
  if (earlier_namesakes > 0) entry["occurrence"] = earlier_namesakes + 1;
  if (edit.channels) entry["channels"] = Report::array();
  for (unsigned channel = 0; channel < 3; ++channel) {
    if (((edit.channels.value_or(0) >> channel) & 1U) != 0) entry["channels"].push_back(channel);
  }
  if (edit.move_m) entry["move"] = {edit.move_m->x, edit.move_m->y, edit.move_m->z};
  if (edit.range_m) entry["range"] = *edit.range_m;
  return entry;
}

}  // namespace

std::string fixes_ini(const Change& change, const ChosenMethod& method) {
  std::string text = "[ConsoleVariables]\n";
  if (change.assignments.empty()) text += "; No change of settings helped.\n";
  for (const std::string& assignment : change.assignments) text += console_line(assignment);
  const Configuration fixed = method.settings.with(change.assignments);
  const Configuration defaults = preset_for(*method.info, preset_names().front());
  std::string own;
  for (const SettingInfo* setting : fixed.settings()) {
    const double value = method.settings[*setting];
    if (value != defaults[*setting] && value == fixed[*setting]) own += console_line(assignment(setting->name, value));
  }
  return own.empty() ? text : text + "; The study already had the rest.\n" + own;
}

std::string fixed_scene(const Change& change, const Scene& scene, const Path& folder) {
  LP_ASSERT(!scene.text.empty());
  Report file = Report::parse(scene.text, nullptr, true, true);
  move_paths(file, scene.file, folder);
  file.erase("$schema");
  file["description"] = "This is " + scene.name + ", with the advice of a Lightproof study.";
  std::map<std::string, int> uses;
  std::vector<int> earlier_namesakes;
  earlier_namesakes.reserve(scene.lights.size());
  for (const SceneLight& light : scene.lights) earlier_namesakes.push_back(uses[light.name]++);
  for (const LightEdit& edit : change.edits)
    file["light_edits"].push_back(edit_entry(edit, scene, earlier_namesakes[edit.light]));
  return report_text(file);
}

}  // namespace lightproof::internal
