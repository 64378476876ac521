// Owns a render's sums, and turns them into an image and an error.
#pragma once

#include "device/device.h"
#include "transport/film_view.h"

namespace lightproof::internal {

class Film {
 public:
  Film(Device device, Int2 size, const std::vector<std::string>& light_groups, bool with_indirect_layers = false);

  // Forgets every sample. From now on a batch takes `batch_sizes[tile]` samples of each pixel; tiles with none are no
  // part of the image.
  void restart(std::vector<int> batch_sizes);
  // So many more tiles have taken the batch in hand.
  void advance(int tiles);

  // Sets aside what the film holds, as a part of the image that is exact. It survives restart().
  void keep_as_exact();
  // Counts another film's light, and its variance, in all that follows. That film must outlive this one.
  void include(const Film& partner) { partner_ = &partner; }

  const FilmView& view() const { return view_; }
  KeptPart kept() const;
  const std::vector<int>& batch_sizes() const { return batch_sizes_; }
  double mean_batch_size() const;
  bool has_variance() const { return view_.batch_count != 1 && (partner_ == nullptr || partner_->has_variance()); }

  // The mean that errors are relative to; see reflected_or_all().
  double mean_luminance() const;
  // Each tile's sums, relative to the whole image's light. A variance needs two batches.
  std::vector<TileError> measure() const { return measure(mean_luminance()); }

  // `work_per_sample` scales each tile's count of samples, where one stands for several of each light.
  Image develop(std::span<const float> work_per_sample = {}) const;

  void transfer(StateStream& state);

 private:
  // A channel of the image, and how to find it.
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
  Buffer<float> kept_;  // a plane for each output, once a part has been kept
  const Film* partner_ = nullptr;
  FilmView view_;
};

}  // namespace lightproof::internal
