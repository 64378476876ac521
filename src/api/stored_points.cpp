#include "api/stored_points.h"

#include <nlohmann/json.hpp>

#include "io/scene_hash.h"

namespace lightproof::internal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Estimate, value, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Quantiles, median, p95)

namespace {

// Visits only the figures that a sweep reports, since no others need to be stored.
template <class Visit>
void for_each_figure(Outcome& outcome, Visit visit) {
  ErrorStatistics& errors = outcome.errors;
  visit("energy_bias", errors.energy_bias);
  visit("rel_error", errors.relative_error);
  visit("rel_bias", (errors.relative_bias ? *errors.relative_bias : errors.relative_bias.emplace()).value);
  visit("rel_noise", (errors.relative_noise ? *errors.relative_noise : errors.relative_noise.emplace()).value);
  visit("reference_error", errors.reference_error ? *errors.reference_error : errors.reference_error.emplace());
  TypicalErrors& typical = errors.typical ? *errors.typical : errors.typical.emplace();
  visit("typical_error", typical.error);
  visit("typical_bias", typical.bias ? *typical.bias : typical.bias.emplace());
  visit("typical_noise", typical.noise ? *typical.noise : typical.noise.emplace());
  visit("flip", outcome.flip);
  visit("visible_share", outcome.visible_share);
  visit("rays", outcome.rays);
  visit("lights_weighted", outcome.lights_weighted);
  visit("ms", outcome.frame_ms);
  visit("warnings", outcome.warnings);
}

}  // namespace

Outcome StoredPoints::outcome(const std::string& settings, const std::function<Outcome()>& measure) {
  if (folder_.empty()) return measure();
  const Path file = folder_ / (hash_text(recipe_ + ' ' + settings) + ".json");
  Outcome outcome;
  if (std::filesystem::exists(file)) {
    try {
      const nlohmann::json stored = nlohmann::json::parse(read_file(file));
      for_each_figure(outcome, [&](const char* key, auto& figure) { stored.at(key).get_to(figure); });
      ++reused_count_;
      return outcome;
    } catch (const nlohmann::json::exception&) {
      messenger_->warn(file.string() + ": is damaged, so its point is measured afresh");
    }
  }
  outcome = measure();
  nlohmann::json stored{{"settings", settings}};
  for_each_figure(outcome, [&](const char* key, const auto& figure) { stored[key] = figure; });
  write_file(file, stored.dump(1));
  return outcome;
}

}  // namespace lightproof::internal
