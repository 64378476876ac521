// These checks find whatever would make a comparison's figures misleading.
#pragma once

#include <set>

#include "api/image_sources.h"
#include "api/messenger.h"
#include "core/image.h"
#include "io/files.h"

namespace lightproof::internal {

// Returns whether a comparison looks at this channel.
bool is_judged(const std::string& channel);

// Throws InputError at a NaN or an infinity in a channel that is judged.
void check_finite(const Image& image, const std::string& file);

std::optional<double> stated_ev100(const std::map<std::string, std::string>& header);

class ImageChecks {
 public:
  // Both arguments must outlive the checks.
  ImageChecks(const ImageSources& sources, const Messenger& messenger) : sources_(&sources), messenger_(&messenger) {}

  const ImageSources& sources() const { return *sources_; }
  const Messenger& messenger() const { return *messenger_; }

  // These two checks throw InputError at non-finite values, and at differing sizes.
  void check_reference(const Image& reference, const Path& path);
  void check_test(const Image& reference, const Image& test, const Path& path);

  // Warns of something that makes the figures meaningless, and records it so that gates refuse them.
  void note_mismatch(const std::string& kind, const std::string& message);
  // Gives only the first warning of each kind, so that a sequence does not repeat it for every frame.
  void warn(const std::string& kind, const std::string& message);

  // Checks that the files come from one method with the same settings. If they are `of_one_run`, they must also share a
  // seed and a clock, which shows up frames left by an earlier run.
  void check_same_recipe(const std::vector<Path>& files, bool of_one_run);

  const std::vector<std::string>& warnings() const { return warnings_; }
  // Returns the first reason why the images do not belong together, or an empty string if they do.
  const std::string& mismatch() const { return mismatch_; }

 private:
  void check_alone(const Image& image, const Path& path, const std::string& role);

  const ImageSources* sources_;
  const Messenger* messenger_;
  std::set<std::string> kinds_;
  std::vector<std::string> warnings_;
  std::string mismatch_;
};

}  // namespace lightproof::internal
