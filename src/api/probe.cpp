#include <fmt/format.h>

#include "analysis/pixel_probe.h"
#include "api/realtime_job.h"
#include "api/regions.h"

namespace lightproof {

PixelProbe probe(const Scene& scene, Pixel pixel, const RealtimeOptions& options, const Context& context) {
  const internal::Messenger messenger(context);
  const internal::RealtimePlan plan(scene, options, 1, messenger);
  if (plan.method().info->answers_for != internal::LightKind::kDirect)
    throw InputError(plan.method().info->name + " gives indirect light, which cannot be told apart by light", "method");
  if (options.crop) throw InputError("a probe takes a pixel of the whole image, and no crop", "crop");
  const internal::Int2 shown = scene.data()->size;
  if (pixel.x < 0 || pixel.y < 0 || pixel.x >= shown.x || pixel.y >= shown.y) {
    throw InputError(fmt::format("the pixel {},{} is outside the image of {}x{}", pixel.x, pixel.y, shown.x, shown.y),
                     "pixel");
  }
  internal::Workspace workspace(scene, plan.setup, messenger);
  const internal::RealtimeJob job(workspace, plan, plan.method());
  std::vector<std::string> warnings;
  PixelProbe result = probe_pixel(job.experiment(), same_place({pixel.x, pixel.y}, shown, workspace.viewport().size),
                                  workspace.typical_luminance(), warnings);
  for (const std::string& warning : warnings) messenger.warn(warning);
  return result;
}

}  // namespace lightproof
