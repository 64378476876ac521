// Rendering the reference image.
#pragma once

#include "lightproof/scene.h"

namespace lightproof {

enum class Lighting : uint8_t {
  kAll,       // The path tracer finds all light.
  kDirect,    // This is what a real-time direct-lighting pass answers for.
  kIndirect,  // This is the light that has bounced, which real-time global illumination answers for.
};

// Several machines can each take one of `count` shares of a job.
struct Share {
  int index = 0, count = 1;
};

struct RenderOptions {
  Lighting lighting = Lighting::kAll;
  uint64_t seed = 0;
  // This is the moment of an animated scene to show, or that of a sequence's last frame.
  std::optional<double> at_s;
  // Only this part of the image is rendered. For a given number of samples, it has the whole image's values.
  std::optional<Rectangle> crop;

  // A render stops at the first of these limits. Without any, direct light is taken to an error of 0.5%, and paths to
  // 64 samples a pixel. The error is the root mean square of the pixels' relative standard errors.
  std::optional<int> samples_per_pixel;
  std::optional<double> target_error;
  std::optional<double> time_limit_s;

  std::optional<int> bounces;
  // The filter is "center", "box" or "gaussian". All light defaults to the last, and the other two kinds to the first.
  std::string filter;

  // If there is an output, the image is written there, and checkpoints are kept beside it. A name with #### in it makes
  // a sequence.
  Path output;
  std::optional<int> frames;
  double frames_per_second = 60;
  // A render resumes from its checkpoint, or adds samples to a finished output.
  bool resume = false;
  std::optional<double> checkpoint_every_s;
  Share shard;
};

struct RenderResult {
  Image image;  // For a sequence, this is the last frame.
  double samples_per_pixel = 0;
  std::optional<double> relative_error;
  bool was_stopped = false;
};

// If it is cancelled, it still gives every pixel a sample and returns that image, with `was_stopped` set.
RenderResult render(const Scene& scene, const RenderOptions& options = {}, const Context& context = {});

// Joins every shard of one render, and writes the image to `output` unless that is empty.
RenderResult merge(const std::vector<Path>& shards, const Path& output = {}, const Context& context = {});

}  // namespace lightproof
