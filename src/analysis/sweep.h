// A sweep tries many settings against one reference, to find which give the least error for their cost.
#pragma once

#include "analysis/outcome.h"

namespace lightproof::internal {

struct SweepAxis {
  std::string setting;
  std::vector<double> values;  // The values are in ascending order.
  double own_value = 0;        // This is the user's own setting.
};

struct CostLimit {
  const OutcomeFigure* figure = nullptr;
  double most = 0;
};

struct SweepPlan {
  std::vector<SweepAxis> axes;
  const OutcomeFigure* objective = nullptr;
  std::vector<CostLimit> budget;
  int most_points = 0;  // A grid with more points is searched, rather than run in full.

  double grid_size() const;
  // Returns how many points are tried, with the user's own settings.
  double point_count() const { return min(grid_size() + 1, static_cast<double>(most_points)); }
  bool affords(const Outcome& outcome) const;
};

struct SweepPoint {
  std::vector<double> values;  // Each axis has a value.
  Outcome outcome;
};

// `measure` takes a value for each axis, and gives nothing for a point that cannot be run, which is then left out. The
// first point that it gets has the user's own settings.
std::vector<SweepPoint> run_sweep(const SweepPlan& plan,
                                  const std::function<std::optional<Outcome>(const std::vector<double>&)>& measure);

// Returns the points that no other beats in both error and this cost, the cheapest first.
std::vector<size_t> pareto_front(std::span<const SweepPoint> points, const OutcomeFigure& error,
                                 const OutcomeFigure& cost);

// Returns the point within the budget that has the least error, if any is within it.
std::optional<size_t> best_point(const SweepPlan& plan, std::span<const SweepPoint> points);

}  // namespace lightproof::internal
