#include "cli/gates.h"

#include <fmt/format.h>

#include <charconv>

#include "cli/console.h"
#include "core/error.h"

namespace lightproof {
namespace {

// Where each figure is in a report.
const std::map<std::string, std::string>& figures() {
  static const std::map<std::string, std::string> places = [] {
    std::map<std::string, std::string> result{{"energy_bias", "/energy_bias/value"},
                                              {"abs_energy_bias", "/energy_bias/value"},
                                              {"rel_bias", "/rel_bias"},
                                              {"rel_noise", "/rel_noise"}};
    for (const std::string name : {"mse", "rel_mse", "mae", "flip"}) {
      result[name] = "/metrics/" + name;
      result["single_run_" + name] = "/single_run_metrics/" + name;
    }
    return result;
  }();
  return places;
}

struct Condition {
  std::string figure;
  bool above = true;
  bool or_equal = false;
  double limit = 0;
};

Condition parse(std::string text) {
  std::erase(text, ' ');
  const auto malformed = [&] {
    return InputError(fmt::format("--fail-if must be like 'flip>0.05', in quotes, not \"{}\"", text));
  };
  const size_t sign = text.find_first_of("<>");
  if (sign == std::string::npos) throw malformed();
  Condition condition{text.substr(0, sign), text[sign] == '>', text[sign + 1] == '='};
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + sign + (condition.or_equal ? 2 : 1), end, condition.limit);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(condition.limit)) throw malformed();
  if (figures().contains(condition.figure)) return condition;
  std::vector<std::string> names;
  for (const auto& [name, place] : figures()) names.push_back(name);
  throw InputError(
      fmt::format("--fail-if: there is no figure \"{}\". {}", condition.figure, suggest(condition.figure, names)));
}

}  // namespace

void Gates::define(const Command& command) {
  command.repeated("--fail-if", conditions_, "CONDITION",
                   "Exit with 1 if this holds, as in 'flip>0.05' or 'abs_energy_bias>0.02'");
}

void Gates::check_syntax() const {
  for (const std::string& text : conditions_) parse(text);
}

ExitStatus Gates::judge(const Report& report) const {
  ExitStatus status = kDone;
  for (const std::string& text : conditions_) {
    const Condition condition = parse(text);
    const Report::json_pointer place(figures().at(condition.figure));
    if (!report.contains(place) || report[place].is_null()) {
      throw InputError(fmt::format("--fail-if: {} takes two or more runs", condition.figure));
    }
    const double stored = report[place];
    const double value = condition.figure.starts_with("abs_") ? abs(stored) : stored;
    if (value == condition.limit ? condition.or_equal : (value > condition.limit) == condition.above) {
      tell("failed: ", fmt::format("{} holds: it is {:.6g}", text, value));
      status = kGateHeld;
    }
  }
  return status;
}

}  // namespace lightproof
