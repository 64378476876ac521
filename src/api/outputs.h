// These functions check and write a job's output files.
#pragma once

#include <set>

#include "api/messenger.h"
#include "core/image.h"
#include "io/files.h"

namespace lightproof::internal {

// These checks throw InputError.
void check_not_an_input(const Path& output, const std::set<Path>& inputs);
// Each file must be writable, and must be none of `inputs`.
void check_outputs(const std::vector<Path>& files, const std::set<Path>& inputs);
// Does what check_outputs() does for files within a folder, which need not exist yet.
void check_outputs_within(const Path& folder, const std::vector<Path>& names, const std::set<Path>& inputs);
// The name must end in .exr or .png.
void check_image_name(const Path& output);
// A numbered name stands for files that the user has not named, so any that exist must have `mark` in their headers.
void check_frames_are_own(const Path& output, const std::vector<Path>& frames, const char* mark);

// An earlier and longer run leaves frames that the same numbered name would take for part of this one.
void warn_of_later_frames(const Path& output, int frames, const Messenger& messenger);
// A PNG is tone-mapped, and records its exposure.
void write_image(const Path& output, const Image& image, double ev100);

}  // namespace lightproof::internal
