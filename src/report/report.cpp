#include "report/report.h"

#include "analysis/significance.h"
#include "lightproof/process.h"

namespace lightproof::internal {
namespace {

void add_rms(Report& report, const std::string& key, const std::optional<RmsError>& error) {
  report[key] = error ? Report(error->value) : Report();
  report[key + "_interval"] = error ? to_report(error->interval) : Report();
}

void add_quantiles(Report& report, const std::string& key, const std::optional<Quantiles>& quantiles) {
  report[key] = quantiles ? Report(quantiles->median) : Report();
  report[key + "_p95"] = quantiles ? Report(quantiles->p95) : Report();
}

Report few_pixels_report(const Comparison& comparison) {
  if (!comparison.few_pixels) return {};
  return {{"share_of_pixels", comparison.few_pixels->share_of_pixels},
          {"energy_bias", comparison.few_pixels->energy_bias},
          {"others_energy_bias", comparison.few_pixels->others_energy_bias},
          {"blown_out", comparison.few_pixels_are_blown_out}};
}

Report slices_report(const std::vector<Slice>& slices, bool with_shares) {
  Report report = Report::object();
  for (const Slice& slice : slices) {
    report[slice.name] = to_report(slice.errors);
    if (with_shares && slice.errors) report[slice.name]["share_of_light"] = slice.share_of_light;
  }
  return report;
}

}  // namespace

Report to_report(const Estimate& estimate) {
  return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Report to_report(const ErrorStatistics& errors) {
  Report report{{"energy_bias", to_report(errors.energy_bias)}};
  const TypicalErrors typical = errors.typical.value_or(TypicalErrors());
  add_quantiles(report, "typical_bias", typical.bias);
  if (typical.bias) {
    report["typical_bias_interval"] = to_report(bias_range(typical.bias->median, typical.standard_error.median));
    report["typical_bias_p95_interval"] = to_report(bias_range(typical.bias->p95, typical.standard_error.p95));
  }
  add_quantiles(report, "typical_noise", typical.noise);
  add_quantiles(report, "typical_error", errors.typical ? std::optional(typical.error) : std::nullopt);
  add_rms(report, "rel_bias", errors.relative_bias);
  add_rms(report, "rel_noise", errors.relative_noise);
  report["rel_error"] = errors.relative_error;
  report["reference_error"] = to_report(errors.reference_error);
  return report;
}

Report to_report(const Outcome& outcome) {
  Report report = to_report(outcome.errors);
  for (const char* key :
       {"rel_bias_interval", "rel_noise_interval", "typical_bias_interval", "typical_bias_p95_interval"})
    report.erase(key);
  report.update({{"flip", outcome.flip},
                 {"visible_share", outcome.visible_share},
                 {"rays", outcome.rays},
                 {"lights_weighted", outcome.lights_weighted},
                 {"ms", outcome.frame_ms}});
  return report;
}

Report to_report(const OverTime& over_time) {
  Report report{{"flicker", to_report(over_time.flicker)}, {"changes", Report::array()}, {"frames", Report::array()}};
  add_quantiles(report, "typical_flicker", over_time.typical_flicker);
  for (const Recovery& recovery : over_time.recoveries) {
    report["changes"].push_back({{"first_frame", recovery.first_frame},
                                 {"last_frame", recovery.last_frame},
                                 {"peak_error", recovery.peak_error},
                                 {"settled_error", to_report(recovery.settled_error)},
                                 {"watched", recovery.was_watched},
                                 {"frames_to_recover", to_report(recovery.frames)}});
  }
  for (const FrameErrors& frame : over_time.frames) {
    report["frames"].push_back({{"frame", report["frames"].size()},
                                {"energy_bias", frame.errors ? Report(frame.errors->energy_bias.value) : Report()},
                                {"rel_error", frame.errors ? Report(frame.errors->relative_error) : Report()},
                                {"flicker", to_report(frame.flicker)},
                                {"truth_changed", frame.truth_changed}});
    add_quantiles(report["frames"].back(), "typical_flicker", frame.typical_flicker);
  }
  return report;
}

Report make_report(Int2 size) {
  return {{"format_version", kReportFormatVersion},
          {"program_version", version()},
          {"verdict", ""},
          {"warnings", Report::array()},
          {"size", {size.x, size.y}}};
}

Report make_report(const Comparison& comparison, Int2 size) {
  Report report = make_report(size);
  report["runs"] = comparison.runs;
  report.update(to_report(comparison.errors));
  report["visible_share"] = comparison.visible_share;
  report["few_pixels"] = few_pixels_report(comparison);
  report["worst_hundredths_share"] = comparison.worst_hundredths_share;
  report["emitted_share"] = comparison.emitted_share;
  report["emission_bias"] = to_report(comparison.emission_bias);
  report["significant_share"] = to_report(comparison.significant_share);
  report["false_discovery_rate"] = kFalseDiscoveryRate;
  for (const Metric& metric : comparison.metrics) report["metrics"][metric.name] = metric.value;
  for (const Metric& metric : comparison.single_run_metrics) report["single_run_metrics"][metric.name] = metric.value;
  report["formulas"] = {
      {"energy_bias", "(sum m - sum r) / sum r, both without emission"},
      {"typical_bias", "median over lit pixels of |m - r| / r, with the noise of m and r taken out"},
      {"typical_noise", "median over lit pixels of s / r, with s^2 averaged over 3x3 pixels"},
      {"visible_share", "share of pixels where one run's FLIP exceeds 0.1, after exposure and tone mapping"},
      {"rel_bias", "sqrt(mean ((m - r)^2 - s^2/K - v) / (r^2 + (0.1 mean r)^2))"},
      {"rel_noise", "sqrt(mean s^2 / (r^2 + (0.1 mean r)^2))"},
      {"rel_error", "sqrt(rel_bias^2 + rel_noise^2): the error of one run"}};
  for (const Metric& metric : comparison.metrics) report["formulas"][metric.name] = metric.formula;
  report["channels"] = slices_report(comparison.channels, false);
  report["lobes"] = slices_report(comparison.lobes, true);
  report["regions"] = slices_report(comparison.regions, true);
  for (const auto& [name, interval] : comparison.sampling_intervals) {
    Report& place =
        name != "flip" ? report : report[comparison.single_run_metrics.empty() ? "metrics" : "single_run_metrics"];
    place[name + "_interval"] = to_report(interval);
    if (name != "flip" || comparison.single_run_metrics.empty()) continue;
    const double shift = report["metrics"]["flip"].get<double>() - interval.value;
    report["metrics"]["flip_interval"] =
        to_report(Estimate{interval.value + shift, interval.low + shift, interval.high + shift});
  }
  return report;
}

std::string report_text(const Report& report) {
  return report.dump(2, ' ', false, Report::error_handler_t::replace) + '\n';
}

}  // namespace lightproof::internal
