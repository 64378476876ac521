#include "api/checkpoints.h"

#include <fmt/format.h>

#include "core/error.h"

namespace lightproof::internal {

Path checkpoint_beside(const Path& output) { return Path(output) += ".checkpoint"; }

std::string how_jobs_differ(const CheckpointHeader& stored, const CheckpointHeader& job) {
  for (const auto& [key, value] : job) {
    const std::string old = stored.contains(key) ? stored.at(key) : "";
    if (old == value) continue;
    if (key == "scene_hash") return "its scene, or a mesh, texture or profile of that, is another or has changed";
    if (key == "light_groups") return "its lights are in other groups";
    return fmt::format("its {} is {}, not {}", key, old.empty() ? "none" : old, value.empty() ? "none" : value);
  }
  return "";
}

Checkpoints::Checkpoints(const Path& output, CheckpointHeader job, std::string budget, const CheckpointRules& rules,
                         Int2 size, const Messenger& messenger)
    : messenger_(&messenger),
      path_(output.empty() ? output : checkpoint_beside(output)),
      job_(std::move(job)),
      budget_(std::move(budget)),
      rules_(rules),
      size_(size),
      saving_s_(1e-6 * size.x * size.y) {
  if (!std::filesystem::exists(path_)) return;
  try {
    open();
    messenger.tell("Resuming from " + path_.string());
  } catch (const InputError& error) {
    if (rules.must_resume) throw;
    reader_.reset();
    messenger.warn(fmt::format("{}. This render starts afresh, and will replace it", error.what()));
  }
}

void Checkpoints::open() {
  CheckpointReader& reader = reader_.emplace(path_);
  CheckpointHeader expected = job_;
  if (!rules_.must_resume) expected["budget"] = budget_;
  if (const std::string difference = how_jobs_differ(reader.header(), expected); !difference.empty())
    throw InputError(fmt::format("{}: cannot be resumed: {}", path_.string(), difference));
  if (budget_.empty()) budget_ = reader.header().at("budget");
  transfer_earlier(reader);
}

void Checkpoints::transfer_earlier(StateStream& state) {
  std::vector<std::string> names;
  if (earlier) {
    for (const auto& [name, values] : earlier->image.channels()) names.push_back(name);
  }
  state(names);
  if (names.empty()) return;
  Render& render = earlier ? *earlier : earlier.emplace(Image(size_));
  state(render.batch_count, render.round_count);
  for (const std::string& name : names) state.transfer_bytes(std::as_writable_bytes(render.image.add_channel(name)));
}

void Checkpoints::restore(const StateTransfer& state) {
  if (reader_) state(*reader_);
  reader_.reset();
}

void Checkpoints::save(const StateTransfer& state) {
  if (path_.empty()) return;
  const Stopwatch clock;
  CheckpointHeader header = job_;
  header["budget"] = budget_;
  try {
    std::filesystem::create_directories(std::filesystem::absolute(path_).parent_path());
    write_checkpoint(path_, header, [&](StateStream& stream) {
      transfer_earlier(stream);
      state(stream);
    });
    saving_s_ = clock.seconds();
  } catch (const std::runtime_error& error) {
    // A failed checkpoint is only a warning, since the render itself may still succeed.
    messenger_->warn(error.what());
    saving_s_ = 2 * max(saving_s_, 0.1);
  }
  since_saving_ = {};
}

bool Checkpoints::should_stop(const StateTransfer& state) {
  const bool stops = messenger_->is_cancelled();
  // The default interval keeps saving to a fiftieth of the render's time.
  if (stops || since_saving_.seconds() >= rules_.interval_s.value_or(max(2.0, 50 * saving_s_))) save(state);
  if (stops && !rules_.wants_image_when_stopped) throw Cancelled();
  if (stops) messenger_->tell("The render ends once every pixel has a sample");
  return stops;
}

void discard_checkpoint(const Path& output) {
  if (!std::filesystem::exists(checkpoint_beside(output))) return;
  flush_to_disk(output);
  std::filesystem::remove(checkpoint_beside(output));
}

}  // namespace lightproof::internal
