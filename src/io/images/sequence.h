// A sequence is several images under one name: a folder, or a name with '#' where each frame's number goes.
#pragma once

#include <vector>

#include "io/files.h"

namespace lightproof::internal {

bool is_numbered(const Path& name);

// Puts the frame's number in place of the last run of '#'.
Path numbered(const Path& name, int frame);

// Returns the files for the frames from 0 on, or just `name` if it is not numbered.
std::vector<Path> frame_files(const Path& name, int frames);

struct Sequence {
  struct Frame {
    std::string key;  // The key, a number or else a name, pairs the frame with one of another sequence.
    Path file;
  };

  std::vector<Frame> frames;  // The frames are sorted by key.
  bool is_one_file = false;
  bool is_in_time = false;  // This is false for a folder of unrelated images.
  bool has_gaps = false;
  std::string name;  // Messages use this name.
};

// Throws InputError if the name finds no image.
Sequence find_images(const Path& name);

}  // namespace lightproof::internal
