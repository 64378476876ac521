#include "io/fbx/fbx_curve.h"

#include <algorithm>
#include <bit>

#include "io/assimp/assimp_common.h"

namespace lightproof::internal {
namespace {

// A key's flags and data describe the span from it to the next key.
struct FbxKey {
  static constexpr uint32_t kConstant = 0x2, kCubic = 0x8;
  static constexpr uint32_t kTakesNextValue = 0x100;
  static constexpr uint32_t kTensionContinuityBias = 0x200, kUserSlopes = 0x400;
  static constexpr uint32_t kFlatBesideEqual = 0x1000, kTimeIndependent = 0x2000, kNeverOvershoots = 0x4000;
  static constexpr uint32_t kWeightedOut = 0x1000000, kWeightedNextIn = 0x2000000;

  double time_s = 0;
  double value = 0;
  uint32_t flags = 0;
  std::array<uint32_t, 4> data{};

  bool is(uint32_t flag) const { return (flags & flag) != 0; }
  double real(size_t index) const {
    const double number = std::bit_cast<float>(data[index]);
    return abs(number) <= kLargestModelNumber ? number : 0;
  }
  // Returns the share of the span that a Bezier handle covers. Two are packed in one number, in 9999ths.
  double weight(uint32_t flag) const {
    return is(flag) ? clamp(((data[2] >> (flag == kWeightedOut ? 0U : 16U)) & 0xffffU) / 9999.0, 0.0, 1.0) : 1.0 / 3;
  }
};

std::vector<FbxKey> read_fbx_keys(const FbxObject& curve, double ticks_per_s) {
  const FbxRecord& record = *curve.record;
  const std::vector<double> ticks = record["KeyTime"].numbers();
  const std::vector<double> values = record["KeyValueFloat"].numbers();
  if (ticks.size() != values.size()) curve.fail("its values do not match its times in number");
  if (!std::ranges::is_sorted(ticks)) curve.fail("its times do not rise");
  std::vector<FbxKey> keys;
  for (size_t i = 0; i < ticks.size(); ++i) {
    if (max(abs(values[i]), abs(ticks[i] / ticks_per_s)) > kLargestModelNumber)
      curve.fail("a key is larger than 10^15");
    keys.push_back({std::round(ticks[i]) / ticks_per_s, values[i]});
  }
  // Runs of keys share their attributes.
  const std::vector<double> runs = record["KeyAttrRefCount"].numbers();
  const std::vector<double> flags = record["KeyAttrFlags"].numbers();
  const std::vector<uint32_t> data = record["KeyAttrDataFloat"].float_bits();
  for (size_t run = 0, key = 0; run < flags.size(); ++run) {
    const double length = run < runs.size() ? runs[run] : static_cast<double>(keys.size());
    for (size_t i = 0; static_cast<double>(i) < length && key < keys.size(); ++i, ++key) {
      keys[key].flags = static_cast<uint32_t>(static_cast<int64_t>(clamp(flags[run], -0x1p32, 0x1p32)));
      if (4 * run + 4 <= data.size()) std::copy_n(&data[4 * run], 4, keys[key].data.begin());
    }
  }
  return keys;
}

double fbx_secant(const FbxKey& from, const FbxKey& to) {
  return to.time_s > from.time_s ? (to.value - from.value) / (to.time_s - from.time_s) : 0;
}

// Returns the slope on one side of a key. The file states only those that the animator set.
double fbx_slope(const std::vector<FbxKey>& keys, size_t index, bool leaving) {
  const FbxKey& key = keys[index];
  const FbxKey& before = keys[index > 0 ? index - 1 : index];
  const FbxKey& after = keys[std::min(index + 1, keys.size() - 1)];
  if (key.is(FbxKey::kUserSlopes) || !key.is(FbxKey::kCubic)) return leaving ? key.real(0) : before.real(1);
  const double span_s = after.time_s - before.time_s;
  const double incoming = fbx_secant(before, key);
  const double outgoing = fbx_secant(key, after);
  const bool is_end = &before == &key || &after == &key;
  if (key.is(FbxKey::kTensionContinuityBias)) {
    // This is the spline of Kochanek and Bartels 1984.
    const double continuity = leaving ? key.real(1) : -key.real(1);
    const double bias = key.real(2);
    return (1 - key.real(0)) * ((1 + continuity) * (1 + bias) * incoming + (1 - continuity) * (1 - bias) * outgoing) /
           (is_end ? 1 : 2);
  }
  if (key.is(FbxKey::kFlatBesideEqual) && (is_end ? incoming + outgoing : incoming * outgoing) == 0) return 0;

  double slope = fbx_secant(before, after);
  if (!key.is(FbxKey::kTimeIndependent) && !is_end && span_s > 0) {
    const double share = (key.time_s - before.time_s) / span_s;
    slope = (slope + incoming * (1 - share) + outgoing * share) / 2;
  }
  if (!key.is(FbxKey::kNeverOvershoots)) return slope;
  return incoming * outgoing <= 0 ? 0 : std::copysign(min(abs(slope), 3 * min(abs(incoming), abs(outgoing))), slope);
}

// Weights make time a cubic too, which a Track cannot hold, so the span is divided into straight pieces.
void add_weighted_fbx_span(const FbxKey& from, const FbxKey& to, double slope_out, double slope_in, FbxCurve& curve) {
  constexpr int kPieces = 64;
  const double out_s = from.weight(FbxKey::kWeightedOut) * (to.time_s - from.time_s);
  const double in_s = from.weight(FbxKey::kWeightedNextIn) * (to.time_s - from.time_s);
  for (int i = 1; i <= kPieces; ++i) {
    const double t = static_cast<double>(i) / kPieces;
    const auto bezier = [t](double a, double b, double c, double d) {
      return square(1 - t) * (a * (1 - t) + 3 * b * t) + square(t) * (3 * c * (1 - t) + d * t);
    };
    const FbxKnot last = curve.back();
    const double time_s =
        clamp(bezier(from.time_s, from.time_s + out_s, to.time_s - in_s, to.time_s), last.time_s, to.time_s);
    const double value = bezier(from.value, from.value + slope_out * out_s, to.value - slope_in * in_s, to.value);
    const double slope = fbx_secant({last.time_s, last.value}, {time_s, value});
    curve.back().slope_out = slope;
    curve.push_back({time_s, value, slope});
  }
}

// Returns the value and the slope just before a time, or just after it.
std::pair<double, double> fbx_curve_at(const FbxCurve& curve, double time_s, bool after) {
  const auto next = after ? std::ranges::upper_bound(curve, time_s, {}, &FbxKnot::time_s)
                          : std::ranges::lower_bound(curve, time_s, {}, &FbxKnot::time_s);
  if (next == curve.begin()) return {next->value, 0};
  const FbxKnot& a = *(next - 1);
  if (next == curve.end()) return {a.value, 0};
  const FbxKnot& b = *next;
  if (time_s == b.time_s) return {b.value, b.slope_in};
  const double span_s = b.time_s - a.time_s;
  const double t = (time_s - a.time_s) / span_s;
  const double secant = (b.value - a.value) / span_s;
  const double quadratic = 3 * secant - 2 * a.slope_out - b.slope_in;
  const double cubic = a.slope_out + b.slope_in - 2 * secant;
  return {a.value + span_s * t * (a.slope_out + t * (quadratic + t * cubic)),
          a.slope_out + t * (2 * quadratic + 3 * t * cubic)};
}

}  // namespace

FbxCurve read_fbx_curve(const FbxObject& curve, double ticks_per_s) {
  const std::vector<FbxKey> keys = read_fbx_keys(curve, ticks_per_s);
  if (keys.empty()) return {};
  FbxCurve knots{{keys[0].time_s, keys[0].value}};
  for (size_t i = 1; i < keys.size(); ++i) {
    const FbxKey& from = keys[i - 1];
    const FbxKey& to = keys[i];
    if (from.is(FbxKey::kConstant) || to.time_s == from.time_s) {
      knots.push_back(from.is(FbxKey::kTakesNextValue) ? FbxKnot{from.time_s, to.value}
                                                       : FbxKnot{to.time_s, from.value});
      knots.push_back({to.time_s, to.value});
      continue;
    }
    const bool cubic = from.is(FbxKey::kCubic);
    const double slope_out = cubic ? fbx_slope(keys, i - 1, true) : fbx_secant(from, to);
    const double slope_in = cubic ? fbx_slope(keys, i, false) : slope_out;
    if (cubic && from.is(FbxKey::kWeightedOut | FbxKey::kWeightedNextIn)) {
      add_weighted_fbx_span(from, to, slope_out, slope_in, knots);
    } else {
      knots.back().slope_out = slope_out;
      knots.push_back({to.time_s, to.value, slope_in});
    }
  }
  return knots;
}

Track merge_fbx_curves(const std::vector<FbxCurve>& curves) {
  std::vector<double> times_s;
  KeyValue first{};
  for (size_t i = 0; i < curves.size(); ++i) {
    first[i] = curves[i].front().value;
    const auto is_still = [&](const FbxKnot& knot) {
      return knot.value == first[i] && knot.slope_in == 0 && knot.slope_out == 0;
    };
    if (std::ranges::all_of(curves[i], is_still)) continue;
    for (const FbxKnot& knot : curves[i]) times_s.push_back(knot.time_s);
  }
  if (times_s.empty()) return Track::constant(first);
  std::ranges::sort(times_s);
  times_s.erase(std::ranges::unique(times_s).begin(), times_s.end());

  Track track{.interpolation = Interpolation::kCubic};
  for (const double time_s : times_s) {
    KeyValue before{};
    KeyValue after{};
    KeyValue slope_in{};
    KeyValue slope_out{};
    for (size_t i = 0; i < curves.size(); ++i) {
      std::tie(before[i], slope_in[i]) = fbx_curve_at(curves[i], time_s, false);
      std::tie(after[i], slope_out[i]) = fbx_curve_at(curves[i], time_s, true);
    }
    const auto add_key = [&](const KeyValue& value) {
      track.times_s.push_back(time_s);
      track.values.insert(track.values.end(), {slope_in, value, slope_out});
    };
    if (before != after) add_key(before);
    add_key(after);
  }
  return track;
}

}  // namespace lightproof::internal
