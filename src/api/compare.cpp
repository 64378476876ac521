#include <fmt/format.h>

#include <algorithm>

#include "analysis/exposure.h"
#include "api/frame_comparer.h"
#include "api/gates.h"
#include "api/output_folder.h"
#include "api/outputs.h"
#include "api/render_header.h"
#include "api/sequence_watcher.h"
#include "api/values.h"
#include "core/error.h"
#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "report/page.h"
#include "report/verdict.h"

namespace lightproof::internal {
namespace {

std::string subject_of(const Sequence& reference, const std::vector<Sequence>& tests) {
  const auto short_name = [](const Path& path) {
    return (path.has_filename() ? path : path.parent_path()).filename().string();
  };
  const std::string others = tests.size() > 1 ? fmt::format(" and {} more", tests.size() - 1) : "";
  return fmt::format("{}{} against {}", short_name(tests.front().name), others, short_name(reference.name));
}

// A judgement holds the comparison of every frame.
struct Judgement {
  std::vector<Report> frames;  // Each report has one frame's own figures.
  JudgedFrame worst;
  Report report;  // This report is of the worst frame by FLIP, and also has the figures over time.
};

void check_recipes(const std::vector<Sequence>& tests, const std::vector<FrameFiles>& frames, ImageChecks& checks) {
  checks.check_same_recipe(frames.front().runs, false);
  for (const Sequence& run : tests) {
    std::vector<Path> files(run.frames.size());
    std::ranges::transform(run.frames, files.begin(), &Sequence::Frame::file);
    if (run.is_in_time) checks.check_same_recipe(files, true);
    if (run.has_gaps)
      checks.warn("gaps", "the frames' numbers have gaps, which flicker and recovery take no account of");
  }
}

Judgement judge_frames(const Sequence& reference, const std::vector<Sequence>& tests, FrameComparer& comparer,
                       ImageChecks& checks) {
  const std::vector<FrameFiles> frames = pair_frames(reference, tests);
  check_recipes(tests, frames, checks);
  SequenceWatcher watcher;
  const Progress progress = checks.messenger().progress();
  Judgement result;
  for (const FrameFiles& files : frames) {
    progress("Comparing", static_cast<double>(result.frames.size()) / static_cast<double>(frames.size()));
    JudgedFrame frame = comparer.judge(files, frames.size() > 1);
    if (frame.runs_are_frames && tests.front().is_one_file)
      return judge_frames(reference, {as_one_run(tests)}, comparer, checks);
    if (tests.front().is_in_time) watcher.add(frame);
    Report& report = result.frames.emplace_back(make_report(frame.comparison, frame.test.size()));
    report["test"] = files.runs.front().string();
    if (frame.is_unlit) {
      report["unlit"] = true;
      continue;
    }
    if (result.worst.reference && report["metrics"]["flip"] <= result.report["metrics"]["flip"]) continue;
    result.worst = std::move(frame);
    result.report = report;
  }
  if (!result.worst.reference) throw InputError("every reference is unlit, so errors relative to them have no meaning");
  if (tests.front().is_one_file) return result;
  result.report["worst_frame"] = Path(result.report["test"].get<std::string>()).filename().string();
  const Report& over_time = result.report["over_time"] =
      watcher.result(frames, result.frames, tests.front().is_in_time);
  for (Report& frame : result.frames) {
    for (const char* key : {"flicker", "typical_flicker", "typical_flicker_p95"})
      frame["over_time"][key] = over_time[key];
  }
  return result;
}

// Reports what could explain the figures, other than the method that is judged.
void add_other_causes(const JudgedFrame& frame, double scale, Report& report) {
  const Image& reference = *frame.reference;
  report["reference_doubts"] = names_of_doubts(reference);
  report["display_values"] =
      reference.header.contains(file_fact::kDisplayReferred) || frame.test.header.contains(file_fact::kDisplayReferred);
  // Lightproof's own images are in its own units, and are never clipped.
  if (report["display_values"] || (scale == 1 && frame.are_both_lightproofs)) return;
  if (const std::optional<Clipping> clipping = find_clipping(reference, frame.test))
    report["clipped"] = {{"value", clipping->value / scale}, {"share_of_pixels", clipping->share_of_pixels}};
  if (const std::optional<SuspectScale> suspect =
          find_suspect_scale(reference, frame.test, stated_ev100(reference.header)))
    report["suspect_scale"] = {{"scale", suspect->scale}, {"cause", suspect->cause}};
}

void write_comparison(OutputFolder& folder, const Report& report, const JudgedFrame& frame) {
  Image maps = frame.comparison.maps;
  maps.header["format_version"] = std::to_string(kImageFormatVersion);
  const std::string page = report_page(report, page_pictures({*frame.reference, frame.test, maps, frame.ev100}));
  folder.write("analysis.exr", [&](const Path& path) { write_exr(path, maps); });
  folder.write_text("report.json", report_text(report));
  folder.write_text("report.html", page);
}

Findings compare_images(const ImageSource& given_reference, const std::vector<ImageSource>& given_tests,
                        const CompareOptions& options, const Messenger& messenger) {
  if (given_tests.empty()) throw InputError("there is no test image to compare");
  check_gates(options.fail_if, {names_of_regions(options.regions)});
  ImageSources sources;
  const Sequence reference = sources.add(given_reference, "<reference>");
  std::vector<Sequence> tests;
  tests.reserve(given_tests.size());
  for (const ImageSource& test : given_tests)
    tests.push_back(sources.add(test, fmt::format("<test {}>", tests.size() + 1)));
  std::optional<OutputFolder> folder;
  if (!options.folder.empty()) {
    const std::vector<Path> names{"report.json", "report.html", "analysis.exr"};
    std::set<Path> inputs = sources.files();
    add_masks_to(inputs, options.regions);
    check_outputs_within(options.folder, names, inputs);
    folder.emplace(options.folder, "compare", names);
  }

  const Device device = messenger.open_device();
  ImageChecks checks(sources, messenger);
  FrameComparer comparer(options, device, checks);
  Judgement judgement = judge_frames(reference, regroup_by_run(tests, checks), comparer, checks);
  Report& report = judgement.report;
  if (tests.front().is_one_file && report.contains("worst_frame")) {
    report["frames_of_one_run"] = true;
    checks.warn("frames",
                "the test images include frames of one run, which are not independent; they are judged as a sequence");
  }
  report.update({{"subject", subject_of(reference, tests)},
                 {"command", messenger.command_line("compare")},
                 {"device", device.name()},
                 {"scale", comparer.scale()},
                 {"scale_fitted", options.fit_scale},
                 {"ev100", to_report(judgement.worst.ev100)},
                 {"warnings", checks.warnings()}});
  const bool is_mismatch = !checks.mismatch().empty() && !options.allow_mismatch;
  if (is_mismatch) report["mismatch"] = checks.mismatch();
  add_other_causes(judgement.worst, comparer.scale(), report);
  add_verdict(report);

  Findings findings = to_findings(report, report_summary(report));
  if (folder) {
    write_comparison(*folder, report, judgement.worst);
    findings.page = options.folder / "report.html";
  } else {
    findings.images.emplace("analysis.exr", std::move(judgement.worst.comparison.maps));
  }
  if (is_mismatch && !options.fail_if.empty()) {
    findings.undecided =
        InputError(checks.mismatch() + ". No gate is decided on such images unless that is allowed", "allow_mismatch");
  } else {
    judge_gates(options.fail_if, judgement.frames, findings);
  }
  return findings;
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

Findings compare(const ImageSource& reference, const std::vector<ImageSource>& tests, const CompareOptions& options,
                 const Context& context) {
  return internal::compare_images(reference, tests, options, internal::Messenger(context));
}

}  // namespace lightproof
