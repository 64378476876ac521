#include "analysis/reel.h"

#include <utility>

#include "analysis/visible_share.h"
#include "core/parallel.h"
#include "io/images/image_file.h"

namespace lightproof::internal {
namespace {

// These limits keep a page's player to a few megabytes.
constexpr int kMostReelPixelsAcross = 480;
constexpr int kMostReelFrames = 48;
constexpr size_t kMostReelBytes = 3'000'000;

// A filter's blur at a moving edge would pass for a ghost. A wider blur of both pictures hides it, and keeps a lag.
std::vector<float> softened(const Signal& signal) {
  constexpr int kRadius = 3;
  const Tiling tiling(signal.size);
  const auto pass = [&](const std::vector<float>& values, Int2 step) {
    return parallel_map(values.size(), [&](size_t i) {
      const Int2 at{static_cast<int>(i) % signal.size.x, static_cast<int>(i) / signal.size.x};
      float sum = 0;
      for (int k = -kRadius; k <= kRadius; ++k) {
        sum += values[tiling.in_rows(
            {clamp(at.x + k * step.x, 0, signal.size.x - 1), clamp(at.y + k * step.y, 0, signal.size.y - 1)})];
      }
      return sum / (2 * kRadius + 1);
    });
  };
  // One box would let some of the blur through at its own sharp ends.
  const auto box = [&](const std::vector<float>& values) { return pass(pass(values, {1, 0}), {0, 1}); };
  return box(box(signal.value));
}

}  // namespace

ReelRecorder::ReelRecorder(Int2 image_size, int frame_count, double ev100) : frame_count_(frame_count), ev100_(ev100) {
  reel_.stride = divide_up(max(image_size.x, image_size.y), kMostReelPixelsAcross);
  reel_.size = size_in_blocks(image_size, reel_.stride);
  pixels_.resize(Tiling(reel_.size).pixel_count());
}

Image ReelRecorder::thinned(const Image& image) const {
  Image result(reel_.size);
  const auto thin = [&](const std::string& name) {
    if (!image.has_channel(name)) return;
    result.set_channel(name, parallel_map(pixels_.size(), [&, values = image.channel(name)](size_t i) {
                         return values[(i / reel_.size.x * image.size().x + i % reel_.size.x) * reel_.stride];
                       }));
  };
  for (const char* name : {layer::kBeauty, layer::kEmission}) {
    for (int c = 0; c < 3; ++c) thin(channel_name(name, c));
  }
  thin(layer::kLuminanceVariance);
  return result;
}

std::string ReelRecorder::picture(const Image& image) const {
  const size_t most_bytes = kMostReelBytes / 2 / min(frame_count_, kMostReelFrames);
  const Image display = to_display(image.size(), image.beauty(), ev100_);
  std::string bytes;
  for (const int quality : {96, 80, 50, 20}) {
    bytes = encode_display_image(display, "jpg", quality);
    if (bytes.size() <= most_bytes) break;
  }
  return bytes;
}

void ReelRecorder::add(const Image& image, const Image& truth, bool truth_is_new) {
  LP_ASSERT(image.size() == truth.size() && frames_seen_ < frame_count_);
  const Image small_game = thinned(image);
  const Image small_truth = thinned(truth);
  follow(Signal(small_game), Signal(small_truth), truth_is_new);
  truth_is_unshown_ = truth_is_unshown_ || truth_is_new;
  // The frames are counted from the end, so that the one which the study judges is always kept.
  const int number = frames_seen_++;
  if ((frame_count_ - 1 - number) % divide_up(frame_count_, kMostReelFrames) != 0) return;
  reel_.frames.push_back({number, picture(with_emission(small_game, small_truth)),
                          std::exchange(truth_is_unshown_, false) ? picture(small_truth) : ""});
}

void ReelRecorder::follow(const Signal& game, const Signal& truth, bool truth_is_new) {
  // The past fades over about four frames, which is between the shortest and the longest history of a filter.
  constexpr float kFading = 0.25f;
  // The truth holds still if it is within this share of its past.
  constexpr double kStill = 0.1;
  constexpr float kStandardErrors = 4;
  brightest_mean_ = max(brightest_mean_, truth.mean);
  const std::vector<float> soft_game = softened(game);
  const std::vector<float> soft_truth = softened(truth);
  parallel_for(pixels_.size(), [&](size_t i) {
    PixelHistory& pixel = pixels_[i];
    const float now = soft_truth[i];
    pixel.past = frames_seen_ == 0 ? now : mix(pixel.past, pixel.truth, kFading);
    pixel.truth = now;
    pixel.brightest = max(pixel.brightest, now);
    pixel.truth_truth += square<double>(now);
    pixel.truth_past += static_cast<double>(now) * pixel.past;
    pixel.past_past += square<double>(pixel.past);
    pixel.truth_game += static_cast<double>(now) * soft_game[i];
    pixel.past_game += static_cast<double>(pixel.past) * soft_game[i];
    const float change = abs(now - pixel.past);
    const bool is_still = square(change) <= square(kStill) * relative_error_scale(now, brightest_mean_);
    if (!is_still) pixel.largest_change = max(pixel.largest_change, change);

    const float error = game.value[i] - truth.value[i];
    const float jump = error - std::exchange(pixel.error, error);
    const auto variance = static_cast<float>(truth.variance_at(i));
    const float truths_noise = variance + std::exchange(pixel.truth_variance, variance);
    const double scale = relative_error_scale(truth.value[i], brightest_mean_);
    const float step = truth.value[i] - std::exchange(pixel.own_truth, truth.value[i]);
    const bool edge_passes = square(step) > square(kStill) * scale + square(kStandardErrors) * truths_noise;
    // Like the flicker figures, the map leaves out the first half, in which the history is still filling.
    if (!is_still || edge_passes || 2 * frames_seen_ < frame_count_) return;
    pixel.squared_flicker += static_cast<float>((square(jump) - (truth_is_new ? truths_noise : 0)) / scale);
    ++pixel.still_frames;
  });
}

Reel ReelRecorder::result() const {
  Reel reel = reel_;
  reel.ghosting = parallel_map(pixels_.size(), [&](size_t i) {
    const PixelHistory& pixel = pixels_[i];
    const double determinant = pixel.truth_truth * pixel.past_past - square(pixel.truth_past);
    if (pixel.largest_change == 0 || determinant <= 0) return 0.0;
    const double lingers = (pixel.truth_truth * pixel.past_game - pixel.truth_past * pixel.truth_game) / determinant;
    return saturate(lingers) * pixel.largest_change / sqrt(relative_error_scale(pixel.brightest, brightest_mean_));
  });
  reel.flicker = parallel_map(pixels_.size(), [&](size_t i) {
    return safe_sqrt(pixels_[i].squared_flicker / static_cast<float>(max(pixels_[i].still_frames, 1)));
  });
  return reel;
}

}  // namespace lightproof::internal
