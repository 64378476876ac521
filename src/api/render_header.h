// These functions write a render's own facts to the header of its EXR, and read them back.
#pragma once

#include "io/files.h"
#include "lightproof/render.h"
#include "reference/render.h"

namespace lightproof::internal {

// Returns text such as "spp=64 time=10", which is empty if the budget has no limit.
std::string budget_text(const Budget& budget);
// Reads what budget_text() wrote, and ignores any other words.
Budget budget_from(const std::string& text);

std::string shard_text(Shard shard);
// Throws InputError unless the text is "I/N" or is empty.
Shard shard_from(const std::string& text);

void record_in_header(Render& render);
// Throws InputError unless `render` wrote the file.
Render read_render(const Path& path);

// Returns what renders must share for their samples to be of one image.
std::map<std::string, std::string> job_of(const Image& image);

// A doubt is a reason to distrust a render, and is found in the render's header.
struct Doubt {
  std::string name, warning;
};
std::vector<Doubt> doubts_of(const Image& render);
std::vector<std::string> names_of_doubts(const Image& render);

RenderResult to_result(Render render);

// Returns text such as "64 samples a pixel, error 0.5%".
std::string describe_accuracy(const Render& render);

}  // namespace lightproof::internal
