#include "transport/film.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"

namespace lightproof::internal {

using Divisor = DevelopChannel::Divisor;
constexpr int kAlone = DevelopChannel::kNoChannel;

Film::Film(Device device, const Viewport& viewport, const std::vector<std::string>& light_groups,
           bool with_indirect_layers)
    : device_(std::move(device)) {
  view_.tiling = Tiling(viewport.image_size());
  std::vector<Int2> corners(viewport.is_whole() ? 0 : view_.tiling.tile_count());
  for (int tile = 0; tile < std::ssize(corners); ++tile)
    corners[tile] = viewport.frame_pixel(view_.tiling.tile_at(tile) * kTileSize);
  tile_corners_ = device_.upload(corners);
  view_.tile_corners = tile_corners_.data();
  const bool is_whole = with_indirect_layers || !light_groups.empty();
  view_.channel_count = is_whole ? kLightGroups + 3 * static_cast<int>(light_groups.size()) : kIndirectDiffuse;
  view_.sums = device_.allocate(sums_, static_cast<size_t>(view_.tiling.padded_count()) * view_.channel_count);
  view_.batch_size = device_.allocate(device_batch_sizes_, view_.tiling.tile_count());
  list_outputs(light_groups, with_indirect_layers);
}

void Film::list_outputs(const std::vector<std::string>& light_groups, bool with_indirect_layers) {
  const auto add = [&](const std::string& name, int channel, Divisor divisor, int second = kAlone) {
    outputs_.push_back({name, {.channel = channel, .divisor = divisor, .second_channel = second}});
  };
  const auto add_layer = [&](const std::string& name, int channel, int second = kAlone,
                             Divisor divisor = Divisor::kSamples) {
    for (int c = 0; c < 3; ++c)
      add(channel_name(name, c), channel + c, divisor, second == kAlone ? kAlone : second + c);
  };
  add_layer(layer::kBeauty, kBatchMean, kAlone, Divisor::kOne);
  add_layer(layer::kVariance, kBatchSquares, kAlone, Divisor::kBatchPairs);
  add(layer::kLuminanceVariance, kBatchSquares + 3, Divisor::kBatchPairs);
  add(layer::kDiffuseVariance, kLobeSquares, Divisor::kBatchPairs);
  add(layer::kSpecularVariance, kLobeSquares + 1, Divisor::kBatchPairs);
  add_layer(layer::kEmission, kEmitted);
  add_layer(layer::kAlbedo, kAlbedo);
  add_layer(layer::kNormal, kNormal);
  add(layer::kDepth, kDepth, Divisor::kHits);
  for (int group = 0; group < std::ssize(light_groups); ++group)
    add_layer("light_" + light_groups[group], kLightGroups + 3 * group);
  // The four sums become two splits of the same light: by lobe, and by number of bounces.
  add_layer(layer::kDiffuse, kDirectDiffuse, with_indirect_layers ? int{kIndirectDiffuse} : kAlone);
  add_layer(layer::kSpecular, kDirectSpecular, with_indirect_layers ? int{kIndirectSpecular} : kAlone);
  if (!with_indirect_layers) return;
  add_layer("direct", kDirectDiffuse, kDirectSpecular);
  add_layer("indirect", kIndirectDiffuse, kIndirectSpecular);
}

size_t Film::place_of(const std::string& name) const {
  return (std::ranges::find(outputs_, name, &Output::name) - outputs_.begin()) * view_.tiling.pixel_count();
}

KeptPart Film::kept() const {
  const auto plane = [&](const char* name) { return kept_.size() == 0 ? nullptr : kept_.data() + place_of(name); };
  return {{plane("R"), plane("G"), plane("B")}, {plane("emission.R"), plane("emission.G"), plane("emission.B")}};
}

void Film::add_to(float* plane, DevelopChannel recipe) const {
  if (partner_ != nullptr) partner_->add_to(plane, recipe);
  if (view_.batch_count < (recipe.divisor == Divisor::kBatchPairs ? 2 : 1) || recipe.channel >= view_.channel_count)
    return;
  if (recipe.second_channel >= view_.channel_count) recipe.second_channel = kAlone;
  recipe.film = view_;
  recipe.out = plane;
  device_.launch(view_.tiling.padded_count(), recipe);
}

void Film::restart(std::vector<int> batch_sizes) {
  LP_ASSERT(std::ssize(batch_sizes) == view_.tiling.tile_count());
  if (view_.batch_count > 0 || view_.tiles_ahead > 0) sums_.clear();
  view_.batch_count = view_.tiles_ahead = 0;
  batch_sizes_ = std::move(batch_sizes);
  device_batch_sizes_.write(batch_sizes_);
}

void Film::advance(int tiles) {
  LP_ASSERT(tiles > 0 && view_.tiles_ahead + tiles <= view_.tiling.tile_count());
  view_.tiles_ahead += tiles;
  if (view_.tiles_ahead < view_.tiling.tile_count()) return;
  view_.tiles_ahead = 0;
  ++view_.batch_count;
}

void Film::keep_as_exact() {
  device_.allocate(kept_, outputs_.size() * view_.tiling.pixel_count());
  for (const auto& [name, recipe] : outputs_) add_to(kept_.data() + place_of(name), recipe);
  restart(batch_sizes_);
}

void Film::transfer(StateStream& state) {
  bool has_kept = kept_.size() > 0;
  state(view_.batch_count, view_.tiles_ahead, batch_sizes_, has_kept);
  if (state.is_restoring) device_batch_sizes_.write(batch_sizes_);
  if (state.is_restoring && has_kept) device_.allocate(kept_, outputs_.size() * view_.tiling.pixel_count());
  if (view_.batch_count > 0 || view_.tiles_ahead > 0) sums_.transfer(state);
  kept_.transfer(state);
}

double Film::mean_batch_size() const {
  return std::accumulate(batch_sizes_.begin(), batch_sizes_.end(), 0.0) /
         static_cast<double>(std::ssize(batch_sizes_) - std::ranges::count(batch_sizes_, 0));
}

std::vector<TileError> Film::measure(double mean_luminance) const {
  const Buffer<TileError> errors = device_.allocate<TileError>(view_.tiling.tile_count());
  device_.launch(view_.tiling.tile_count(), MeasureTile{view_, partner_ != nullptr ? partner_->view_ : FilmView{},
                                                        kept(), mean_luminance, errors.data()});
  return errors.read();
}

double Film::mean_luminance() const {
  double sum = 0;
  double emitted = 0;
  double pixels = 0;
  for (const TileError& tile : measure(0)) {
    sum += tile.luminance;
    emitted += tile.emitted;
    pixels += tile.pixels;
  }
  return reflected_or_all(sum - emitted, sum) / pixels;
}

Image Film::develop(std::span<const float> work_per_sample) const {
  std::vector<std::string> names;
  for (const Output& output : outputs_) {
    // Variance channels are left out unless every part has a variance, since one part's must not pass for the whole's.
    if (has_variance() || output.recipe.divisor != Divisor::kBatchPairs) names.push_back(output.name);
  }
  Image image(view_.tiling.size);
  image.add_channels(names);
  Buffer<float> plane = device_.allocate<float>(image.pixel_count());
  for (const auto& [name, recipe] : outputs_) {
    if (!image.has_channel(name)) continue;
    if (kept_.size() > 0) {
      device_.backend().copy_within_device(plane.data(), kept_.data() + place_of(name), plane.size() * sizeof(float));
    } else {
      plane.clear();
    }
    add_to(plane.data(), recipe);
    plane.read_into(image.add_channel(name));
  }
  if (view_.batch_count == 0) return image;

  const std::span<float> samples = image.add_channel(layer::kSamples);
  for_each_tiled_pixel(view_.tiling, [&](size_t i, int index) {
    const int tile = index / kTilePixels;
    samples[i] = static_cast<float>(batch_sizes_[tile]) *
                 static_cast<float>(view_.batch_count + (tile < view_.tiles_ahead ? 1 : 0)) *
                 (work_per_sample.empty() ? 1 : work_per_sample[tile]);
  });
  return image;
}

}  // namespace lightproof::internal
