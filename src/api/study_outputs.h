// This class puts a study's results where they belong: in its folder if it has one, and otherwise in its findings.
#pragma once

#include "analysis/study.h"
#include "api/output_folder.h"
#include "api/shot.h"

namespace lightproof::internal {

class StudyOutputs {
 public:
  // A part is one method in one shot. Its folder is the shot's, within the method's.
  // Throws InputError if the folder is not free to be written.
  StudyOutputs(const Path& folder, std::span<const Shot> shots, const std::vector<Path>& method_folders,
               bool has_advice, const std::set<Path>& inputs);

  // Returns null if there is no folder.
  OutputFolder* folder() const { return folder_.get(); }

  // Stores a part's images, and returns the pictures for its page.
  Report store_images(const Path& part, Shot& shot, const Study& study);
  void store_report(const Path& part, const Report& report, const std::function<std::string()>& make_page);
  // Returns the names of the files.
  std::vector<std::string> store_fixes(const Path& place, const Change& change, const ChosenMethod& method,
                                       const Scene& scene);
  void finish(std::span<Shot> shots, Findings& findings);

 private:
  std::unique_ptr<OutputFolder> folder_;
  std::map<std::string, lightproof::Image> images_;
};

}  // namespace lightproof::internal
