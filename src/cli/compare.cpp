#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "analysis/exposure.h"
#include "cli/console.h"
#include "cli/gates.h"
#include "cli/image_checks.h"
#include "cli/regions.h"
#include "cli/workspace.h"
#include "core/error.h"
#include "core/run_average.h"
#include "io/image_file.h"
#include "io/read_image.h"
#include "io/sequence.h"
#include "report/page.h"
#include "report/verdict.h"

namespace lightproof {
namespace {

struct CompareOptions {
  DeviceOptions device;
  std::string reference;
  std::vector<std::string> tests;
  std::string layer, reference_layer, test_layer;
  std::string scale = "1";
  RegionOptions regions;
  std::string folder;
  bool json = false;
  bool allows_mismatch = false;
  Gates gates;
  std::string command_line;
};

// One moment: a reference, and each run's image of it.
struct FrameFiles {
  std::string key;
  Path reference;
  std::vector<Path> runs;
};

std::vector<FrameFiles> pair_frames(const CompareOptions& options, const Sequence& reference,
                                    const std::vector<Sequence>& tests) {
  std::vector<FrameFiles> frames;
  for (const Sequence::Frame& frame : tests.front().frames)
    frames.push_back({frame.key, reference.frames.front().file});
  const auto pair_with = [&](const Sequence& other, const std::string& name, const auto& keep) {
    if (other.is_one_file != tests.front().is_one_file)
      throw InputError(fmt::format("{} and {} do not pair up: one is a single image, and the other several", name,
                                   options.tests[0]));
    const auto [mine, theirs] =
        std::ranges::mismatch(frames, other.frames, {}, &FrameFiles::key, &Sequence::Frame::key);
    if (mine != frames.end() && std::ranges::count(other.frames, mine->key, &Sequence::Frame::key) == 0)
      throw InputError(
          fmt::format("{} has no image for {}", name, tests.front().frames[mine - frames.begin()].file.string()));
    if (theirs != other.frames.end())
      throw InputError(fmt::format("{} has no image for {}", options.tests[0], theirs->file.string()));
    for (size_t i = 0; i < frames.size(); ++i) keep(frames[i], other.frames[i].file);
  };
  if (!reference.is_one_file)
    pair_with(reference, options.reference, [](FrameFiles& frame, const Path& file) { frame.reference = file; });
  for (size_t run = 0; run < tests.size(); ++run)
    pair_with(tests[run], options.tests[run], [](FrameFiles& frame, const Path& file) { frame.runs.push_back(file); });
  return frames;
}

// None if it is to be fitted.
std::optional<double> parse_scale(const std::string& text) {
  if (text == "fit") return {};
  double scale = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, scale).ptr != end || scale <= 0 || !std::isfinite(scale))
    throw InputError(fmt::format("--scale must be a positive number or \"fit\", not \"{}\"", text));
  return scale;
}

struct JudgedFrame {
  std::shared_ptr<const Image> reference;
  Image test;
  std::optional<double> ev100;
  Comparison comparison;
};

// Reads and judges frames in turn.
class FrameComparer {
 public:
  FrameComparer(const CompareOptions& options, Device device)
      : options_(&options), device_(std::move(device)), scale_(parse_scale(options.scale)) {}

  // A black reference among many has no figures, and is no error.
  JudgedFrame judge(const FrameFiles& files, bool is_one_of_many) {
    if (std::exchange(reference_file_, files.reference) != files.reference) {
      reference_ = std::make_shared<Image>(read(files.reference, options_->reference_layer));
      checks.check_reference(*reference_, files.reference);
    }
    Comparator comparator(*reference_, options_->regions.resolve(reference_->size()));
    JudgedFrame frame{reference_, files.runs.size() == 1 ? read_run(files.runs[0]) : average(files.runs, comparator)};
    if (!reference_->header.contains(file_fact::kDisplayReferred) ||
        !frame.test.header.contains(file_fact::kDisplayReferred)) {
      const std::string stated = reference_->header_entry("ev100");
      frame.ev100 = stated.empty() ? meter_ev100(*reference_) : std::strtod(stated.c_str(), nullptr);
    }
    if (is_one_of_many && mean_luminance(*reference_) == 0) return frame;
    frame.comparison = comparator.judge(device_, frame.test, frame.ev100);
    return frame;
  }

  double scale() const { return scale_.value_or(1); }

  ImageChecks checks;

 private:
  Image read(const Path& file, const std::string& layer) const {
    return read_image(file, layer.empty() ? options_->layer : layer, is_judged);
  }

  Image read_run(const Path& file) {
    Image run = read(file, options_->test_layer);
    checks.check_test(*reference_, run, file);
    // One scale serves every run and frame. A fresh fit for each would hide their noise and flicker.
    if (!scale_) scale_ = fit_scale(*reference_, run);
    if (scale() == 1) return run;
    apply_scale(run, scale());
    checks.check_test(*reference_, run, file.string() + " times its scale");
    return run;
  }

  Image average(const std::vector<Path>& files, Comparator& comparator) {
    RunAverage runs;
    Image run;
    for (const Path& file : files) {
      run = read_run(file);
      if (luminance_component().run_means(run).size() > 1)
        checks.warn("means", file.string() + " is itself a mean of runs, so the noise reported is that of such a mean");
      comparator.add_run(run);
      runs.add(run);
    }
    Image image = runs.finish(run);
    const std::vector<double> means = luminance_component().run_means(image);
    if (std::set(means.begin(), means.end()).size() < files.size())
      checks.warn("alike",
                  "some test images are alike; unless their method has no noise, they are not independent runs");
    return image;
  }

  const CompareOptions* options_;
  Device device_;
  std::optional<double> scale_;
  Path reference_file_;
  std::shared_ptr<const Image> reference_;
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
    run.copy_layer(layer::kBeauty,
                   frame.test.layer(frame.test.has_layer(layer::kSingleRun) ? layer::kSingleRun : layer::kBeauty));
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
      if (reports[i].is_null()) continue;
      frame["energy_bias"] = reports[i]["energy_bias"]["value"];
      for (const char* key : {"rel_error", "rel_bias", "rel_noise", "metrics"}) frame[key] = reports[i][key];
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

ExitStatus run(const CompareOptions& options) {
  options.gates.check_syntax();
  std::vector<Sequence> tests(options.tests.size());
  std::ranges::transform(options.tests, tests.begin(), find_images);
  const std::vector<FrameFiles> frames = pair_frames(options, find_images(options.reference), tests);
  const Path folder = options.folder;
  std::set<Path> inputs = options.regions.files();
  for (const FrameFiles& frame : frames) {
    inputs.insert(frame.reference);
    inputs.insert(frame.runs.begin(), frame.runs.end());
  }
  for (const char* name : {"report.json", "report.html", "analysis.exr"}) {
    if (folder.empty()) break;
    check_writable(folder / name, true);
    check_not_an_input(folder / name, inputs);
  }

  const Device device = options.device.open();
  FrameComparer comparer(options, device);
  SequenceWatcher watcher;
  const Progress progress = console_progress();
  std::vector<Report> reports;
  JudgedFrame worst;
  size_t worst_index = 0;
  for (const FrameFiles& files : frames) {
    progress("Comparing", static_cast<double>(reports.size()) / static_cast<double>(frames.size()));
    JudgedFrame frame = comparer.judge(files, frames.size() > 1);
    if (tests.front().is_in_time) watcher.add(frame);
    Report& report = reports.emplace_back();
    if (frame.comparison.metrics.empty()) continue;
    report = make_report(frame.comparison, frame.test.size());
    report["test"] = files.runs.front().string();
    if (worst.reference && report["metrics"]["flip"] <= reports[worst_index]["metrics"]["flip"]) continue;
    worst = std::move(frame);
    worst_index = reports.size() - 1;
  }
  if (!worst.reference) throw InputError("every reference is black, so errors relative to them have no meaning");
  if (tests.front().has_gaps)
    comparer.checks.warn("gaps", "the frames' numbers have gaps, which flicker and recovery take no account of");
  const std::string& mismatch = comparer.checks.mismatch();
  if (!mismatch.empty() && !options.gates.empty() && !options.allows_mismatch)
    throw InputError(mismatch + ". To gate on them all the same, add --allow-mismatch");

  Report report = reports[worst_index];
  if (!tests.front().is_one_file) {
    report["worst_frame"] = frames[worst_index].runs.front().filename().string();
    report["over_time"] = watcher.result(frames, reports, tests.front().is_in_time);
    std::erase(reports, Report());
    for (Report& frame : reports) frame["over_time"]["flicker"] = report["over_time"]["flicker"];
  }
  report.update({{"subject", subject_of(options)},
                 {"command", options.command_line},
                 {"device", device.name()},
                 {"scale", comparer.scale()},
                 {"scale_fitted", options.scale == "fit"},
                 {"warnings", comparer.checks.warnings()}});
  if (!mismatch.empty() && !options.allows_mismatch) report["mismatch"] = mismatch;
  add_verdict(report);
  if (!folder.empty()) {
    const std::string page = report_page(report, {*worst.reference, worst.test, worst.comparison.maps, worst.ev100});
    std::filesystem::create_directories(folder);
    write_exr(folder / "analysis.exr", worst.comparison.maps);
    write_file(folder / "report.json", report_text(report));
    write_file(folder / "report.html", page);
  }
  if (options.json) {
    fmt::print("{}", report_text(report));
  } else {
    print_lines(report_summary(report));
  }
  if (!folder.empty()) fmt::print(options.json ? stderr : stdout, "Report: {}\n", (folder / "report.html").string());
  return options.gates.judge(reports);
}

}  // namespace

Action define_compare(const Command& command) {
  const auto options = std::make_shared<CompareOptions>(CompareOptions{.command_line = command.command_line()});
  command.required("REFERENCE", options->reference,
                   "The ground truth: EXR, HDR or PNG; or frames, as a folder or name.####.exr");
  command.required("TEST", options->tests, "The image or frames to judge; several are independent runs of one method");
  command.text("-o,--output", options->folder, "PATH", "A folder for report.html, report.json and analysis.exr");
  command.flag("--json", options->json, "Print report.json in place of the summary");
  command.text("--scale", options->scale, "X|fit", "Multiply the test by this, or by what best matches its exposure");
  command.text("--layer", options->layer, "NAME", "The layer or part of each EXR to compare");
  command.text("--reference-layer", options->reference_layer, "NAME", "The same, for the reference alone");
  command.text("--test-layer", options->test_layer, "NAME", "The same, for the test alone");
  options->regions.define(command);
  options->gates.define(command);
  command.flag("--allow-mismatch", options->allows_mismatch, "The images are meant to be of different scenes or modes");
  options->device.define(command);
  command.examples(
      "  lightproof compare truth.exr game.exr\n"
      "  lightproof compare truth.exr run1.exr run2.exr run3.exr -o out --region floor=0,700,1920,380\n"
      "  lightproof compare 'truth.####.exr' captures/ --scale fit -o out\n"
      "  lightproof compare truth.exr game.exr --json --fail-if 'flip>0.05'");
  return [options] { return run(*options); };
}

}  // namespace lightproof
