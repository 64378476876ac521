#include <fmt/format.h>

#include "console.h"
#include "options.h"

namespace lightproof::cli {
namespace {

ExitStatus run(const ImportOptions& options) {
  const ImportResult level = import_unreal_level(options, console_context());
  std::vector<std::string> lines{
      fmt::format("{}: {} lights: {} from the text, of which {} replace the export's; {} from the export alone",
                  options.output.string(), level.copied_lights + level.exported_lights, level.copied_lights,
                  level.replaced_lights, level.exported_lights)};
  if (!level.remarks.empty()) lines.emplace_back("Not carried, or in doubt:");
  for (const std::string& remark : level.remarks) lines.push_back("  " + remark);
  print_lines(lines);
  return kDone;
}

}  // namespace

Action define_import(const Command& command) {
  const auto options = std::make_shared<ImportOptions>();
  command.required("FILE", options->files, "Text files of copied actors, and the level's .gltf or .glb, in any order");
  command.required("-o,--output", options->output, "The scene file to write");
  command.flag("--replace", options->replace, "Overwrite a scene file that is already there");
  command.examples("  lightproof import lights.txt level.glb -o level.json");
  return [options] { return run(*options); };
}

}  // namespace lightproof::cli
