// A study or a sweep stores its truth, and renders it again only if something that it depends on has changed.
#pragma once

#include <future>

#include "api/output_folder.h"
#include "api/workspace.h"
#include "realtime/method.h"
#include "reference/render.h"

namespace lightproof::internal {

class StoredTruth {
 public:
  // `with_light_totals` asks for Render::by_light. A new truth is written to the folder, if there is one, while the
  // caller goes on. Throws InputError if a method would have no light to answer for.
  StoredTruth(Workspace& workspace, const OutputFolder* folder, const Path& name, LightKind light, double target_error,
              bool with_light_totals);

  // Returns the truth, with only the channels that a comparison reads.
  const Render& render() const { return render_; }
  // Returns a fingerprint of all that the truth depends on, including this build of the library.
  const std::string& recipe() const { return recipe_; }
  // Throws if the file could not be written.
  void wait_until_stored();

 private:
  bool reuse(const Path& file, const Messenger& messenger);

  std::string recipe_;
  Render render_;
  std::future<void> writing_;
};

}  // namespace lightproof::internal
