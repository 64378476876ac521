// Judging real-time images against the truth.
#pragma once

#include <variant>

#include "lightproof/realtime.h"
#include "lightproof/render.h"

namespace lightproof {

// A part of the image that gets figures of its own. It is a rectangle or, if `mask` names an image, where that is
// white.
struct ImageRegion {
  std::string name;
  Pixel corner;
  Size size;
  Path mask;
};

struct Findings {
  // Returns whether no gate failed. Throws InputError if none surely failed and one could not be decided.
  bool passes() const;

  Value report;                      // It has the keys of report.json, which docs/formats.md lists.
  std::vector<std::string> summary;  // These lines say the same in words.
  Path page;                         // It is empty if nothing was written.
  // A job without a folder returns its EXRs here, under the names that they would have had.
  std::map<std::string, Image> images;

  // A study gives each method's or shot's own report here. Without a folder, each also has "all_lights", in the scene's
  // order.
  std::vector<Value> methods;

  std::vector<std::string> failed_gates;  // Each sentence says which condition holds, and by what value.
  std::optional<InputError> undecided;
};

// A shot is one camera at one moment. These options say which shots a job takes, and how much of each.
struct ShotOptions {
  // Each names one of the scene's cameras, or is "all". By default, the job takes the scene's camera in use.
  std::vector<std::string> cameras;
  // Each camera is taken at this many moments, spread evenly over the scene's animation.
  std::optional<int> moments;
  // The full-size figures are estimated from about this share of the work, with intervals that allow for that.
  std::optional<double> sample;
};

struct StudyOptions {
  RealtimeOptions realtime;
  ShotOptions shots;
  // These are set beside `realtime.method`, against the same truth.
  std::vector<std::string> other_methods;
  std::optional<int> runs;  // The default is 16, or 4 for a sample.
  // The truth's error defaults to 0.5%, or to 5% for indirect light.
  std::optional<double> target_error;
  int most_advice = 4;
  std::vector<ImageRegion> regions;
  // Each is a condition that fails the study, such as "flip>0.05". docs/compare.md lists the figures.
  std::vector<std::string> fail_if;
  // If there is a folder, the report is written there, and the truth is kept there for the next study.
  Path folder;
};

// Renders the truth, runs the method, and says how wrong it is, why, and what to change.
Findings study(const Scene& scene, const StudyOptions& options = {}, const Context& context = {});

// These are the errors that a sweep can minimise.
std::vector<std::string> list_objectives();

struct SweepOptions {
  RealtimeOptions realtime;
  ShotOptions shots;  // With several shots, each of a point's figures is that of the shot where it is worst.
  int runs = 3;
  // Each is NAME=A,B,C. Without any, the method's usual settings are searched.
  std::vector<std::string> vary;
  // This limits how many combinations are tried, working outwards from the best so far.
  std::optional<int> search;
  // Each is a limit on cost, such as "rays<0.5".
  std::vector<std::string> budget;
  std::string minimise = "flip";
  std::optional<double> target_error;
  // If there is a folder, the plot is written there, and each point is kept there as it is measured.
  Path folder;
  // A shard only measures and stores its share of a grid, and finds nothing.
  std::optional<Share> shard;
};

// Tries many settings against one truth, and finds the best for a budget.
Findings sweep(const Scene& scene, const SweepOptions& options = {}, const Context& context = {});

// A path may name one file, a folder, or a sequence with #### in its name.
using ImageSource = std::variant<Path, Image>;

struct CompareOptions {
  // The tests are multiplied by `scale` or, with `fit_scale`, by what best matches the reference's exposure.
  double scale = 1;
  bool fit_scale = false;
  // These choose among an EXR's layers and parts.
  std::string reference_layer, test_layer;
  std::vector<ImageRegion> regions;
  std::vector<std::string> fail_if;
  // Gates are then decided even on images that seem not to belong together.
  bool allow_mismatch = false;
  Path folder;
};

// Judges images from any renderer. Several tests are independent runs of one method.
Findings compare(const ImageSource& reference, const std::vector<ImageSource>& tests,
                 const CompareOptions& options = {}, const Context& context = {});

}  // namespace lightproof
