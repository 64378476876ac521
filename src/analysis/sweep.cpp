#include "analysis/sweep.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace lightproof::internal {
namespace {

using Values = std::vector<double>;

Values grid_point(const SweepPlan& plan, size_t index) {
  Values values(plan.axes.size());
  for (size_t axis = values.size(); axis-- > 0; index /= plan.axes[axis].values.size())
    values[axis] = plan.axes[axis].values[index % plan.axes[axis].values.size()];
  return values;
}

// Returns the points one step up or down one axis.
// From a value that is off the grid, the steps go to the nearest on it.
std::vector<Values> neighbours(const SweepPlan& plan, const Values& from) {
  std::vector<Values> result;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    const Values& steps = plan.axes[axis].values;
    const auto [lower, higher] = std::ranges::equal_range(steps, from[axis]);
    if (lower != steps.begin()) result.emplace_back(from)[axis] = *(lower - 1);
    if (higher != steps.end()) result.emplace_back(from)[axis] = *higher;
  }
  return result;
}

// Returns the worst ratio of a point's cost to its budget, and at least 1.
double overspend(const SweepPlan& plan, const Outcome& outcome) {
  double worst = 1;
  for (const CostLimit& limit : plan.budget) worst = max(worst, limit.figure->of(outcome) / max(limit.most, 1e-30));
  return worst;
}

// The search tries the neighbours of the best point so far, then of the next best that is on a front, and so on. Among
// neighbours, it first takes the steps that did the most good elsewhere.
class Search {
 public:
  Search(const SweepPlan& plan, const std::vector<SweepPoint>& points) : plan_(&plan), points_(&points) {}

  std::optional<Values> next(const std::set<Values>& tried) const {
    for (const size_t from : ranked_points()) {
      std::vector<Values> open = neighbours(*plan_, (*points_)[from].values);
      std::erase_if(open, [&](const Values& values) { return tried.contains(values); });
      if (open.empty()) continue;
      return std::ranges::min(open, {}, [&](const Values& to) { return likely_change((*points_)[from].values, to); });
    }
    return {};
  }

 private:
  const SweepPoint* find(const Values& values) const {
    const auto found = std::ranges::find(*points_, values, &SweepPoint::values);
    return found == points_->end() ? nullptr : &*found;
  }

  // Lower is better, and any point within the budget is better than any beyond it.
  double score(const Outcome& outcome) const {
    const double beyond = std::log(overspend(*plan_, outcome));
    return std::log(plan_->objective->of(outcome) + 1e-9) + (beyond > 0 ? 100 + 10 * beyond : 0);
  }

  // Returns what the same step did to the score where it was last taken, in either direction, or 0 if it never was.
  double likely_change(const Values& from, const Values& to) const {
    const auto axis = static_cast<size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
    double change = 0;
    for (const SweepPoint& start : *points_) {
      Values stepped = start.values;
      stepped[axis] = to[axis];
      const SweepPoint* end = start.values[axis] == from[axis] ? find(stepped) : nullptr;
      if (end != nullptr) change = score(end->outcome) - score(start.outcome);
    }
    return change;
  }

  std::vector<size_t> ranked_points() const {
    // Times vary from run to run, so they steer the search only if the budget is about them.
    std::vector<bool> on_front(points_->size());
    for (const OutcomeFigure& cost : cost_figures().first(2)) {
      for (const size_t i : pareto_front(*points_, *plan_->objective, cost)) on_front[i] = true;
    }
    std::vector<size_t> order(points_->size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) { return score((*points_)[i].outcome); });
    std::stable_partition(order.begin() + 1, order.end(), [&](size_t i) { return on_front[i]; });
    return order;
  }

  const SweepPlan* plan_;
  const std::vector<SweepPoint>* points_;
};

}  // namespace

double SweepPlan::grid_size() const {
  double size = 1;
  for (const SweepAxis& axis : axes) size *= static_cast<double>(axis.values.size());
  return size;
}

bool SweepPlan::affords(const Outcome& outcome) const {
  return std::ranges::all_of(budget, [&](const CostLimit& limit) { return limit.figure->of(outcome) <= limit.most; });
}

std::vector<SweepPoint> run_sweep(const SweepPlan& plan,
                                  const std::function<std::optional<Outcome>(const Values&)>& measure) {
  std::vector<SweepPoint> points;
  std::set<Values> tried;
  const auto add = [&](const Values& values) {
    tried.insert(values);
    if (std::optional<Outcome> outcome = measure(values)) points.push_back({values, std::move(*outcome)});
  };
  Values own;
  for (const SweepAxis& axis : plan.axes) own.push_back(axis.own_value);
  add(own);
  if (plan.grid_size() <= plan.most_points) {
    for (size_t i = 0; i < static_cast<size_t>(plan.grid_size()); ++i) {
      if (grid_point(plan, i) != own) add(grid_point(plan, i));
    }
    return points;
  }
  const Search search(plan, points);
  while (!points.empty() && std::ssize(tried) < plan.most_points) {
    const std::optional<Values> next = search.next(tried);
    if (!next) break;
    add(*next);
  }
  return points;
}

std::vector<size_t> pareto_front(std::span<const SweepPoint> points, const OutcomeFigure& error,
                                 const OutcomeFigure& cost) {
  std::vector<size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t i) { return std::pair(cost.of(points[i].outcome), error.of(points[i].outcome)); });
  std::vector<size_t> front;
  for (const size_t i : order) {
    if (front.empty() || error.of(points[i].outcome) < error.of(points[front.back()].outcome)) front.push_back(i);
  }
  return front;
}

std::optional<size_t> best_point(const SweepPlan& plan, std::span<const SweepPoint> points) {
  std::optional<size_t> best;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!plan.affords(points[i].outcome)) continue;
    if (!best || plan.objective->of(points[i].outcome) < plan.objective->of(points[*best].outcome)) best = i;
  }
  return best;
}

}  // namespace lightproof::internal
