#include "analysis/sweep.h"

#include "support.h"

namespace lightproof::internal {
namespace {

// Error falls with the first two settings, which cost rays. The third is best at 3, and costs nothing.
Outcome made_up(const std::vector<double>& v) {
  return {.flip = 1 / v[0] + 4 / v[1] + square(v[2] - 3), .rays = v[0] + v[1], .lights_weighted = 1, .frame_ms = 1};
}

SweepPlan plan_of(int most_points) {
  const std::vector<double> steps{1, 2, 3, 4, 5, 6, 7, 8};
  return {{{"a", steps, 1}, {"b", steps, 1}, {"c", steps, 1}},
          error_figures().data(),
          {{cost_figures().data(), 9}},
          most_points};
}

TEST(Sweep, AGridFindsTheLagrangeOptimumAndAFrontThatNothingBeats) {
  const SweepPlan plan = plan_of(512);
  const std::vector<SweepPoint> points = run_sweep(plan, made_up);
  ASSERT_EQ(points.size(), 512);
  EXPECT_EQ(points[best_point(plan, points).value_or(0)].values, (std::vector<double>{3, 6, 3}));
  const std::vector<size_t> front = pareto_front(points, *plan.objective, cost_figures()[0]);
  EXPECT_EQ(front.size(), 15);
  for (const size_t i : front) {
    EXPECT_TRUE(std::ranges::none_of(points, [&](const SweepPoint& other) {
      return other.outcome.rays <= points[i].outcome.rays && other.outcome.flip < points[i].outcome.flip;
    }));
  }
}

TEST(Sweep, ASearchComesNearItWithATenthOfThePoints) {
  const SweepPlan plan = plan_of(50);
  const std::vector<SweepPoint> points = run_sweep(plan, made_up);
  EXPECT_EQ(points.size(), 50);
  EXPECT_LT(points[best_point(plan, points).value_or(0)].outcome.flip, 1.1);
}

TEST(Sweep, ASearchGoesRoundPointsThatCannotBeRun) {
  int refused = 0;
  const std::vector<SweepPoint> points = run_sweep(plan_of(50), [&](const std::vector<double>& v) {
    refused += v[0] == 2 ? 1 : 0;
    return v[0] == 2 ? std::nullopt : std::optional(made_up(v));
  });
  EXPECT_GT(refused, 0);
  EXPECT_EQ(points.size() + refused, 50);
}

TEST(Sweep, AnImpossibleBudgetHasNoBest) {
  SweepPlan plan = plan_of(5);
  plan.budget[0].most = 1;
  EXPECT_FALSE(best_point(plan, run_sweep(plan, made_up)));
}

}  // namespace
}  // namespace lightproof::internal
