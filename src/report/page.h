// This file writes reports as single HTML files, which need no network.
#pragma once

#include "analysis/ledger.h"
#include "analysis/reel.h"
#include "report/report.h"

namespace lightproof::internal {

struct PageContents {
  const Image& reference;
  const Image& test;
  const Image& maps;            // This is Comparison::maps.
  std::optional<double> ev100;  // Display images have no exposure.
  const Ledger* ledger = nullptr;
  bool has_reel = false;
};

// Returns the pictures as a page carries them, which is far smaller than the images that they are made from.
Report page_pictures(const PageContents& contents);
Report reel_maps(const Reel& reel);
std::string report_page(const Report& report, const Report& pictures);

// `pictures` has an entry for each shot, under the name of its folder.
std::string shots_page(const Report& report, const Report& pictures);

std::string calibration_page(const Report& report, const Report& pictures);
std::string sweep_page(const Report& report);
std::string side_by_side_page(const Report& report, const Report& pictures);

}  // namespace lightproof::internal
