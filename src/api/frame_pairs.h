// Which files of a comparison show one moment, and which are independent runs.
#pragma once

#include "api/image_checks.h"
#include "io/images/sequence.h"

namespace lightproof::internal {

// One moment: a reference, and each run's image of it.
struct FrameFiles {
  std::string key;
  Path reference;
  std::vector<Path> runs;
};

// Throws InputError unless every sequence has the same frames. A single reference serves them all.
std::vector<FrameFiles> pair_frames(const Sequence& reference, const std::vector<Sequence>& tests);

// A shell expands `frame.*.exr` to names that look like independent runs. Where the files' headers show otherwise, this
// gives a sequence for each true run.
std::vector<Sequence> regroup_by_run(const std::vector<Sequence>& tests, ImageChecks& checks);

// Single images as the frames of one run, in the order given.
Sequence as_one_run(const std::vector<Sequence>& images);

}  // namespace lightproof::internal
