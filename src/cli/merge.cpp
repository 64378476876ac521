#include <fmt/ranges.h>

#include "cli/checkpoints.h"
#include "cli/console.h"
#include "cli/render_header.h"
#include "cli/workspace.h"
#include "core/error.h"
#include "io/read_image.h"
#include "reference/combine.h"

namespace lightproof {
namespace {

struct MergeOptions {
  std::vector<std::string> shards;
  std::string output;
};

// From their headers alone, so that a mistake costs no time.
void check_shards(const std::vector<std::string>& files) {
  std::map<int, std::string> given;
  CheckpointHeader common;
  int count = 1;
  for (const std::string& file : files) {
    CheckpointHeader header = read_header(file);
    if (!header.contains("batches")) throw InputError(file + ": is not an EXR from `lightproof render`");
    if (header.contains("stopped_early"))
      throw InputError(file + ": was stopped before it was done; finish it with `render --resume`");
    if (!header.contains("shard") && files.size() > 1)
      throw InputError(file + ": is a whole image, not a shard from `render --shard`");
    const Shard shard = shard_from(header["shard"]);
    header["number of shards"] = std::to_string(shard.count);
    if (given.empty()) {
      count = shard.count;
      for (const char* key :
           {"scene_hash", "light_groups", "mode", "seed", "settings", file_fact::kSize, "number of shards"})
        common[key] = header[key];
    }
    if (const std::string difference = how_jobs_differ(header, common); !difference.empty())
      throw InputError(fmt::format("{}: does not belong with {}: {}", file, files.front(), difference));
    if (const auto [twin, is_new] = given.emplace(shard.index, file); !is_new)
      throw InputError(fmt::format("shard {} is repeated: {} and {}", shard_text(shard), twin->second, file));
  }
  std::vector<std::string> missing;
  for (int index = 0; index < count; ++index) {
    if (!given.contains(index)) missing.push_back(shard_text({index, count}));
  }
  if (!missing.empty())
    throw InputError(
        fmt::format("{} missing: {}", missing.size() == 1 ? "a shard is" : "shards are", fmt::join(missing, ", ")));
}

ExitStatus merge(const MergeOptions& options) {
  check_image_name(options.output);
  check_writable(options.output);
  check_not_an_input(options.output, {options.shards.begin(), options.shards.end()});
  check_shards(options.shards);
  Render whole = read_render(options.shards.front());
  for (const std::string& file : std::span(options.shards).subspan(1)) add_shard(whole, read_render(file));

  std::map<std::string, std::string>& header = whole.image.header;
  header.erase("shard");
  summarise(whole, budget_from(header["settings"]));
  record_in_header(whole);
  if (!header.contains("ev100")) header["ev100"] = fmt::to_string(meter_ev100(whole.image));
  write_image(options.output, whole.image, std::stod(header["ev100"]));
  tell("Merged: ", describe_accuracy(whole));
  for (const Doubt& doubt : doubts_of(whole.image)) warn(doubt.warning);
  fmt::print("{}\n", options.output);
  return kDone;
}

}  // namespace

Action define_merge(const Command& command) {
  const auto options = std::make_shared<MergeOptions>();
  command.required("FILE", options->shards, "Every shard of one render, in any order");
  command.required("-o,--output", options->output, "An .exr with every layer, or a tone-mapped .png");
  command.examples(
      "  lightproof render scene.json --spp 4096 --shard 0/2 -o part0.exr\n"
      "  lightproof render scene.json --spp 4096 --shard 1/2 -o part1.exr\n"
      "  lightproof merge part0.exr part1.exr -o truth.exr");
  return [options] { return merge(*options); };
}

}  // namespace lightproof
