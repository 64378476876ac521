// Owns a render's sums, and turns them into an image and an error.
#pragma once

#include "device/device.h"
#include "device/film_view.h"

namespace lightproof {

class Film {
 public:
  Film(Device device, Int2 size, std::vector<std::string> light_groups);

  // Forgets every sample. From now on a batch takes `batch_sizes[tile]` samples of each pixel.
  void restart(std::vector<int> batch_sizes);
  void finish_batch() { ++view_.batch_count; }

  // Sets aside what the film holds as exact. It survives restart(), and is part of every later image.
  void keep_as_exact();

  const FilmView& view() const { return view_; }
  double mean_batch_size() const;

  // The relative variance of each tile's pixels, summed. It needs two batches.
  std::vector<double> relative_variances() const;
  // The root mean square of the relative standard error.
  double relative_error() const;

  Image develop(bool with_indirect_layers) const;

 private:
  Image develop_sums(bool with_indirect_layers) const;

  Device device_;
  std::vector<std::string> light_groups_;
  std::vector<int> batch_sizes_;
  Buffer<double> sums_;
  Buffer<int> device_batch_sizes_;
  Buffer<float> exact_luminance_;
  Image exact_;
  FilmView view_;
};

}  // namespace lightproof
