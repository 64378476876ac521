// A secant fit takes the model's figures to be linear in each guess, between two places where they were measured.
// The model has no derivatives, since its images change in steps.
#pragma once

#include "calibration/guess_axis.h"
#include "calibration/residual.h"

namespace lightproof::internal::calibration {

// A secant holds how the figures change along one guess's axis, in each of a few runs.
struct Secant {
  // Returns the weighted product of two secants. A change of setting also reshuffles noise, which would pass for an
  // effect, so only products of different runs count.
  double product(const Secant& other, const Figures& weights) const;
  // Returns whether the runs agree on an effect, by more than their noise would.
  bool is_real(const Figures& weights) const;

  size_t guess = 0;
  const GuessAxis* axis = nullptr;
  double place = 0;  // The residual was measured at this place.
  std::vector<Figures> runs;
};

// A secant is only roughly a slope. Beyond this inflation, guesses differ from one another by less than that roughness,
// and so are confounded however little noise there is.
inline constexpr double kMostInflation = 10;

// These deviations are distances along a guess's axis.
struct Doubt {
  double by_chance = 0;
  double by_misfit = 0;      // Whatever the model leaves unexplained could have pulled the guess this far.
  double by_confounded = 0;  // The guess would move this far with others that are confounded, and so could be anywhere.
  // The other guesses can imitate this one, which multiplies its variance by this much.
  double inflation = 1;
  std::vector<size_t> imitators;  // These index the secants.
};

class SecantFit {
 public:
  // A subset lists secants by their indices.
  using Subset = std::vector<size_t>;

  struct Solution {
    std::vector<double> moves;  // Each secant has a move, which ends on a value that its setting takes.
    double gain = 0;            // The loss should fall by this much.
  };

  SecantFit(Residual residual, std::vector<Secant> secants);

  const Residual& residual() const { return residual_; }
  const std::vector<Secant>& secants() const { return secants_; }

  Solution solve(const Subset& free) const;
  // Returns `free`, with each further secant that clearly helps, the most helpful first.
  Subset extend(Subset free) const;
  // Returns the doubt of one secant's guess, if all of `free` are fitted with it.
  Doubt doubt(size_t secant, const Subset& free) const;

 private:
  using Matrix = std::vector<std::valarray<double>>;

  // Returns nothing unless that part of the normal equations is positive definite.
  std::optional<Matrix> inverse(const Subset& free) const;

  Residual residual_;
  std::vector<Secant> secants_;
  std::vector<Figures> slopes_;  // Each slope is a secant's mean over its runs.
  Matrix normal_;
  std::vector<double> pulls_;  // Each pull is the weighted product of a slope and the residual.
};

}  // namespace lightproof::internal::calibration
