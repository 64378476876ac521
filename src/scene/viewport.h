// A viewport says which pixels of which camera's picture are rendered.
//
// The frame is all that the camera sees, and is what a real-time method works in. The image is what a job returns: the
// whole frame, or some windows of it laid side by side.
#pragma once

#include <span>
#include <vector>

#include "core/image.h"

namespace lightproof::internal {

struct Viewport {
  // The image has this many windows in a row, unless there are fewer.
  static constexpr int kWindowsAcross = 8;

  Int2 frame_size() const;
  Int2 image_size() const;
  size_t image_pixel_count() const { return static_cast<size_t>(image_size().x) * image_size().y; }
  bool is_whole() const { return windows.empty(); }
  // A crop must have the very bits of the whole frame. A sample of several windows need only have its statistics.
  bool is_crop() const { return windows.size() == 1; }

  // These functions return other viewports of the same picture.
  Viewport whole() const { return {camera, size}; }
  // A crop stays a crop. Any other viewport becomes a whole frame.
  Viewport coarser(int new_stride) const;
  // The frame is made as coarse as it takes to have at most this many pixels along the image's longer side.
  Viewport preview(int most_pixels) const;

  // Returns which window a pixel of the image is in.
  int window_at(Int2 image_pixel) const;
  Int2 frame_pixel(Int2 image_pixel) const;
  // Returns the image's values from the frame's. Both are in rows.
  std::vector<float> excerpt(std::span<const float> frame_plane) const;
  Image excerpt(const Image& frame) const;

  int camera = 0;  // This is an index into the scene's cameras.
  Int2 size;       // A game renders the picture at this size.
  int stride = 1;  // A pixel of the frame is this many of the game's pixels wide.
  // These are the windows' top left corners in the frame. If there are several, they fill whole rows of the image, and
  // their sides are whole tiles.
  std::vector<Int2> windows;
  Int2 window_size;
};

}  // namespace lightproof::internal
