// This file fits linearly transformed cosines to GGX lobes: Heitz, Dupuy, Hill and Neubelt 2016, "Real-Time
// Polygonal-Light Shading with Linearly Transformed Cosines".
#include "core/parallel.h"
#include "shading/microfacet.h"
#include "shading/surface.h"
#include "tables/tables.h"

namespace lightproof::internal {
namespace {

// A Shape holds the logarithms of the lobe's two widths, its skew, and its turn from the mean direction, in widths.
using Shape = std::array<float, 4>;

template <class Visit>
void for_each_stratum(int side, Visit visit) {
  for (int i = 0; i < side * side; ++i) {
    const auto count = static_cast<float>(side * side);
    visit(Float2{(static_cast<float>(i) + 0.5f) / count, fraction(0.25f + static_cast<float>(i) * 0.618034f)});
  }
}

class LobeFit {
 public:
  LobeFit(float alpha, float cos_view) : ggx_({0, 0, 1}, {safe_sqrt(1 - square(cos_view)), 0, cos_view}, alpha) {
    constexpr int kSide = 96;
    Float3 mean;
    for_each_stratum(kSide, [&](Float2 u) {
      const Float3 light = reflect(ggx_.view, ggx_.sample_normal(u));
      const Facet<float> facet = ggx_.reflection(light);
      const float weight = facet.value / max(facet.pdf, kTiny) / (kSide * kSide);
      albedo_ += weight;
      f90_albedo_ += weight * schlick_weight(facet.cosine);
      mean += light * weight;
    });
    mean_angle_ = atan2(mean.x, mean.z);
    for_each_stratum(kErrorSide, [&](Float2 u) { lobe_samples_.push_back(reflect(ggx_.view, ggx_.sample_normal(u))); });
  }

  // Runs a compass search, which tries a step along each parameter and halves the step when none helps.
  void improve(Shape& shape) const {
    double best = error(shape);
    int rounds = 0;
    for (float step = 0.1f; step > 4e-3f && rounds < 60; ++rounds) {
      const double before = best;
      for (size_t i = 0; i < 2 * shape.size(); ++i) {
        Shape trial = shape;
        trial[i / 2] += i % 2 == 0 ? step : -step;
        const double trial_error = error(trial);
        if (trial_error < best) std::tie(best, shape) = std::tie(trial_error, trial);
      }
      if (best == before) step /= 2;
    }
  }

  LtcEntry entry(const Shape& shape) const {
    const Float3& view = ggx_.view;
    const Affine<float> m =
        matrix(shape).inverse() * Affine<float>{{view.z, 0, view.x}, {0, 1, 0}, {-view.x, 0, view.z}, {}};
    const float lobe_scale = 1 / (m.y.y * ggx_.alpha);
    return {m.x.x / m.y.y,      m.z.x * lobe_scale,    m.x.z * lobe_scale,
            m.z.z * lobe_scale, albedo_ - f90_albedo_, f90_albedo_};
  }

 private:
  static constexpr int kErrorSide = 20;

  Affine<float> matrix(const Shape& shape) const {
    const float width = std::exp(shape[0]);
    const float angle = mean_angle_ + shape[3] * min(width, 0.5f);
    const Float3 axis(std::sin(angle), 0, std::cos(angle));
    const Float3 across(axis.z, 0, -axis.x);
    return {(across + axis * shape[2]) * width, {0, std::exp(shape[1]), 0}, axis, {}};
  }

  // Returns the squared Hellinger distance between the two densities, sampled from both. Unlike a power of their
  // difference, it weighs the tails and the peak of a sharp lobe fairly.
  double error(const Shape& shape) const {
    const Affine<float> to_lobe = matrix(shape);
    const Affine<float> to_cosine = to_lobe.inverse();
    const float determinant = abs(to_cosine.determinant());
    double sum = 0;
    const auto add = [&](const Float3& light) {
      const Float3 original = to_cosine.vector(light);
      const float fitted = kInvPi * max(original.z, 0.0f) * determinant / square(length_squared(original));
      const Facet<float> facet = ggx_.reflection(light);
      sum += square(sqrt(facet.value / albedo_) - sqrt(fitted)) / max(fitted + facet.pdf, kTiny);
    };
    for (const Float3& light : lobe_samples_) add(light);
    for_each_stratum(kErrorSide, [&](Float2 u) { add(normalize(to_lobe.vector(sample_cosine_hemisphere(u)))); });
    return sum;
  }

  Ggx<float> ggx_;
  std::vector<Float3> lobe_samples_;
  float albedo_ = 0;
  float f90_albedo_ = 0;
  float mean_angle_ = 0;
};

}  // namespace

std::vector<LtcEntry> fit_ltc_table() {
  std::vector<LtcEntry> table(static_cast<size_t>(kLtcTableSize) * kLtcTableSize);
  parallel_for(kLtcTableSize, [&](size_t row) {
    const float alpha = square(max(static_cast<float>(row) / (kLtcTableSize - 1), kMinRoughness));
    const float log_width = std::log(min(2 * alpha, 1.0f));
    // Each fit starts from its neighbour's, which keeps the table smooth.
    Shape shape{log_width, log_width, 0, 0};
    for (int column = 0; column < kLtcTableSize; ++column) {
      const LobeFit fit(alpha, max(1 - square(static_cast<float>(column) / (kLtcTableSize - 1)), 0.005f));
      fit.improve(shape);
      table[row * kLtcTableSize + column] = fit.entry(shape);
    }
  });
  return table;
}

}  // namespace lightproof::internal
