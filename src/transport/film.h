// A Film owns a render's sums, and turns them into an image and an error estimate.
#pragma once

#include "device/device.h"
#include "scene/viewport.h"
#include "transport/film_view.h"

namespace lightproof::internal {

class Film {
 public:
  Film(Device device, const Viewport& viewport, const std::vector<std::string>& light_groups,
       bool with_indirect_layers = false);

  // Discards every sample. From now on a batch takes `batch_sizes[tile]` samples of each pixel. Tiles with a size of 0
  // are not part of the image.
  void restart(std::vector<int> batch_sizes);
  // Records that `tiles` more tiles have finished the current batch.
  void advance(int tiles);

  // Sets aside the film's contents as an exact part of the image, which survives restart().
  void keep_as_exact();
  // Includes another film's light and variance in all later results. `partner` must outlive this film.
  void include(const Film& partner) { partner_ = &partner; }

  const FilmView& view() const { return view_; }
  KeptPart kept() const;
  const std::vector<int>& batch_sizes() const { return batch_sizes_; }
  double mean_batch_size() const;
  bool has_variance() const { return view_.batch_count != 1 && (partner_ == nullptr || partner_->has_variance()); }

  // Returns the mean luminance that errors are relative to; see reflected_or_all().
  double mean_luminance() const;
  // Returns each tile's error sums, relative to the whole image's light. A variance needs two batches.
  std::vector<TileError> measure() const { return measure(mean_luminance()); }

  // Returns the image. `work_per_sample` scales each tile's sample count, where a sample takes each light several
  // times.
  Image develop(std::span<const float> work_per_sample = {}) const;

  void transfer(StateStream& state);

 private:
  // Names a channel of the image, and says how to compute it.
  struct Output {
    std::string name;
    DevelopChannel recipe;
  };

  void list_outputs(const std::vector<std::string>& light_groups, bool with_indirect_layers);
  size_t place_of(const std::string& name) const;
  void add_to(float* plane, DevelopChannel recipe) const;
  std::vector<TileError> measure(double mean_luminance) const;

  Device device_;
  std::vector<Output> outputs_;
  std::vector<int> batch_sizes_;
  Buffer<double> sums_;
  Buffer<int> device_batch_sizes_;
  Buffer<Int2> tile_corners_;
  Buffer<float> kept_;  // This holds a plane for each output, once an exact part has been kept.
  const Film* partner_ = nullptr;
  FilmView view_;
};

}  // namespace lightproof::internal
