#include "api/stored_truth.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "analysis/study.h"
#include "api/reference_job.h"
#include "api/render_header.h"
#include "core/component.h"
#include "core/error.h"
#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "platform/build.h"

namespace lightproof::internal {

StoredTruth::StoredTruth(Workspace& workspace, const OutputFolder* folder, const Path& name, LightKind light,
                         double target_error, bool with_light_totals) {
  const Path file = folder != nullptr ? folder->path() / name : Path();
  const bool is_direct = light == LightKind::kDirect;
  workspace.explain_what_is_left_out(is_direct);
  const Scene& scene = workspace.scene();
  const Device& device = workspace.device();
  const Viewport& viewport = workspace.viewport();
  std::string corners;
  for (const Int2 corner : viewport.windows) corners += fmt::format("{},{} ", corner.x, corner.y);
  recipe_ = hash_text(fmt::format("{} {} {} {} {}x{} {} {} {} {} {} {}x{}", build_identity(), is_direct,
                                  workspace.scene_hash().at(workspace.time_s()), hash_light_groups(scene),
                                  viewport.size.x, viewport.size.y, workspace.seed(), target_error, with_light_totals,
                                  device.is_cuda() ? device.name() : instruction_set_name(best_instruction_set()),
                                  corners, viewport.window_size.x, viewport.window_size.y));
  const std::string ev100 = fmt::to_string(workspace.ev100());
  const bool is_reused = reuse(file, workspace.messenger());
  if (!is_reused) {
    ReferenceOptions options{.direct = is_direct, .indirect = !is_direct, .budget = {.target_error = target_error}};
    if (with_light_totals) options.typical_luminance = workspace.typical_luminance();
    render_ = render_reference(workspace, options, file);
  }
  for (const Doubt& doubt : doubts_of(render_.image)) workspace.warn(doubt.warning);
  if (folder != nullptr && mean_reflected_luminance(render_.image) <= 0)
    std::filesystem::remove(checkpoint_beside(file));
  check_is_lit(render_.image, light);
  // A truth that is not stored goes back to the caller whole.
  Image others = folder != nullptr ? split_off_other_channels(render_.image) : Image();
  if (is_reused && render_.image.header["ev100"] == ev100) return;
  render_.image.header["ev100"] = ev100;
  render_.image.header["recipe"] = recipe_;
  render_.image.header["light_totals"] = nlohmann::json(render_.by_light).dump();
  if (folder == nullptr) return;
  // The check is repeated, since someone else's file may have appeared while the truth was rendered.
  folder->check_own({name});
  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
  writing_ = std::async(std::launch::async, [this, file, others = std::move(others)]() mutable {
    write_exr(file, render_.image, std::exchange(others, {}));
    discard_checkpoint(file);
  });
}

bool StoredTruth::reuse(const Path& file, const Messenger& messenger) {
  try {
    if (!std::filesystem::exists(file) || read_header(file)["recipe"] != recipe_) return false;
    render_ = read_render(file);
  } catch (const InputError& error) {
    messenger.warn(fmt::format("{}. The truth is rendered afresh", error.what()));
    return false;
  }
  nlohmann::json::parse(render_.image.header_entry("light_totals")).get_to(render_.by_light);
  messenger.tell(fmt::format("Reference: {}; reused from {}", describe_accuracy(render_), file.string()));
  return true;
}

void StoredTruth::wait_until_stored() {
  if (writing_.valid()) writing_.get();
}

}  // namespace lightproof::internal
