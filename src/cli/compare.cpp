#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "analysis/run_average.h"
#include "cli/console.h"
#include "cli/gates.h"
#include "cli/workspace.h"
#include "core/error.h"
#include "io/image_file.h"
#include "report/report.h"

namespace lightproof {
namespace {

struct Options {
  DeviceOptions device;
  std::string reference;
  std::vector<std::string> tests;
  std::string folder;
  bool json = false;
  Gates gates;
  std::string command_line;
};

std::string header_entry(const Image& image, const std::string& key) {
  const auto found = image.header.find(key);
  return found == image.header.end() ? "" : found->second;
}

Image read_finite_image(const std::string& path) {
  Image image = read_image(path);
  for (const auto& [name, values] : image.channels()) {
    const bool is_used = name == "R" || name == "G" || name == "B" || name.starts_with(layer::kVariance) ||
                         name.starts_with(layer::kNoise) || name.starts_with(layer::kSingleRun);
    const auto is_bad = [](float value) { return !std::isfinite(value); };
    const auto first = is_used ? std::ranges::find_if(values, is_bad) : values.end();
    if (first == values.end()) continue;
    const auto index = first - values.begin();
    throw InputError(fmt::format("{}: channel {} has {} non-finite values (NaN or infinite), the first at pixel {},{}",
                                 path, name, std::ranges::count_if(values, is_bad), index % image.size().x,
                                 index / image.size().x));
  }
  return image;
}

// What makes the figures mean something other than they seem to.
void check_match(const Image& reference, const Image& test, const std::string& path,
                 std::vector<std::string>& warnings) {
  if (test.size().x != reference.size().x || test.size().y != reference.size().y) {
    throw InputError(fmt::format("{}: its size is {}x{}, but the reference's is {}x{}", path, test.size().x,
                                 test.size().y, reference.size().x, reference.size().y));
  }
  const auto differ = [&](const char* key) {
    return reference.header.contains(key) && test.header.contains(key) &&
           reference.header.at(key) != test.header.at(key);
  };
  if (differ("scene_hash")) warnings.push_back(path + " and the reference were made from different scenes");
  if (differ("mode"))
    warnings.push_back(path +
                       " and the reference are in different modes: real-time images answer to `render --direct`");
  if (reference.header.contains("batches") && test.header.contains("batches") && !differ("seed") && !differ("mode")) {
    warnings.push_back(
        path + " and the reference were rendered with the same --seed, so their shared noise hides part of the error");
  }
  if (reference.header.contains(kDisplayReferredKey) != test.header.contains(kDisplayReferredKey)) {
    warnings.push_back("only one of " + path +
                       " and the reference holds linear radiance; the other is a display image");
  }
}

struct Evidence {
  Image image;
  std::vector<double> run_means;
};

Evidence gather_runs(const Options& options, const Image& reference, Comparator& comparator,
                     std::vector<std::string>& warnings) {
  RunAverage average;
  for (const std::string& path : options.tests) {
    Image run = read_finite_image(path);
    check_match(reference, run, path, warnings);
    std::istringstream stored(header_entry(run, "run_means"));
    const std::vector<double> run_means{std::istream_iterator<double>(stored), {}};
    if (options.tests.size() == 1) return {std::move(run), run_means};
    if (run_means.size() > 1)
      warnings.push_back(path + " is itself a mean of runs, so the noise reported is that of such a mean");
    comparator.add_run(run);
    average.add(run);
  }
  if (std::set(average.run_means().begin(), average.run_means().end()).size() < options.tests.size()) {
    warnings.emplace_back(
        "some test images are alike; unless their method has no noise, they are not independent runs");
  }
  return {average.image(), average.run_means()};
}

ExitStatus run(const Options& options) {
  options.gates.check_syntax();
  const Path json_file = Path(options.folder) / "report.json";
  const Path page_file = Path(options.folder) / "report.html";
  if (!options.folder.empty()) {
    for (const Path& output : {json_file, page_file}) check_writable(output, true);
  }
  const Device device = options.device.open();
  const Image reference = read_finite_image(options.reference);
  Comparator comparator(reference);
  std::vector<std::string> warnings;
  if (!reference.has_layer(layer::kVariance))
    warnings.emplace_back(
        "the reference has no variance layer, so it is taken as exact: any noise in it counts as bias");
  const Evidence test = gather_runs(options, reference, comparator, warnings);
  for (const std::string& warning : warnings) warn(warning);
  const bool display =
      reference.header.contains(kDisplayReferredKey) && test.image.header.contains(kDisplayReferredKey);
  const Comparison comparison =
      comparator.judge(device, test.image, test.run_means, display ? DynamicRange::kLow : DynamicRange::kHigh);

  Report report = make_report(comparison, reference.size());
  const std::string others = options.tests.size() > 1 ? fmt::format(" and {} more", options.tests.size() - 1) : "";
  report["subject"] = fmt::format("{}{} against {}", Path(options.tests[0]).filename().string(), others,
                                  Path(options.reference).filename().string());
  report["command"] = options.command_line;
  report["device"] = device.name();
  report["warnings"] = warnings;
  if (!options.folder.empty()) {
    double ev100 = 0;
    if (!(std::istringstream(header_entry(reference, "ev100")) >> ev100) && !display) ev100 = meter_ev100(reference);
    const std::string page = report_page(report, reference, test.image, comparison.errors, ev100);
    std::filesystem::create_directories(options.folder);
    write_file(json_file, report_text(report));
    write_file(page_file, page);
  }
  fmt::print("{}", options.json ? report_text(report) : report_summary(report));
  if (!options.folder.empty()) fmt::print(options.json ? stderr : stdout, "Report: {}\n", page_file.string());
  return options.gates.judge(report);
}

}  // namespace

Action define_compare(const Command& command) {
  const auto options = std::make_shared<Options>(Options{.command_line = command.command_line()});
  command.required("REFERENCE", options->reference, "The ground truth: EXR, HDR or PNG");
  command.required("TEST", options->tests, "The image to judge, or several independent runs of one method");
  command.text("-o,--output", options->folder, "PATH", "A folder for report.html and report.json");
  command.flag("--json", options->json, "Print report.json in place of the summary");
  options->gates.define(command);
  options->device.define(command);
  command.examples(
      "  lightproof compare truth.exr game.exr\n"
      "  lightproof compare truth.exr run1.exr run2.exr run3.exr -o out\n"
      "  lightproof compare truth.exr game.exr --json --fail-if 'flip>0.05'");
  return [options] { return run(*options); };
}

}  // namespace lightproof
