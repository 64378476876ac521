// This class finds the tiles that a method must light in each frame, for the last frame to be right in the windows of
// a viewport.
#pragma once

#include "realtime/simulate.h"

namespace lightproof::internal {

// Returns the tiles round a window of a sample that must be lit with it, on each side.
int apron_in_tiles(const Footprint& footprint);

class ActiveTiles {
 public:
  // The scene must be posed at the schedule's end, and must outlive this object.
  ActiveTiles(const DeviceScene& scene, const Accelerator& opaque_pass, std::optional<Footprint> footprint,
              const Schedule& schedule);

  TileList in_frame(int frame);

 private:
  // A surface point is kept in its instance's own space, so that it can be found again in any pose.
  struct TrackedPoint {
    int instance = 0;
    Double3 position;
  };

  void find_points(const Accelerator& opaque_pass);
  std::vector<int> list_tiles(int frame, int apron_tiles) const;

  const DeviceScene* scene_;
  Schedule schedule_;
  Tiling tiling_;
  std::optional<Footprint> footprint_;  // This is empty if every tile is active.
  std::vector<TrackedPoint> points_;    // The windows show these points. There are none unless something moves.
  std::map<int, Buffer<int>> lists_;    // The keys are frames, or aprons if nothing moves.
};

}  // namespace lightproof::internal
