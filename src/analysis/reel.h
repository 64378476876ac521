// A reel holds small copies of a moving scene's frames, with maps of where the method ghosts and flickers.
#pragma once

#include "analysis/signal.h"

namespace lightproof::internal {

struct Reel {
  // Both pictures are JPEG files. The truth is empty if it is that of the frame before.
  struct Frame {
    int number = 0;
    std::string game, truth;
  };

  Int2 size;
  int stride = 1;  // The reel has every so many of the image's pixels, since averaging them would hide the noise.
  std::vector<Frame> frames;
  // Ghosting is the most light that lingers after a change, as a share of the pixel's light at its brightest.
  std::vector<float> ghosting;
  // Flicker is the root mean square of the relative error's change from one frame to the next, while the truth holds.
  std::vector<float> flicker;
};

class ReelRecorder {
 public:
  ReelRecorder(Int2 image_size, int frame_count, double ev100);

  // `image` is a method's frame, without emission. `truth_is_new` says that `truth` is not the last frame's.
  void add(const Image& image, const Image& truth, bool truth_is_new);
  Reel result() const;

 private:
  // A frame is fitted, by least squares, as a blend of the present truth and the truth's recent past. A steady bias
  // then goes to the present's part, noise goes to neither, and the past's part is the ghost.
  struct PixelHistory {
    float truth = 0, past = 0, brightest = 0, largest_change = 0;
    double truth_truth = 0, truth_past = 0, past_past = 0, truth_game = 0, past_game = 0;
    // The fields above are of softened pictures, and those below are of the pixel alone.
    float own_truth = 0, error = 0, truth_variance = 0, squared_flicker = 0;
    int still_frames = 0;
  };

  Image thinned(const Image& image) const;
  void follow(const Signal& game, const Signal& truth, bool truth_is_new);
  std::string picture(const Image& image) const;

  int frame_count_;
  double ev100_;
  int frames_seen_ = 0;
  bool truth_is_unshown_ = true;
  double brightest_mean_ = 0;
  std::vector<PixelHistory> pixels_;
  Reel reel_;
};

}  // namespace lightproof::internal
