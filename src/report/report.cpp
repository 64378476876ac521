#include "report/report.h"

#include <fmt/format.h>

#include "core/version.h"

namespace lightproof {
namespace {

// Two or three significant digits.
std::string percent(double share) {
  const double value = abs(100 * share);
  const int decimals =
      value == 0 ? 0 : clamp(1 - static_cast<int>(std::floor(std::log10(value))), value < 100 ? 1 : 0, 5);
  return fmt::format("{:.{}f}%", value, decimals);
}

std::string verdict(const ErrorStatistics& errors) {
  const Estimate& energy = errors.energy_bias;
  const std::string text =
      energy.low <= 0 && energy.high >= 0
          ? fmt::format("No bias in total light can be seen, to within {}.", percent(max(-energy.low, energy.high)))
          : fmt::format("{} too {} overall (±{}).", percent(energy.value), energy.value < 0 ? "dark" : "bright",
                        percent(energy.high - energy.value));
  if (!errors.relative_bias || !errors.relative_noise)
    return text + " One image cannot tell bias from noise; give two or more runs.";
  return text + fmt::format(" Pixel by pixel (root mean square), the bias is {} and the noise {}.",
                            percent(errors.relative_bias->value), percent(errors.relative_noise->value));
}

Report to_json(const Estimate& estimate) {
  return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

void add_rms(Report& report, const std::string& key, const std::optional<RmsError>& error) {
  report[key] = error ? Report(error->value) : Report();
  report[key + "_interval"] = error && error->interval ? to_json(*error->interval) : Report();
}

}  // namespace

Report make_report(const Comparison& comparison, Int2 size) {
  const ErrorStatistics& errors = comparison.errors;
  Report report{{"format_version", kReportFormatVersion},
                {"program_version", program_version()},
                {"verdict", verdict(errors)},
                {"size", {size.x, size.y}},
                {"runs", comparison.runs},
                {"energy_bias", to_json(errors.energy_bias)}};
  add_rms(report, "rel_bias", errors.relative_bias);
  add_rms(report, "rel_noise", errors.relative_noise);
  report["reference_error"] = errors.reference_error ? Report(*errors.reference_error) : Report();
  for (const Metric& metric : comparison.metrics) report["metrics"][metric.name] = metric.value;
  for (const Metric& metric : comparison.single_run_metrics) report["single_run_metrics"][metric.name] = metric.value;
  report["formulas"] = {{"energy_bias", "(sum m - sum r) / sum r"},
                        {"rel_bias", "sqrt(mean ((m - r)^2 - s^2/K - v) / (r^2 + (0.1 mean r)^2))"},
                        {"rel_noise", "sqrt(mean s^2 / (r^2 + (0.1 mean r)^2))"}};
  for (const Metric& metric : comparison.metrics) report["formulas"][metric.name] = metric.formula;
  report["warnings"] = Report::array();
  return report;
}

std::string report_text(const Report& report) {
  return report.dump(2, ' ', false, Report::error_handler_t::replace) + '\n';
}

std::string report_summary(const Report& report) {
  std::string text = report["verdict"].get<std::string>() + '\n';
  const auto add_line = [&](const char* label, const Report& value, const Report& interval) {
    if (value.is_null()) return;
    text += fmt::format("  {:<16}{:>9.3f}%", label, 100 * value.get<double>());
    if (!interval.is_null()) {
      text += fmt::format("   95% interval {:.3f}% to {:.3f}%", 100 * interval["low"].get<double>(),
                          100 * interval["high"].get<double>());
    }
    text += '\n';
  };
  add_line("energy bias", report["energy_bias"]["value"], report["energy_bias"]);
  add_line("bias per pixel", report["rel_bias"], report["rel_bias_interval"]);
  add_line("noise per pixel", report["rel_noise"], report["rel_noise_interval"]);
  add_line("reference error", report["reference_error"], {});
  const int runs = report["runs"];
  return text + fmt::format("  {:<16}{:>9.4f}    at {}x{}, over {} run{}\n", "FLIP",
                            report["metrics"]["flip"].get<double>(), report["size"][0].get<int>(),
                            report["size"][1].get<int>(), runs, runs == 1 ? "" : "s");
}

}  // namespace lightproof
