#include "analysis/alignment.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/estimate.h"
#include "analysis/quantiles.h"

namespace lightproof::internal {
namespace {

using Level = Pyramid::Level;

constexpr int kCellsAcross = 8;
constexpr double kMostPixels = 1 << 16;

class Correlation {
 public:
  void add(double a, double b) {
    ++count_;
    sums_ = sums_ + Vec2<double>{a, b};
    products_ += Double3(a * a, b * b, a * b);
  }

  double result() const {
    const Double3 centred = products_ - Double3(square(sums_.x), square(sums_.y), sums_.x * sums_.y) / max(count_, 1.0);
    return centred.z / sqrt(max(centred.x * centred.y, 1e-12));
  }

 private:
  double count_ = 0;
  Vec2<double> sums_;
  Double3 products_;
};

// A match says how alike two images are. Edges decide in a detailed image, and values in a smooth one.
struct Match {
  // Each miss is 1 less a correlation. The floor makes matches alike if they differ only by rounding.
  double edge_miss() const { return max(1 - correlation, 0.0) + 1e-4; }
  double value_miss() const { return max(1 - value_correlation, 0.0) + 1e-5; }
  double score() const { return -std::log(edge_miss() * value_miss()); }

  double value_correlation = 0;
  double correlation = 0;          // This correlates the gradients, and is the sum of the cells' parts.
  double outline_correlation = 0;  // This correlates the gradients' sizes, which relighting changes less.
  std::array<double, size_t{kCellsAcross} * kCellsAcross> by_cell{};
};

// Looks at no more than about `most_pixels`. What a shift takes out of the frame counts for neither image.
Match match(const Level& reference, const Level& test, const Misalignment& how, double most_pixels) {
  const Int2 size = reference.size;
  const int stride = max(static_cast<int>(sqrt(static_cast<double>(reference.lightness.size()) / most_pixels)), 1);
  const Int2 step{how.is_mirrored ? -1 : 1, how.is_upside_down ? -1 : 1};
  const auto gradient = [](const Level& level, Int2 p, Int2 towards) {
    return Float2{level.at({p.x + towards.x, p.y}) - level.at(p), level.at({p.x, p.y + towards.y}) - level.at(p)};
  };
  const auto is_inside = [&](Int2 p) { return p.x >= 0 && p.y >= 0 && p.x < size.x && p.y < size.y; };
  Match result;
  double reference_squares = 0;
  double test_squares = 0;
  Correlation values;
  for (int y = 0; y + 1 < size.y; y += stride) {
    for (int x = y / stride % stride; x + 1 < size.x; x += stride) {
      const Int2 there =
          Int2{how.is_mirrored ? size.x - 1 - x : x, how.is_upside_down ? size.y - 1 - y : y} + how.shift_pixels;
      if (!is_inside(there) || !is_inside(there + step)) continue;
      const Float2 a = gradient(reference, {x, y}, {1, 1});
      if (std::isnan(a.x + a.y)) continue;
      const Float2 b = gradient(test, there, step);
      result.by_cell[y * kCellsAcross / size.y * kCellsAcross + x * kCellsAcross / size.x] += dot(a, b);
      result.outline_correlation += abs(a.x * b.x) + abs(a.y * b.y);
      reference_squares += dot(a, a);
      test_squares += dot(b, b);
      values.add(reference.at({x, y}), test.at(there));
    }
  }
  // A flat image has only its rounding to match.
  const double norm = max(sqrt(reference_squares * test_squares), 1e-6);
  for (double& part : result.by_cell) result.correlation += part /= norm;
  result.outline_correlation /= norm;
  result.value_correlation = values.result();
  return result;
}

// Returns the best shift within `reach` of `centre`'s.
// Of shifts that match alike, as along a stripe, the shortest wins.
Misalignment best_shift(const Level& reference, const Level& test, const Misalignment& centre, Int2 reach) {
  const auto candidate = [&](size_t i) {
    const int across = 2 * reach.x + 1;
    Misalignment moved = centre;
    moved.shift_pixels =
        centre.shift_pixels + Int2{static_cast<int>(i) % across - reach.x, static_cast<int>(i) / across - reach.y};
    return moved;
  };
  const std::vector<float> scores =
      parallel_map(static_cast<size_t>(2 * reach.x + 1) * (2 * reach.y + 1), [&](size_t i) {
        const Misalignment how = candidate(i);
        const double length = std::abs(how.shift_pixels.x) + std::abs(how.shift_pixels.y);
        return match(reference, test, how, 8192).score() - 0.01 * std::log1p(length);
      });
  return candidate(std::ranges::max_element(scores) - scores.begin());
}

// Searches the coarsest level widely, and refines that shift on each finer one.
Misalignment search(const Pyramid& reference, const Pyramid& test, Misalignment how) {
  const Int2 coarsest = reference.levels.back().size;
  Int2 reach{coarsest.x / 4, coarsest.y / 4};
  for (size_t level = reference.levels.size(); level-- > 0; reach = {2, 2}) {
    how.shift_pixels = how.shift_pixels * 2;
    how = best_shift(reference.levels[level], test.levels[level], how, reach);
  }
  return how;
}

bool edges_gain_all_over(const Match& other, const Match& before) {
  std::vector<double> gains(other.by_cell.size());
  std::ranges::transform(other.by_cell, before.by_cell, gains.begin(), std::minus());
  const auto against = std::ranges::count_if(gains, [](double gain) { return gain < 0; });
  const auto in_favour = std::ranges::count_if(gains, [](double gain) { return gain > 0; });
  return other.correlation > max(1.15 * before.correlation, 0.15) && in_favour > 2 * against &&
         mean_of(gains) > 3 * sqrt(uncertainty_of_mean(gains).variance);
}

Misalignment at_level(Misalignment how, size_t level) {
  const auto shrunk = [&](int pixels) {
    return static_cast<int>(std::lround(std::ldexp(pixels, -static_cast<int>(level))));
  };
  how.shift_pixels = {shrunk(how.shift_pixels.x), shrunk(how.shift_pixels.y)};
  return how;
}

// Returns whether the edges' match is mostly lost two pixels away.
bool is_sharp_peak(const Level& reference, const Level& test, const Misalignment& how, double correlation) {
  double around = 0;
  for (const Int2 step : {Int2{2, 0}, Int2{-2, 0}, Int2{0, 2}, Int2{0, -2}})
    around +=
        match(reference, test, {how.is_upside_down, how.is_mirrored, how.shift_pixels + step}, kMostPixels).correlation;
  return around / 4 < 0.7 * correlation;
}

// No renderer's fault looks like a flip. But a missing lamp can seem to move a smooth patch of light, so a shift must
// be pinned down by sharp edges, or explain nearly all of the difference between images that are about as bright.
bool is_far_better(const Pyramid& reference, const Pyramid& test, size_t level, const Misalignment& how,
                   const Match& other, const Match& before) {
  const bool edges_gain = other.edge_miss() < 0.6 * before.edge_miss() || edges_gain_all_over(other, before);
  const double value_ratio = other.value_miss() / before.value_miss();
  if (how.shift_pixels == Int2()) return edges_gain || (value_ratio < 0.5 && other.value_correlation > 0.6);
  const bool are_as_bright = abs(std::log2(test.usual_luminance / reference.usual_luminance)) < 0.25;
  if (are_as_bright && value_ratio < 0.15 && other.value_correlation > 0.98) return true;
  return edges_gain && value_ratio < 1 &&
         is_sharp_peak(reference.levels[level], test.levels[level], at_level(how, level), other.correlation);
}

// Every level is matched, since noise can hide a smooth image's edges at its own size, and a coarse level cannot see a
// small shift between the images.
std::vector<Match> match_levels(const Pyramid& reference, const Pyramid& test, const Misalignment& how) {
  std::vector<Match> matches(reference.levels.size());
  parallel_for(matches.size(), [&](size_t level) {
    matches[level] = match(reference.levels[level], test.levels[level], at_level(how, level), kMostPixels);
  });
  return matches;
}

// A lamp on the wrong side can make a room look mirrored, but leaves the edges of its furniture where they were.
bool is_better_overall(const std::vector<Match>& other, const std::vector<Match>& before) {
  double gain = 0;
  for (size_t level = 0; level < other.size(); ++level) gain += other[level].score() - before[level].score();
  return gain > 0 && other.front().outline_correlation > before.front().outline_correlation - 0.05;
}

std::optional<Misalignment> find_misalignment(const Pyramid& reference, const Pyramid& test) {
  // The simplest candidates come first, and each must beat the best so far. Fine patterns are lost on the coarse
  // levels, so small shifts get a search of their own.
  std::vector<Misalignment> candidates{{true, false},
                                       {false, true},
                                       {true, true},
                                       best_shift(reference.levels.front(), test.levels.front(), {}, {3, 3})};
  for (const int flips : {0, 1, 2, 3}) {
    const Misalignment how = search(reference, test, {flips % 2 == 1, flips >= 2});
    // A flip about an axis far from the middle is no capture's fault, and can match one object whose lamp has moved.
    const int most_pixels = max(8, reference.levels.front().size.x / 32);
    if (flips == 0 || max(std::abs(how.shift_pixels.x), std::abs(how.shift_pixels.y)) <= most_pixels)
      candidates.push_back(how);
  }
  std::optional<Misalignment> best;
  std::vector<Match> to_beat = match_levels(reference, test, {});
  for (const Misalignment& how : candidates) {
    std::vector<Match> matches = match_levels(reference, test, how);
    bool wins = false;
    for (size_t level = 0; level < matches.size() && !wins; ++level)
      wins = is_far_better(reference, test, level, how, matches[level], to_beat[level]);
    if (!wins || !is_better_overall(matches, to_beat)) continue;
    best = how;
    to_beat = std::move(matches);
  }
  return best;
}

}  // namespace

std::string Misalignment::describe() const {
  std::vector<std::string> parts;
  if (is_upside_down) parts.emplace_back("flipped upside down");
  if (is_mirrored) parts.emplace_back("mirrored left to right");
  std::vector<std::string> moves;
  const auto add = [&](int pixels, const char* forwards, const char* backwards) {
    if (pixels != 0)
      moves.push_back(fmt::format("{} pixel{} {}", std::abs(pixels), std::abs(pixels) == 1 ? "" : "s",
                                  pixels > 0 ? forwards : backwards));
  };
  add(shift_pixels.x, "to the right", "to the left");
  add(shift_pixels.y, "down", "up");
  if (!moves.empty()) parts.push_back(fmt::format("shifted {}", fmt::join(moves, " and ")));
  return fmt::to_string(fmt::join(parts, " and "));
}

Pyramid::Pyramid(const Signal& luminance, std::span<const uint32_t> left_out)
    : usual_luminance(max(usual_level(luminance), 1e-30)) {
  constexpr int kCoarsestSide = 48;
  const auto level = static_cast<float>(usual_luminance);
  // The curve keeps highlights from outweighing every other edge.
  levels.push_back({luminance.size, parallel_map(luminance.value.size(), [&](size_t i) {
                      const float value = max(luminance.value[i], 0.0f);
                      return value / (value + level);
                    })});
  for (const uint32_t pixel : left_out) levels.front().lightness[pixel] = std::numeric_limits<float>::quiet_NaN();
  while (max(levels.back().size.x, levels.back().size.y) > kCoarsestSide &&
         min(levels.back().size.x, levels.back().size.y) >= 2 * kCellsAcross) {
    const Level& finer = levels.back();
    levels.push_back({size_in_blocks(finer.size, 2), block_means(finer.lightness, finer.size, 2)});
  }
}

AlignmentCheck::AlignmentCheck(const Image& reference, std::span<const uint32_t> background)
    : whole_(whole_luminance(reference)) {
  if (!background.empty()) surfaces_.emplace(whole_luminance(reference), background);
}

// The outline of the surfaces is good evidence, unless only one of the images has a sky behind them. So the surfaces
// alone must agree with whatever the whole images suggest.
std::optional<Misalignment> AlignmentCheck::find(const Image& test) const {
  if (min(test.size().x, test.size().y) < kCellsAcross) return {};
  const Pyramid seen(whole_luminance(test));
  const std::optional<Misalignment> how = find_misalignment(whole_, seen);
  if (!surfaces_) return how;
  if (how && is_better_overall(match_levels(*surfaces_, seen, *how), match_levels(*surfaces_, seen, {}))) return how;
  return find_misalignment(*surfaces_, seen);
}

}  // namespace lightproof::internal
