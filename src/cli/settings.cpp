#include <fmt/ranges.h>

#include "options.h"

namespace lightproof::cli {
namespace {

void print_guesses() {
  fmt::print(
      "\n## Guesses\n\n| Setting | Default | Plausible range | Mainly moves | Why that range |\n| --- | --- | --- | "
      "--- | --- |\n");
  for (const SettingSummary& setting : list_settings()) {
    if (const auto& guess = setting.guess) {
      fmt::print("| `{}` | {} | {} to {} | `{}` | {} |\n", setting.name, setting.by_preset.front(), guess->low,
                 guess->high, guess->cause, guess->reason);
    }
  }
}

// The tables are in Markdown, which is also how docs/settings.md gets them.
ExitStatus print_settings() {
  fmt::print("| Setting | {} | Meaning |\n| --- | --- | --- | --- | --- |\n", fmt::join(list_presets(), " | "));
  for (const SettingSummary& setting : list_settings()) {
    fmt::print("| `{}` |", setting.name);
    for (const double value : setting.by_preset)
      fmt::print(" {} |", value >= 1e9 ? "no limit" : fmt::format("{:g}", value));
    fmt::print(" {} |\n", setting.help);
  }
  print_guesses();
  return kDone;
}

}  // namespace

Action define_settings(const Command& command) {
  command.examples("  lightproof settings | grep Temporal");
  return print_settings;
}

}  // namespace lightproof::cli
