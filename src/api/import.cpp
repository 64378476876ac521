#include "api/outputs.h"
#include "io/model.h"
#include "io/unreal/unreal_import.h"
#include "lightproof/scene.h"

namespace lightproof {

ImportResult import_unreal_level(const ImportOptions& options, const Context& context) {
  const std::string output = options.output.string();
  if (internal::extension_of(output) != ".json") throw InputError(output + ": a scene file's name must end in .json");
  internal::check_writable(output);
  std::vector<Path> texts;
  std::vector<Path> models;
  for (const Path& file : options.files) (internal::is_model(file) ? models : texts).push_back(file);
  const internal::UnrealImport level = internal::import_unreal(texts, models, output);
  internal::check_not_an_input(output, level.files);
  // An existing scene file is kept, since people edit it by hand.
  if (!options.replace && std::filesystem::exists(output) && internal::read_file(output) != level.scene_text)
    throw InputError(output + ": already exists, and may hold your own edits, so it will not be overwritten",
                     "replace");
  internal::write_file(output, level.scene_text);

  const internal::Messenger messenger(context);
  if (models.empty()) messenger.warn("no glTF export was given, so the scene has no surfaces yet");
  messenger.tell(
      "Exposure is not carried. Set \"ev100\" in the scene to the game's, since MegaLights' thresholds depend on it.");
  return {level.copied_lights, level.replaced_lights, level.exported_lights, level.remarks};
}

}  // namespace lightproof
