// Several images under one name: a folder, or a name with '#' where each frame's number goes.
#pragma once

#include <vector>

#include "io/files.h"

namespace lightproof::internal {

bool is_numbered(const Path& name);

// Puts the frame's number in place of the last run of '#'.
Path numbered(const Path& name, int frame);

// The files for frames from 0, or just `name` if that is not numbered.
std::vector<Path> frame_files(const Path& name, int frames);

struct Sequence {
  struct Frame {
    std::string key;  // what pairs it with a frame of another sequence: its number, or else its name
    Path file;
  };

  std::vector<Frame> frames;  // in order
  bool is_one_file = false;
  bool is_in_time = false;  // rather than a folder of unrelated images
  bool has_gaps = false;
  std::string name;  // for messages
};

// Throws InputError if the name finds no image.
Sequence find_images(const Path& name);

}  // namespace lightproof::internal
