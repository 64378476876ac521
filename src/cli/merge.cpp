#include "console.h"
#include "options.h"

namespace lightproof::cli {

Action define_merge(const Command& command) {
  const auto shards = std::make_shared<std::vector<Path>>();
  const auto output = std::make_shared<Path>();
  command.required("FILE", *shards, "Every shard of one render, in any order");
  command.required("-o,--output", *output, "An .exr with every layer, or a tone-mapped .png");
  command.examples(
      "  lightproof render scene.json --spp 4096 --shard 0/2 -o part0.exr\n"
      "  lightproof render scene.json --spp 4096 --shard 1/2 -o part1.exr\n"
      "  lightproof merge part0.exr part1.exr -o truth.exr");
  return [shards, output] {
    merge(*shards, *output, console_context());
    return kDone;
  };
}

}  // namespace lightproof::cli
