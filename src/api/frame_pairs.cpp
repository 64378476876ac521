#include "api/frame_pairs.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"

namespace lightproof::internal {

std::vector<FrameFiles> pair_frames(const Sequence& reference, const std::vector<Sequence>& tests) {
  std::vector<FrameFiles> frames;
  for (const Sequence::Frame& frame : tests.front().frames)
    frames.push_back({frame.key, reference.frames.front().file});
  const auto pair_with = [&](const Sequence& other, const auto& keep) {
    const std::string& name = other.name;
    if (other.is_one_file != tests.front().is_one_file)
      throw InputError(fmt::format("{} and {} do not pair up: one is a single image, and the other several", name,
                                   tests.front().name));
    const auto [mine, theirs] =
        std::ranges::mismatch(frames, other.frames, {}, &FrameFiles::key, &Sequence::Frame::key);
    if (mine != frames.end() && std::ranges::count(other.frames, mine->key, &Sequence::Frame::key) == 0)
      throw InputError(
          fmt::format("{} has no image for {}", name, tests.front().frames[mine - frames.begin()].file.string()));
    if (theirs != other.frames.end())
      throw InputError(fmt::format("{} has no image for {}", tests.front().name, theirs->file.string()));
    for (size_t i = 0; i < frames.size(); ++i) keep(frames[i], other.frames[i].file);
  };
  if (!reference.is_one_file) pair_with(reference, [](FrameFiles& frame, const Path& file) { frame.reference = file; });
  for (const Sequence& run : tests)
    pair_with(run, [](FrameFiles& frame, const Path& file) { frame.runs.push_back(file); });
  return frames;
}

std::vector<Sequence> regroup_by_run(const std::vector<Sequence>& tests, ImageChecks& checks) {
  if (tests.size() < 2 || !std::ranges::all_of(tests, &Sequence::is_one_file)) return tests;
  std::vector<std::string> recipes;
  std::vector<std::map<int, Path>> runs;
  for (const Sequence& test : tests) {
    std::map<std::string, std::string> header = checks.sources().header(test.name);
    if (!header.contains("method") || !header.contains("frames")) return tests;
    const std::string recipe =
        header["method"] + ' ' + header["seed"] + ' ' + header["ev100"] + ' ' + header["settings"];
    const auto run = static_cast<size_t>(std::ranges::find(recipes, recipe) - recipes.begin());
    if (run == recipes.size()) {
      recipes.push_back(recipe);
      runs.emplace_back();
    }
    const auto [duplicate, is_new] =
        runs[run].emplace(std::strtol(header["frames"].c_str(), nullptr, 10) - 1, test.name);
    if (!is_new) {
      // A file of another scene is no copy, and must reach the checks.
      if (checks.sources().header(duplicate->second)["scene_hash"] != header["scene_hash"]) return tests;
      checks.warn("duplicate " + test.name,
                  fmt::format("{} is left out: it has the seed of {}, and so is no independent run", test.name,
                              duplicate->second.string()));
    }
  }
  const bool are_single = std::ranges::all_of(runs, [](const auto& frames) { return frames.size() == 1; });
  std::vector<Sequence> regrouped;
  for (const std::map<int, Path>& frames : runs) {
    const std::string first = frames.begin()->second;
    Sequence& run = regrouped.emplace_back(
        Sequence{.is_one_file = are_single,
                 .is_in_time = !are_single,
                 .has_gaps = frames.rbegin()->first - frames.begin()->first >= std::ssize(frames),
                 .name = are_single ? first : "the run of " + first});
    for (const auto& [number, file] : frames) run.frames.push_back({are_single ? "" : std::to_string(number), file});
  }
  return regrouped;
}

Sequence as_one_run(const std::vector<Sequence>& images) {
  Sequence run{.is_in_time = true, .name = images.front().name};
  for (const Sequence& image : images) run.frames.push_back({std::to_string(run.frames.size()), image.name});
  return run;
}

}  // namespace lightproof::internal
