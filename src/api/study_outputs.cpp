#include "api/study_outputs.h"

#include <tbb/parallel_invoke.h>

#include "api/checkpoints.h"
#include "api/fix_files.h"
#include "api/outputs.h"
#include "io/images/image_file.h"
#include "report/page.h"

namespace lightproof::internal {
namespace {

// Returns one image that holds the comparison's maps and the ledger's.
Image analysis_image(const Study& study) {
  Image image = study.comparison.maps;
  image.header = study.simulation.image.header;
  for (const LedgerEntry& entry : study.ledger.entries) {
    if (!entry.map.empty()) image.set_channel("ledger_" + entry.cause.name + ".Y", entry.map);
  }
  return image;
}

}  // namespace

StudyOutputs::StudyOutputs(const Path& folder, std::span<const Shot> shots, const std::vector<Path>& method_folders,
                           bool has_advice, const std::set<Path>& inputs) {
  if (folder.empty()) return;
  std::vector<Path> names{"report.json", "report.html"};
  for (const Shot& shot : shots)
    names.insert(names.end(), {shot.folder / "reference.exr", checkpoint_beside(shot.folder / "reference.exr")});
  for (const Path& method : method_folders) {
    if (has_advice) names.insert(names.end(), {method / "fixes.ini", method / "fixed.json"});
    for (const Shot& shot : shots) {
      for (const char* name : {"realtime.exr", "analysis.exr", "lights.csv", "report.json", "report.html"})
        names.push_back(method / shot.folder / name);
    }
  }
  check_outputs_within(folder, names, inputs);
  folder_ = std::make_unique<OutputFolder>(folder, "study", names);
}

Report StudyOutputs::store_images(const Path& part, Shot& shot, const Study& study) {
  shot.stored_truth().wait_until_stored();
  if (folder_ == nullptr) {
    images_.emplace((part / "analysis.exr").generic_string(), analysis_image(study));
    images_.emplace((part / "realtime.exr").generic_string(), study.simulation.image);
    return {};
  }
  const Study& pictured = study.pictured();
  const double ev100 = shot.workspace().ev100();
  Report pictures;
  tbb::parallel_invoke(
      [&] {
        pictures = page_pictures({shot.pictured_truth(), pictured.simulation.image, pictured.comparison.maps, ev100,
                                  &pictured.ledger, pictured.reel.has_value()});
      },
      [&] {
        folder_->write(part / "realtime.exr", [&](const Path& path) { write_exr(path, study.simulation.image); });
      },
      [&] {
        folder_->write(part / "analysis.exr", [&](const Path& path) { write_exr(path, analysis_image(study)); });
      });
  return pictures;
}

void StudyOutputs::store_report(const Path& part, const Report& report, const std::function<std::string()>& make_page) {
  if (folder_ == nullptr) return;
  const std::string page = make_page();
  folder_->write_text(part / "report.json", report_text(report));
  folder_->write_text(part / "report.html", page);
}

std::vector<std::string> StudyOutputs::store_fixes(const Path& place, const Change& change, const ChosenMethod& method,
                                                   const Scene& scene) {
  if (folder_ == nullptr) return {};
  folder_->write_text(place / "fixes.ini", fixes_ini(change, method));
  if (scene.text.empty()) return {"fixes.ini"};
  folder_->write_text(place / "fixed.json", fixed_scene(change, scene, folder_->path() / place));
  return {"fixes.ini", "fixed.json"};
}

void StudyOutputs::finish(std::span<Shot> shots, Findings& findings) {
  if (folder_ != nullptr) {
    folder_->remove_outdated();
    findings.page = folder_->path() / "report.html";
    return;
  }
  for (const Shot& shot : shots)
    images_.emplace((shot.folder / "reference.exr").generic_string(), shot.truths().own->image);
  findings.images = std::move(images_);
}

}  // namespace lightproof::internal
