#include "calibration/secant_fit.h"

#include <algorithm>
#include <numeric>

#include "core/assert.h"

namespace lightproof::internal::calibration {
namespace {

// No guess is off by much more than half of its axis, which keeps confounded guesses from having no solution.
constexpr double kPriorPrecision = 4;

}  // namespace

double Secant::product(const Secant& other, const Figures& weights) const {
  LP_ASSERT(runs.size() > 1 && other.runs.size() == runs.size());
  double sum = 0;
  for (size_t a = 0; a < runs.size(); ++a) {
    for (size_t b = 0; b < runs.size(); ++b) sum += a == b ? 0 : (runs[a] * other.runs[b] * weights).sum();
  }
  return sum / static_cast<double>(runs.size() * (runs.size() - 1));
}

bool Secant::is_real(const Figures& weights) const {
  const Figures noise = variance_of_figures(runs) * weights;
  const auto pairs = static_cast<double>(runs.size() * (runs.size() - 1)) / 2;
  return product(*this, weights) > 3 * std::sqrt((noise * noise).sum() / pairs);
}

SecantFit::SecantFit(Residual residual, std::vector<Secant> secants)
    : residual_(std::move(residual)),
      secants_(std::move(secants)),
      normal_(secants_.size(), std::valarray<double>(secants_.size())) {
  const Figures& weights = residual_.weights();
  for (const Secant& secant : secants_) {
    slopes_.push_back(mean_figures(secant.runs));
    pulls_.push_back((slopes_.back() * weights * residual_.difference()).sum());
  }
  Subset all(secants_.size());
  std::iota(all.begin(), all.end(), 0);
  // Products without noise need not be positive definite, so as little of it as is needed is let back in.
  for (const double noise : {0.0, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0}) {
    for (const size_t a : all) {
      for (const size_t b : all) {
        normal_[a][b] =
            std::lerp(secants_[a].product(secants_[b], weights), (slopes_[a] * slopes_[b] * weights).sum(), noise);
      }
      normal_[a][a] += kPriorPrecision / 2;
    }
    const bool is_definite = inverse(all).has_value();
    for (const size_t a : all) normal_[a][a] += kPriorPrecision / 2;
    if (is_definite) return;
  }
  LP_ASSERT(inverse(all).has_value());
}

// This is Gauss and Jordan's elimination, in place.
std::optional<SecantFit::Matrix> SecantFit::inverse(const Subset& free) const {
  Matrix m;
  for (const size_t row : free) m.emplace_back(normal_[row][std::valarray<size_t>(free.data(), free.size())]);
  for (size_t k = 0; k < m.size(); ++k) {
    const double pivot = std::exchange(m[k][k], 1);
    if (pivot <= 0) return {};
    m[k] /= pivot;
    for (size_t row = 0; row < m.size(); ++row) {
      const double factor = row == k ? 0 : std::exchange(m[row][k], 0);
      if (row != k) m[row] -= m[k] * factor;
    }
  }
  return m;
}

SecantFit::Solution SecantFit::solve(const Subset& free) const {
  std::valarray<double> moves(secants_.size());
  // One guess at a time is settled on a value that it takes, and the rest make up for that.
  for (Subset rest = free; !rest.empty();) {
    const Matrix inverted = inverse(rest).value_or(Matrix());
    LP_ASSERT(!inverted.empty());
    std::valarray<double> pulls(rest.size());
    for (size_t i = 0; i < rest.size(); ++i) pulls[i] = pulls_[rest[i]] - (normal_[rest[i]] * moves).sum();
    size_t worst = 0;
    double worst_cost = -1;
    double worst_move = 0;
    for (size_t i = 0; i < rest.size(); ++i) {
      const Secant& secant = secants_[rest[i]];
      const double wanted = (inverted[i] * pulls).sum();
      const double allowed = secant.axis->place_of(secant.axis->value_at(secant.place + wanted)) - secant.place;
      const double cost = square(allowed - wanted) / inverted[i][i];
      if (cost > worst_cost) std::tie(worst, worst_cost, worst_move) = std::tuple(i, cost, allowed);
    }
    moves[rest[worst]] = worst_move;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(worst));
  }
  Solution solution{{std::begin(moves), std::end(moves)}};
  for (const size_t i : free) solution.gain += moves[i] * (2 * pulls_[i] - (normal_[i] * moves).sum());
  return solution;
}

SecantFit::Subset SecantFit::extend(Subset free) const {
  constexpr double kClearDeviations = 4;
  // While much is unexplained, a small gain may be only the bend in a stronger guess's effect.
  const double least_gain = 0.03 * residual_.excess_loss();
  while (true) {
    Subset best = free;
    double best_gain = solve(free).gain + least_gain;
    for (size_t i = 0; i < secants_.size(); ++i) {
      if (std::ranges::count(free, i) > 0) continue;
      Subset more = free;
      more.push_back(i);
      const Solution solution = solve(more);
      if (solution.gain > best_gain && std::abs(solution.moves[i]) > kClearDeviations * doubt(i, more).by_chance)
        std::tie(best, best_gain) = std::pair(more, solution.gain);
    }
    if (best == free) return free;
    free = best;
  }
}

Doubt SecantFit::doubt(size_t secant, const Subset& free) const {
  const auto own = static_cast<size_t>(std::ranges::find(free, secant) - free.begin());
  LP_ASSERT(own < free.size());
  const Matrix inverted = inverse(free).value_or(Matrix());
  LP_ASSERT(!inverted.empty());
  const std::valarray<double>& row = inverted[own];
  Figures influence(residual_.weights().size());
  for (size_t i = 0; i < free.size(); ++i) influence += slopes_[free[i]] * row[i];
  influence *= residual_.weights();
  Doubt doubt{.by_chance = std::sqrt(residual_.variance_along(influence) + kPriorPrecision * (row * row).sum()),
              .by_misfit = std::sqrt(residual_.excess_loss() * row[own]),
              .inflation = row[own] * normal_[secant][secant]};
  for (size_t i = 0; i < free.size(); ++i) {
    if (i != own && inverted[i][i] * normal_[free[i]][free[i]] > kMostInflation)
      doubt.by_confounded = max(doubt.by_confounded, std::abs(row[i]) / inverted[i][i] / 2);
  }
  const auto correlation = [&](size_t i) { return i == own ? 0 : square(row[i]) / (row[own] * inverted[i][i]); };
  double greatest = 0;
  for (size_t i = 0; i < free.size(); ++i) greatest = max(greatest, correlation(i));
  for (size_t i = 0; i < free.size(); ++i) {
    if (correlation(i) > greatest / 2) doubt.imitators.push_back(free[i]);
  }
  return doubt;
}

}  // namespace lightproof::internal::calibration
