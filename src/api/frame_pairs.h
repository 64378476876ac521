// These functions decide which files of a comparison show the same moment, and which are independent runs.
#pragma once

#include "api/image_checks.h"
#include "io/images/sequence.h"

namespace lightproof::internal {

// These files show one moment: there is a reference, and an image from each run.
struct FrameFiles {
  std::string key;
  Path reference;
  std::vector<Path> runs;
};

// Throws InputError unless every sequence has the same frames. A single reference serves them all.
std::vector<FrameFiles> pair_frames(const Sequence& reference, const std::vector<Sequence>& tests);

// A shell expands `frame.*.exr` to names that look like independent runs. Where the files' headers show otherwise, this
// function returns a sequence for each true run.
std::vector<Sequence> regroup_by_run(const std::vector<Sequence>& tests, ImageChecks& checks);

// Returns the single images as the frames of one run, in the order given.
Sequence as_one_run(const std::vector<Sequence>& images);

}  // namespace lightproof::internal
