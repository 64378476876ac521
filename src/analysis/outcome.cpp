#include "analysis/outcome.h"

#include <algorithm>
#include <ranges>

namespace lightproof::internal {
namespace {

TypicalErrors typical_of(const Outcome& outcome) { return outcome.errors.typical.value_or(TypicalErrors()); }
Quantiles bias_of(const Outcome& outcome) { return typical_of(outcome).bias.value_or(Quantiles()); }
Quantiles noise_of(const Outcome& outcome) { return typical_of(outcome).noise.value_or(Quantiles()); }

}  // namespace

std::span<const OutcomeFigure> error_figures() {
  static const std::vector<OutcomeFigure> figures{
      {"flip", [](const Outcome& o) { return o.flip; }},
      {"visible_share", [](const Outcome& o) { return o.visible_share; }},
      {"abs_energy_bias", [](const Outcome& o) { return abs(o.errors.energy_bias.value); }},
      {"typical_bias", [](const Outcome& o) { return bias_of(o).median; }},
      {"typical_bias_p95", [](const Outcome& o) { return bias_of(o).p95; }},
      {"typical_noise", [](const Outcome& o) { return noise_of(o).median; }},
      {"typical_noise_p95", [](const Outcome& o) { return noise_of(o).p95; }},
      {"rel_error", [](const Outcome& o) { return o.errors.relative_error; }},
      {"rel_bias", [](const Outcome& o) { return o.errors.relative_bias.value_or(RmsError()).value; }},
      {"rel_noise", [](const Outcome& o) { return o.errors.relative_noise.value_or(RmsError()).value; }}};
  return figures;
}

std::span<const OutcomeFigure> cost_figures() {
  static const std::vector<OutcomeFigure> figures{
      {"rays", [](const Outcome& o) { return o.rays; }},
      {"lights_weighted", [](const Outcome& o) { return o.lights_weighted; }},
      {"ms", [](const Outcome& o) { return o.frame_ms; }}};
  return figures;
}

const OutcomeFigure* find_figure(std::string_view name) {
  for (const std::span<const OutcomeFigure> figures : {error_figures(), cost_figures()}) {
    if (const auto found = std::ranges::find(figures, name, &OutcomeFigure::name); found != figures.end())
      return &*found;
  }
  return nullptr;
}

Outcome worst_of(std::span<const Outcome> outcomes) {
  if (outcomes.size() == 1) return outcomes.front();
  const auto most = [&](const char* name) {
    return std::ranges::max(outcomes | std::views::transform(find_figure(name)->of));
  };
  Outcome worst{.flip = most("flip"),
                .visible_share = most("visible_share"),
                .rays = most("rays"),
                .lights_weighted = most("lights_weighted"),
                .frame_ms = most("ms")};
  worst.errors = std::ranges::max_element(outcomes, {}, find_figure("abs_energy_bias")->of)->errors;
  worst.errors.relative_error = most("rel_error");
  worst.errors.relative_bias = RmsError{most("rel_bias")};
  worst.errors.relative_noise = RmsError{most("rel_noise")};
  worst.errors.typical = TypicalErrors{{},
                                       Quantiles{most("typical_bias"), most("typical_bias_p95")},
                                       Quantiles{most("typical_noise"), most("typical_noise_p95")}};
  for (const Outcome& outcome : outcomes) {
    const Quantiles error = typical_of(outcome).error;
    Quantiles& so_far = worst.errors.typical->error;
    so_far = {max(so_far.median, error.median), max(so_far.p95, error.p95)};
    for (const std::string& warning : outcome.warnings) {
      if (std::ranges::count(worst.warnings, warning) == 0) worst.warnings.push_back(warning);
    }
  }
  return worst;
}

}  // namespace lightproof::internal
