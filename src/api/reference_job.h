// Rendering the truth, for `render`, `study` and `sweep`.
#pragma once

#include "api/checkpoints.h"
#include "api/workspace.h"
#include "reference/render.h"

namespace lightproof::internal {

struct ReferenceOptions {
  bool direct = false, indirect = false;
  Budget budget;
  std::optional<int> bounces;
  std::string filter;
  Shard shard;
  std::optional<double> typical_luminance;  // see RenderSettings
  CheckpointRules checkpoints;
};

// Keeps a checkpoint beside `output`, if there is one, which the caller writes. Stamps the image, and says how it went.
Render render_reference(Workspace& workspace, const ReferenceOptions& options, const Path& output);

}  // namespace lightproof::internal
