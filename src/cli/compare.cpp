#include <fmt/format.h>

#include <algorithm>

#include "analysis/exposure.h"
#include "cli/console.h"
#include "cli/frame_comparer.h"
#include "cli/gates.h"
#include "cli/output_folder.h"
#include "cli/render_header.h"
#include "cli/workspace.h"
#include "core/error.h"
#include "io/image_file.h"
#include "io/read_image.h"
#include "report/page.h"
#include "report/verdict.h"

namespace lightproof {
namespace {

struct CompareOptions {
  DeviceOptions device;
  std::string reference;
  std::vector<std::string> tests;
  ReadingOptions reading;
  std::string folder;
  bool json = false;
  bool allows_mismatch = false;
  Gates gates;
  std::string command_line;
};

// Follows a sequence as a player would see it: one run, frame after frame.
class SequenceWatcher {
 public:
  void add(const JudgedFrame& frame) {
    Signal truth(*frame.reference);
    const std::string hash = frame.reference->header_entry("scene_hash");
    const bool changed = !last_truth_.value.empty() &&
                         (hash.empty() || last_hash_.empty() ? differ_visibly(last_truth_, truth) : hash != last_hash_);
    Image run(frame.test.size());
    run.copy_layer(layer::kBeauty, frame.test.single_run());
    if (frame.test.has_layer(layer::kEmission)) run.copy_layer(layer::kEmission, frame.test.layer(layer::kEmission));
    // Our own renders with one seed share most of their noise.
    const std::string seed = frame.reference->header_entry("seed");
    timeline_.add(truth, Signal(run), changed,
                  (seed.empty() || seed != last_seed_) && truth.value != last_truth_.value);
    last_seed_ = seed;
    last_truth_ = std::move(truth);
    last_hash_ = hash;
  }

  // `reports` has each frame's own figures.
  Report result(const std::vector<FrameFiles>& files, const std::vector<Report>& reports, bool is_in_time) const {
    Report over_time = to_report(is_in_time ? timeline_.result() : OverTime{std::vector<FrameErrors>(files.size())});
    for (size_t i = 0; i < files.size(); ++i) {
      Report& frame = over_time["frames"][i];
      frame["name"] = files[i].runs.front().filename().string();
      for (const char* key : {"visible_share", "metrics"}) frame[key] = reports[i][key];
      if (reports[i].contains("unlit")) continue;
      frame["energy_bias"] = reports[i]["energy_bias"]["value"];
      for (const char* key : {"rel_error", "rel_bias", "rel_noise", "typical_error"}) frame[key] = reports[i][key];
    }
    return over_time;
  }

 private:
  Timeline timeline_;
  Signal last_truth_;
  std::string last_hash_, last_seed_;
};

std::string subject_of(const CompareOptions& options) {
  const auto short_name = [](const Path& path) {
    return (path.has_filename() ? path : path.parent_path()).filename().string();
  };
  const std::string others = options.tests.size() > 1 ? fmt::format(" and {} more", options.tests.size() - 1) : "";
  return fmt::format("{}{} against {}", short_name(options.tests[0]), others, short_name(options.reference));
}

// A comparison of every frame.
struct Judgement {
  std::vector<Report> frames;  // each one's own figures
  JudgedFrame worst;
  Report report;  // of the worst frame by FLIP, with the figures over time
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
  const Progress progress = console_progress();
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

// What else could explain the figures than the method that is judged.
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
  const std::string page = report_page(report, {*frame.reference, frame.test, maps, frame.ev100});
  folder.write("analysis.exr", [&](const Path& path) { write_exr(path, maps); });
  folder.write_text("report.json", report_text(report));
  folder.write_text("report.html", page);
}

std::set<Path> inputs_of(const CompareOptions& options, const Sequence& reference, std::vector<Sequence> tests) {
  std::set<Path> inputs = options.reading.regions.files();
  tests.push_back(reference);
  for (const Sequence& sequence : tests) {
    for (const Sequence::Frame& frame : sequence.frames) inputs.insert(frame.file);
  }
  return inputs;
}

ExitStatus run(const CompareOptions& options) {
  options.gates.check({options.reading.regions.names()});
  const Sequence reference = find_images(options.reference);
  std::vector<Sequence> given(options.tests.size());
  std::ranges::transform(options.tests, given.begin(), find_images);
  const Path path = options.folder;
  std::optional<OutputFolder> folder;
  if (!path.empty()) {
    const std::vector<Path> names{"report.json", "report.html", "analysis.exr"};
    for (const Path& output : outputs_within(path, names, inputs_of(options, reference, given)))
      check_writable(output, true);
    folder.emplace(path, "compare", names);
  }

  const Device device = options.device.open();
  ImageChecks checks;
  FrameComparer comparer(options.reading, device, checks);
  Judgement judgement = judge_frames(reference, regroup_by_run(given, checks), comparer, checks);
  Report& report = judgement.report;
  if (given.front().is_one_file && report.contains("worst_frame")) {
    report["frames_of_one_run"] = true;
    checks.warn("frames",
                "the test images include frames of one run, which are not independent; they are judged as a sequence");
  }
  report.update({{"subject", subject_of(options)},
                 {"command", options.command_line},
                 {"device", device.name()},
                 {"scale", comparer.scale()},
                 {"scale_fitted", options.reading.scale == "fit"},
                 {"ev100", to_report(judgement.worst.ev100)},
                 {"warnings", checks.warnings()}});
  const bool is_mismatch = !checks.mismatch().empty() && !options.allows_mismatch;
  if (is_mismatch) report["mismatch"] = checks.mismatch();
  add_other_causes(judgement.worst, comparer.scale(), report);
  add_verdict(report);
  if (folder) write_comparison(*folder, report, judgement.worst);
  if (options.json) {
    fmt::print("{}", report_text(report));
  } else {
    print_lines(report_summary(report));
  }
  if (folder) fmt::print(options.json ? stderr : stdout, "Report: {}\n", (path / "report.html").string());
  if (is_mismatch && !options.gates.empty())
    throw InputError(checks.mismatch() + ". To gate on these images all the same, add --allow-mismatch");
  return options.gates.judge(judgement.frames);
}

}  // namespace

Action define_compare(const Command& command) {
  const auto options = std::make_shared<CompareOptions>(CompareOptions{.command_line = command.command_line()});
  command.required("REFERENCE", options->reference,
                   "The ground truth: EXR, HDR or PNG; or frames, as a folder or name.####.exr");
  command.required("TEST", options->tests, "The image or frames to judge; several are independent runs of one method");
  command.text("-o,--output", options->folder, "PATH", "A folder for report.html, report.json and analysis.exr");
  command.flag("--json", options->json, "Print report.json in place of the summary");
  command.text("--scale", options->reading.scale, "X|fit",
               "Multiply the test by this, or by what best matches its exposure");
  command.text("--layer", options->reading.layer, "NAME", "The layer or part of each EXR to compare");
  command.text("--reference-layer", options->reading.reference_layer, "NAME", "The same, for the reference alone");
  command.text("--test-layer", options->reading.test_layer, "NAME", "The same, for the test alone");
  options->reading.regions.define(command);
  options->gates.define(command);
  command.flag("--allow-mismatch", options->allows_mismatch, "Gate on images that seem not to belong together");
  options->device.define(command);
  command.examples(
      "  lightproof compare truth.exr game.exr\n"
      "  lightproof compare truth.exr run1.exr run2.exr run3.exr -o out --region floor=0,700,1920,380\n"
      "  lightproof compare 'truth.####.exr' captures/ --scale fit -o out\n"
      "  lightproof compare truth.exr game.exr --json --fail-if 'flip>0.05'");
  return [options] { return run(*options); };
}

}  // namespace lightproof
