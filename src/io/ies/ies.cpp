#include "io/ies/ies.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

#include "core/error.h"
#include "shading/profile.h"

namespace lightproof::internal {
namespace {

constexpr int kMaxAngles = 3601;

// Reads the numbers that follow the TILT line, however they are spread over lines.
class NumberReader {
 public:
  NumberReader(Path file, std::string_view text, size_t offset)
      : file_(std::move(file)), text_(text), offset_(offset) {}

  float number(const char* what) {
    constexpr std::string_view kSeparators = " \t\r\n,\x1a";
    offset_ = std::min(text_.find_first_not_of(kSeparators, offset_), text_.size());
    const std::string_view word = text_.substr(offset_, text_.find_first_of(kSeparators, offset_) - offset_);
    if (word.empty()) fail(fmt::format("the file ends where {} should be", what));
    float value = 0;
    const char* const last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), last, value);
    if (error != std::errc() || end != last || !std::isfinite(value)) {
      fail(fmt::format("{} must be a number, not {:?}", what, word.substr(0, 30)));
    }
    offset_ += word.size();
    return value;
  }

  int integer(const char* what, int low, int high) {
    const float value = number(what);
    if (value != floor(value) || value < static_cast<float>(low) || value > static_cast<float>(high)) {
      fail(fmt::format("{} must be a whole number from {} to {}, not {}", what, low, high, value));
    }
    return static_cast<int>(value);
  }

  std::vector<float> amounts(const char* what, int count) {
    std::vector<float> values;
    while (std::ssize(values) < count) {
      values.push_back(number(what));
      if (values.back() < 0) fail(fmt::format("{} cannot be negative, but is {}", what, values.back()));
    }
    return values;
  }

  std::vector<float> angles(const char* what, int count, float low, float high) {
    std::vector<float> values;
    while (std::ssize(values) < count) {
      const float value = number(what);
      if (value < low || value > high) fail(fmt::format("{} must be from {} to {}, not {}", what, low, high, value));
      if (!values.empty() && value <= values.back()) {
        fail(fmt::format("angles must rise, but {} follows {}", value, values.back()));
      }
      values.push_back(value);
    }
    return values;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    const std::string_view before = text_.substr(0, offset_);
    throw InputError(fmt::format("{}:{}: {}", file_.string(), std::ranges::count(before, '\n') + 1, cause));
  }

 private:
  Path file_;
  std::string_view text_;
  size_t offset_;
};

void read_tilt(NumberReader& in, IesProfile& profile) {
  in.integer("the lamp's orientation", 1, 3);
  const int count = in.integer("the number of tilt angles", 1, kMaxAngles);
  profile.tilt_degrees = in.angles("a tilt angle", count, 0, 180);
  profile.tilt_factors = in.amounts("a tilt factor", count);
}

// Maps each horizontal angle to its candela values.
using PlaneMap = std::map<float, std::vector<float>>;

// Adds the planes' reflections about the horizontal angle `degrees`.
void mirror_planes(PlaneMap& planes, float degrees, bool round_the_circle) {
  for (const auto& [angle, values] : PlaneMap(planes)) {
    const float image = 2 * degrees - angle;
    planes.emplace(round_the_circle ? image - 360 * floor(image / 360) : image, values);
  }
}

// The first and last horizontal angles say which symmetry the file assumes.
void unfold_type_c(PlaneMap& planes) {
  const float first = planes.begin()->first;
  const float last = planes.rbegin()->first;
  if ((first == 0 && last == 90) || (first == 90 && last == 270)) mirror_planes(planes, 90, true);
  if (first == 0 && (last == 90 || last == 180)) mirror_planes(planes, 180, true);
  // The circle is closed, so that every direction lies between two planes.
  const auto [low, high] = std::pair(*planes.begin(), *planes.rbegin());
  if (high.first < 360) planes.emplace(low.first + 360, low.second);
  if (low.first > 0) planes.emplace(high.first - 360, high.second);
}

// Integrates each angle's tent function times a weight, by the midpoint rule.
template <class Weight>
std::vector<double> tent_integrals(const std::vector<float>& degrees, float low, float high, Weight weight) {
  constexpr int kSteps = 256;
  std::vector<double> integrals(degrees.size());
  for (size_t i = 0; i + 1 < degrees.size(); ++i) {
    const double start = clamp(degrees[i], low, high);
    const double step = (clamp(degrees[i + 1], low, high) - start) / kSteps;
    for (int k = 0; k < kSteps; ++k) {
      const double angle = start + (k + 0.5) * step;
      const double t = (angle - degrees[i]) / (degrees[i + 1] - degrees[i]);
      integrals[i] += (1 - t) * weight(radians(angle)) * radians(step);
      integrals[i + 1] += t * weight(radians(angle)) * radians(step);
    }
  }
  return integrals;
}

// Fills in the table and its integral, and returns the largest value.
float tabulate(Photometry type, const std::vector<float>& vertical, const PlaneMap& planes, IesProfile& profile) {
  std::vector<float> horizontal;
  float peak = 0;
  for (const auto& [angle, values] : planes) {
    horizontal.push_back(angle);
    peak = max(peak, std::ranges::max(values));
  }
  profile.table = {static_cast<float>(type), static_cast<float>(vertical.size()),
                   static_cast<float>(horizontal.size())};
  profile.table.insert(profile.table.end(), vertical.begin(), vertical.end());
  profile.table.insert(profile.table.end(), horizontal.begin(), horizontal.end());

  const std::vector<double> row_weights = tent_integrals(vertical, -180, 180, [&](double angle) {
    if (type == Photometry::kTypeB) return 1.0;
    return type == Photometry::kTypeC ? std::sin(angle) : std::cos(angle);
  });
  const std::vector<double> plane_weights =
      tent_integrals(horizontal, type == Photometry::kTypeC ? 0 : -180, 360,
                     [&](double angle) { return type == Photometry::kTypeB ? std::cos(angle) : 1.0; });
  for (size_t plane = 0; plane < horizontal.size(); ++plane) {
    const std::vector<float>& values = planes.at(horizontal[plane]);
    for (const float value : values) profile.table.push_back(value / peak);
    profile.solid_angle +=
        plane_weights[plane] * std::inner_product(values.begin(), values.end(), row_weights.begin(), 0.0) / peak;
  }
  return peak;
}

// Reads the TILT line and any tilt data, and returns a reader for what follows.
NumberReader skip_keywords(const Path& file, std::string_view text, IesProfile& profile) {
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    OIIO::string_view line(text.data() + start, end - start);
    OIIO::Strutil::parse_prefix(line, "\xef\xbb\xbf");
    if (!OIIO::Strutil::iequals(OIIO::Strutil::parse_word(line), "TILT") || !OIIO::Strutil::parse_char(line, '='))
      continue;
    const std::string tilt = OIIO::Strutil::strip(line);
    NumberReader in(file, text, end);
    if (OIIO::Strutil::iequals(tilt, "INCLUDE")) {
      read_tilt(in, profile);
    } else if (!OIIO::Strutil::iequals(tilt, "NONE")) {
      profile.tilt_file = resolve_beside(file, tilt);
      if (std::error_code missing; !std::filesystem::is_regular_file(profile.tilt_file, missing))
        throw InputError(fmt::format("{}: its TILT file, {}, is missing", file.string(), profile.tilt_file.string()));
      const std::string tilt_text = read_text(profile.tilt_file);
      NumberReader tilt_in(profile.tilt_file, tilt_text, 0);
      read_tilt(tilt_in, profile);
    }
    return in;
  }
  throw InputError(file.string() + ": is not an IES file: it has no TILT= line");
}

}  // namespace

IesProfile parse_ies(const Path& file, std::string_view text) {
  IesProfile profile;
  NumberReader in = skip_keywords(file, text, profile);
  // Values are in candela whether the photometry is relative or absolute (-1 lumens), so the lamps do not matter.
  in.number("the number of lamps");
  in.number("the lumens per lamp");
  double scale = in.amounts("the candela multiplier", 1)[0];
  const int rows = in.integer("the number of vertical angles", 2, kMaxAngles);
  const int plane_count = in.integer("the number of horizontal angles", 1, kMaxAngles);
  const auto type = static_cast<Photometry>(in.integer("the photometric type", 1, 3));
  for (const char* what : {"the unit of length", "the width", "the length", "the height"}) in.number(what);
  scale *= in.amounts("the ballast factor", 1)[0];
  // Before 1995 the next number was a second ballast factor. It has since been reserved, and then a file type.
  const float second_factor = in.number("the number after the ballast factor");
  const std::string_view label = text.substr(0, text.find_first_of("\r\n"));
  if (label.find("LM-63-") == std::string_view::npos && second_factor > 0) scale *= second_factor;
  in.number("the input watts");

  const bool type_c = type == Photometry::kTypeC;
  const std::vector<float> vertical = in.angles("a vertical angle", rows, type_c ? 0 : -90, type_c ? 180 : 90);
  PlaneMap planes;
  const float widest = type == Photometry::kTypeB ? 90 : 180;
  for (const float angle : in.angles("a horizontal angle", plane_count, type_c ? 0 : -widest, type_c ? 360 : widest)) {
    planes[angle] = in.amounts("a candela value", rows);
  }
  if (type_c) unfold_type_c(planes);
  if (!type_c && planes.begin()->first == 0) mirror_planes(planes, 0, false);
  if (planes.size() < 2) in.fail("photometry of types A and B needs more than one horizontal angle");
  profile.peak_candela = scale * tabulate(type, vertical, planes, profile);
  if (profile.peak_candela == 0) in.fail("the light is zero in every direction");
  return profile;
}

double IesProfile::tilt_factor(double degrees) const {
  if (tilt_factors.size() < 2) return tilt_factors.empty() ? 1 : tilt_factors[0];
  const int i =
      find_interval(tilt_degrees.data(), static_cast<int>(tilt_degrees.size()) - 1, static_cast<float>(degrees));
  const double t = clamp((degrees - tilt_degrees[i]) / (tilt_degrees[i + 1] - tilt_degrees[i]), 0.0, 1.0);
  return mix<double>(tilt_factors[i], tilt_factors[i + 1], t);
}

}  // namespace lightproof::internal
