#include "lightproof/calibrate.h"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>

#include "api/capture_set.h"
#include "api/output_folder.h"
#include "api/outputs.h"
#include "api/realtime_job.h"
#include "api/values.h"
#include "calibration/model_runs.h"
#include "report/calibration_report.h"
#include "report/page.h"

namespace lightproof::internal {
namespace {

lightproof::Scene at_captures_size(const lightproof::Scene& scene, Int2 size) {
  if (scene.data()->size == size) return scene;
  Scene resized = *scene.data();
  resized.size = size;
  return lightproof::Scene(std::move(resized));
}

// Returns an axis for each of the method's guesses, except those that the caller has set by name.
std::vector<calibration::GuessAxis> axes_to_fit(const ChosenMethod& method,
                                                const std::vector<std::string>& assignments) {
  std::set<const SettingInfo*> held;
  for (const std::string& text : assignments)
    held.insert(&method.settings.at(boost::trim_copy(text.substr(0, text.find('=')))));
  std::vector<calibration::GuessAxis> axes;
  for (const SettingInfo* info : settings_of(*method.info)) {
    if (info->guess && !held.contains(info)) axes.emplace_back(*info, method.settings[*info]);
  }
  if (axes.empty()) throw InputError(fmt::format("{} has no guess left to fit", method.info->name));
  return axes;
}

void warn_of_the_view(const Scene& given, Int2 size, Workspace& workspace) {
  if (!given.ev100)
    workspace.warn("the scene states no ev100, so it was metered. The fit holds only if the engine had that exposure");
  const auto shape = [](Int2 sides) { return static_cast<double>(sides.x) / sides.y; };
  if (abs(shape(size) / shape(given.size) - 1) > 0.02) {
    workspace.warn(
        fmt::format("the captures are {}x{}, which is not the shape of the scene's {}x{}. The camera keeps "
                    "its vertical field of view",
                    size.x, size.y, given.size.x, given.size.y));
  }
}

Findings calibrate_to_captures(const lightproof::Scene& given, const std::vector<ImageSource>& sources,
                               const CalibrateOptions& options, const Messenger& messenger) {
  if (options.realtime.crop) throw InputError("a fit needs the whole view", "crop");
  CaptureSet captures(sources, options, messenger);
  const lightproof::Scene scene = at_captures_size(given, captures.size());
  RealtimePlan plan(scene, options.realtime, 1, messenger);
  const ChosenMethod& method = plan.method();
  if (rendered_size(captures.size(), method.settings) != captures.size())
    throw InputError(
        "an upscaler hides the noise that a fit needs, so capture and fit at an r.ScreenPercentage of 100");
  const std::vector<calibration::GuessAxis> axes = axes_to_fit(method, options.realtime.settings);
  std::optional<OutputFolder> folder;
  if (!options.folder.empty()) {
    const std::vector<Path> names{"calibrated.ini", "report.json", "report.html"};
    plan.inputs.insert(captures.files().begin(), captures.files().end());
    check_outputs_within(options.folder, names, plan.inputs);
    folder.emplace(options.folder, "calibrate", names);
  }

  Workspace workspace(scene, plan.setup, messenger);
  warn_of_the_view(*given.data(), captures.size(), workspace);
  const RealtimeJob job(workspace, plan, method);
  Image model = calibration::run_pilot(job.experiment()).image;
  job.stamp(plan.schedule.frames - 1, model);
  const Signal pilot(model);
  if (pilot.mean <= 0) throw InputError("the model shows no light in this view, so there is nothing to fit");
  const calibration::CapturedLight captured = captures.read(model, workspace.device());
  const calibration::Calibration fit = calibration::fit_guesses(job.experiment(), axes, pilot, captured);

  Report report = make_report(captures.size());
  job.describe("calibrate", report);
  for (const std::string& warning : captures.checks().warnings()) report["warnings"].push_back(warning);
  if (!captures.checks().mismatch().empty()) report["mismatch"] = captures.checks().mismatch();
  report.update({{"captures", captured.luminance.size()},
                 {"scale", captures.scale() * fit.further_scale},
                 {"scale_fitted", options.fit_scale}});
  add_calibration(fit, method.settings, report);
  Findings findings = to_findings(report, calibration_summary(report));
  if (!folder) return findings;
  const std::string page = calibration_page(report, calibration_pictures(fit, captured, captures.size()));
  folder->write_text("calibrated.ini", report["ini"].get<std::string>());
  folder->write_text("report.json", report_text(report));
  folder->write_text("report.html", page);
  findings.page = options.folder / "report.html";
  return findings;
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

Findings calibrate(const Scene& scene, const std::vector<ImageSource>& captures, const CalibrateOptions& options,
                   const Context& context) {
  return internal::calibrate_to_captures(scene, captures, options, internal::Messenger(context));
}

}  // namespace lightproof
