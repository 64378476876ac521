#include <fmt/ranges.h>

#include "options.h"

namespace lightproof::cli {
namespace {

// The table is in Markdown, which is also how docs/settings.md gets it.
ExitStatus print_settings() {
  fmt::print("| Setting | {} | Meaning |\n| --- | --- | --- | --- | --- |\n", fmt::join(list_presets(), " | "));
  for (const SettingSummary& setting : list_settings()) {
    fmt::print("| `{}` |", setting.name);
    for (const double value : setting.by_preset)
      fmt::print(" {} |", value >= 1e9 ? "no limit" : fmt::format("{:g}", value));
    fmt::print(" {} |\n", setting.help);
  }
  return kDone;
}

}  // namespace

Action define_settings(const Command& command) {
  command.examples("  lightproof settings | grep Temporal");
  return print_settings;
}

}  // namespace lightproof::cli
