// The reference job renders the truth for `render`, `study` and `sweep`.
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
  std::optional<double> typical_luminance;  // This field means the same as in RenderSettings.
  CheckpointRules checkpoints;
};

// Renders and stamps the image, and reports its accuracy. If there is an `output`, a checkpoint is kept beside it, but
// the caller writes the output itself.
Render render_reference(Workspace& workspace, const ReferenceOptions& options, const Path& output);

}  // namespace lightproof::internal
