// The library's version, and help for a program whose main job is to run Lightproof.
#pragma once

namespace lightproof {

const char* version();

// Sets the whole process's allocator for large images, and makes a limit on file sizes an ordinary write error.
void tune_process();

bool standard_error_is_a_terminal();

}  // namespace lightproof
