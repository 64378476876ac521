#include "api/outputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "io/images/sequence.h"

namespace lightproof::internal {

void check_not_an_input(const Path& output, const std::set<Path>& inputs) {
  std::error_code missing;
  if (std::ranges::any_of(inputs,
                          [&](const Path& input) { return std::filesystem::equivalent(output, input, missing); })) {
    throw InputError(output.string() + ": is one of the inputs, and will not be overwritten");
  }
}

void check_outputs(const std::vector<Path>& files, const std::set<Path>& inputs) {
  for (const Path& file : files) {
    check_writable(file);
    check_not_an_input(file, inputs);
  }
}

void check_outputs_within(const Path& folder, const std::vector<Path>& names, const std::set<Path>& inputs) {
  for (const Path& name : names) {
    check_not_an_input(folder / name, inputs);
    check_writable(folder / name, true);
  }
}

void check_image_name(const Path& output) {
  if (extension_of(output) != ".exr" && extension_of(output) != ".png") {
    throw InputError(output.string() + ": the output's name must end in .exr or .png");
  }
}

void check_frames_are_own(const Path& output, const std::vector<Path>& frames, const char* mark) {
  if (!is_numbered(output) || extension_of(output) != ".exr") return;
  for (const Path& frame : frames) {
    if (std::filesystem::exists(frame) && !std::filesystem::is_empty(frame) && !read_header(frame).contains(mark))
      throw InputError(frame.string() +
                       ": is not this command's own, so it will not be replaced. Move it, or choose another name");
  }
}

void warn_of_later_frames(const Path& output, int frames, const Messenger& messenger) {
  if (is_numbered(output) && std::filesystem::exists(numbered(output, frames)))
    messenger.warn(numbered(output, frames).string() + " and any later frames are left from another run");
}

void write_image(const Path& output, const Image& image, double ev100) {
  if (extension_of(output) == ".png") {
    Image shown = to_display(image.size(), image.beauty(), ev100);
    shown.header["ev100"] = fmt::to_string(ev100);
    write_file(output, encode_display_image(shown, "png"));
  } else {
    write_exr(output, image);
  }
}

}  // namespace lightproof::internal
