// This file sets several methods' studies of one reference side by side, as error against cost.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

class SideBySide {
 public:
  // `truth` must outlive this object.
  SideBySide(const Image& truth, double ev100) : truth_(&truth), ev100_(ev100) {}

  // `folder` is the path from the page's folder to the study's own files.
  void add(const std::string& label, const std::string& folder, const Report& report, const Study& study);

  Report report(const std::string& scene_name) const;
  // Returns data URIs for the reference, and for each method's image and FLIP map.
  Report pictures() const;

 private:
  const Image* truth_;
  double ev100_;
  Report common_, methods_, pictures_;
  std::string caveats_;
};

std::vector<std::string> side_by_side_summary(const Report& report);

}  // namespace lightproof::internal
