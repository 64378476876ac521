#include "io/images/sequence.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"

namespace lightproof::internal {
namespace {

// Splits a file's name around the last run of `characters` in its stem.
struct SplitName {
  SplitName(const Path& file, const char* characters) {
    const std::string stem = file.stem();
    const size_t end = stem.find_last_of(characters) + 1;
    const size_t start = end == 0 ? 0 : stem.find_last_not_of(characters, end - 1) + 1;
    before = stem.substr(0, start);
    run = stem.substr(start, end - start);
    after = stem.substr(end) + file.extension().string();
  }

  // Returns the number without its padding, so that 0007 and 7 are one frame.
  std::string number() const { return run.substr(std::min(run.find_first_not_of('0'), run.size() - 1)); }

  std::string before, run, after;
};

constexpr const char* kDigits = "0123456789";

std::vector<Path> images_in(const Path& folder) {
  static const std::set<std::string> extensions{".exr", ".hdr",  ".png", ".jpg", ".jpeg",
                                                ".tif", ".tiff", ".pfm", ".bmp"};
  std::vector<Path> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const Path name = entry.path().filename();
    if (extensions.contains(extension_of(name)) && !name.string().starts_with('.')) files.push_back(folder / name);
  }
  return files;
}

}  // namespace

bool is_numbered(const Path& name) { return !SplitName(name, "#").run.empty(); }

Path numbered(const Path& name, int frame) {
  const SplitName parts(name, "#");
  return name.parent_path() / fmt::format("{}{:0{}}{}", parts.before, frame, parts.run.size(), parts.after);
}

std::vector<Path> frame_files(const Path& name, int frames) {
  if (!is_numbered(name)) return {name};
  std::vector<Path> files(frames);
  for (int frame = 0; frame < frames; ++frame) files[frame] = numbered(name, frame);
  return files;
}

Sequence find_images(const Path& name) {
  const bool is_folder = std::filesystem::is_directory(name);
  if (!is_folder && (std::filesystem::exists(name) || !is_numbered(name)))
    return {.frames = {{"", name}}, .is_one_file = true, .name = name};
  Sequence sequence{.is_in_time = true, .name = name};
  const std::vector<Path> files = images_in(is_folder ? name : name.parent_path());
  if (is_folder) {
    sequence.is_in_time = std::ranges::all_of(files, [&](const Path& file) {
      const SplitName parts(file, kDigits);
      const SplitName first(files.front(), kDigits);
      return !parts.run.empty() && parts.before == first.before && parts.after == first.after;
    });
    for (const Path& file : files)
      sequence.frames.push_back({sequence.is_in_time ? SplitName(file, kDigits).number() : file.stem().string(), file});
  } else {
    const SplitName pattern(name, "#");
    for (const Path& file : files) {
      const std::string text = file.filename();
      const size_t fixed = pattern.before.size() + pattern.after.size();
      if (text.size() <= fixed || !text.starts_with(pattern.before) || !text.ends_with(pattern.after)) continue;
      const std::string digits = text.substr(pattern.before.size(), text.size() - fixed);
      if (digits.find_first_not_of(kDigits) == std::string::npos)
        sequence.frames.push_back({SplitName(digits, kDigits).number(), file});
    }
  }
  if (sequence.frames.empty())
    throw InputError(name.string() + (is_folder ? ": holds no images" : ": matches no file"));
  std::ranges::sort(sequence.frames, {}, [&](const Sequence::Frame& frame) {
    return std::tuple(sequence.is_in_time ? frame.key.size() : 0, frame.key, frame.file);
  });
  const auto duplicate = std::ranges::adjacent_find(sequence.frames, {}, &Sequence::Frame::key);
  if (duplicate != sequence.frames.end())
    throw InputError(fmt::format("{} and {} would both stand for one image", duplicate->file.string(),
                                 (duplicate + 1)->file.string()));
  const auto number = [](const Sequence::Frame& frame) { return std::strtod(frame.key.c_str(), nullptr); };
  sequence.has_gaps = sequence.is_in_time && number(sequence.frames.back()) - number(sequence.frames.front()) >=
                                                 static_cast<double>(sequence.frames.size());
  return sequence;
}

}  // namespace lightproof::internal
