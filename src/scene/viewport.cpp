#include "scene/viewport.h"

#include "core/parallel.h"

namespace lightproof::internal {

Int2 Viewport::frame_size() const {
  return {max((size.x + stride / 2) / stride, 1), max((size.y + stride / 2) / stride, 1)};
}

Int2 Viewport::image_size() const {
  if (is_whole()) return frame_size();
  const auto count = static_cast<int>(windows.size());
  LP_ASSERT(count < kWindowsAcross || count % kWindowsAcross == 0);
  return {window_size.x * min(count, kWindowsAcross), window_size.y * divide_up(count, kWindowsAcross)};
}

Viewport Viewport::coarser(int new_stride) const {
  Viewport result{camera, size, new_stride};
  if (!is_crop()) return result;
  const Int2 last = result.frame_size() - Int2{1, 1};
  const auto scaled = [&](Int2 p) {
    return Int2{min(p.x * stride / new_stride, last.x), min(p.y * stride / new_stride, last.y)};
  };
  result.windows = {scaled(windows[0])};
  result.window_size = scaled(windows[0] + window_size - Int2{1, 1}) - result.windows[0] + Int2{1, 1};
  return result;
}

Viewport Viewport::preview(int most_pixels) const {
  const Int2 extent = is_crop() ? window_size * stride : size;
  return coarser(divide_up(max(extent.x, extent.y), most_pixels));
}

int Viewport::window_at(Int2 image_pixel) const {
  return image_pixel.y / window_size.y * kWindowsAcross + image_pixel.x / window_size.x;
}

Int2 Viewport::frame_pixel(Int2 image_pixel) const {
  if (is_whole()) return image_pixel;
  return windows[window_at(image_pixel)] + Int2{image_pixel.x % window_size.x, image_pixel.y % window_size.y};
}

std::vector<float> Viewport::excerpt(std::span<const float> frame_plane) const {
  const Tiling frame(frame_size());
  LP_ASSERT(frame_plane.size() == frame.pixel_count());
  return parallel_map(image_pixel_count(), [&, width = static_cast<size_t>(image_size().x)](size_t i) {
    return frame_plane[frame.in_rows(frame_pixel({static_cast<int>(i % width), static_cast<int>(i / width)}))];
  });
}

Image Viewport::excerpt(const Image& frame) const {
  Image image(image_size());
  for (const auto& [name, values] : frame.channels()) image.set_channel(name, excerpt(values));
  return image;
}

}  // namespace lightproof::internal
