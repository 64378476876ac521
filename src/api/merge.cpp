#include <fmt/ranges.h>

#include "api/checkpoints.h"
#include "api/outputs.h"
#include "api/render_header.h"
#include "core/error.h"
#include "io/images/read_image.h"
#include "reference/combine.h"

namespace lightproof::internal {
namespace {

// Checks the shards from their headers alone, so that a mistake costs no time.
void check_shards(const std::vector<Path>& files) {
  if (files.empty()) throw InputError("there are no shards to merge");
  std::map<int, std::string> given;
  CheckpointHeader common;
  int count = 1;
  for (const Path& path : files) {
    const std::string file = path.string();
    CheckpointHeader header = read_header(file);
    if (!header.contains("batches")) throw InputError(file + ": is not an EXR from Lightproof's reference");
    if (header.contains("stopped_early"))
      throw InputError(file + ": was stopped before it was done; resume its render to finish it");
    if (!header.contains("shard") && files.size() > 1) throw InputError(file + ": is a whole image, not a shard");
    const Shard shard = shard_from(header["shard"]);
    header["number of shards"] = std::to_string(shard.count);
    if (given.empty()) {
      count = shard.count;
      for (const char* key :
           {"scene_hash", "light_groups", "mode", "seed", "settings", "crop", file_fact::kSize, "number of shards"})
        common[key] = header[key];
    }
    if (const std::string difference = how_jobs_differ(header, common); !difference.empty())
      throw InputError(fmt::format("{}: does not belong with {}: {}", file, files.front().string(), difference));
    if (const auto [duplicate, is_new] = given.emplace(shard.index, file); !is_new)
      throw InputError(fmt::format("shard {} is repeated: {} and {}", shard_text(shard), duplicate->second, file));
  }
  std::vector<std::string> missing;
  for (int index = 0; index < count; ++index) {
    if (!given.contains(index)) missing.push_back(shard_text({index, count}));
  }
  if (!missing.empty())
    throw InputError(
        fmt::format("{} missing: {}", missing.size() == 1 ? "a shard is" : "shards are", fmt::join(missing, ", ")));
}

RenderResult merge_shards(const std::vector<Path>& shards, const Path& output, const Messenger& messenger) {
  if (!output.empty()) {
    check_image_name(output);
    check_outputs({output}, {shards.begin(), shards.end()});
  }
  check_shards(shards);
  Render whole = read_render(shards.front());
  for (const Path& file : std::span(shards).subspan(1)) {
    messenger.heed_cancelling();
    add_shard(whole, read_render(file));
  }

  std::map<std::string, std::string>& header = whole.image.header;
  header.erase("shard");
  summarise(whole, budget_from(header["settings"]));
  record_in_header(whole);
  if (!header.contains("ev100")) header["ev100"] = fmt::to_string(meter_ev100(whole.image));
  messenger.tell("Merged: " + describe_accuracy(whole));
  for (const Doubt& doubt : doubts_of(whole.image)) messenger.warn(doubt.warning);
  if (!output.empty()) {
    write_image(output, whole.image, std::stod(header["ev100"]));
    messenger.wrote(output.string());
  }
  return to_result(std::move(whole));
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

RenderResult merge(const std::vector<Path>& shards, const Path& output, const Context& context) {
  return internal::merge_shards(shards, output, internal::Messenger(context));
}

}  // namespace lightproof
