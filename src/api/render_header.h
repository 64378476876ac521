// A render's own facts, to and from the header of its EXR.
#pragma once

#include "io/files.h"
#include "lightproof/render.h"
#include "reference/render.h"

namespace lightproof::internal {

// As in "spp=64 time=10"; empty if it has no limit.
std::string budget_text(const Budget& budget);
// Other words are passed over.
Budget budget_from(const std::string& text);

std::string shard_text(Shard shard);
// Throws InputError unless it is "I/N".
Shard shard_from(const std::string& text);

void record_in_header(Render& render);
// Throws InputError unless `render` wrote the file.
Render read_render(const Path& path);

// What renders must share for their samples to be of one image.
std::map<std::string, std::string> job_of(const Image& image);

// A reason to distrust a render, which its header gives.
struct Doubt {
  std::string name, warning;
};
std::vector<Doubt> doubts_of(const Image& render);
std::vector<std::string> names_of_doubts(const Image& render);

RenderResult to_result(Render render);

// Such as "64 samples a pixel, error 0.5%".
std::string describe_accuracy(const Render& render);

}  // namespace lightproof::internal
