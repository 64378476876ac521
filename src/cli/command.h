// A subcommand declares its options, and runs once they are parsed.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace lightproof::cli {

enum ExitStatus : uint8_t { kDone = 0, kGateHeld = 1, kBadInput = 2, kFailed = 3 };

// This class is a thin front for CLI11, whose header would otherwise be compiled again for every command.
class Command {
 public:
  Command(CLI::App& program, const std::string& name, const std::string& summary, std::string command_line);

  void examples(const std::string& text) const;
  // `name` is "-o,--output" for an option, or "SCENE" for a positional argument. `Text` is a string or a path, or a
  // vector of either.
  template <class Text>
  void required(const std::string& name, Text& target, const std::string& help) const;
  // A vector takes one value for each time that the option is given.
  template <class Text>
  void text(const std::string& name, Text& target, const std::string& kind, const std::string& help) const;
  void flag(const std::string& name, bool& target, const std::string& help) const;
  void choice(const std::string& name, std::string& target, const std::vector<std::string>& known,
              const std::string& help) const;
  // The option takes two whole numbers, with the middle character of `form` between them, as in "WxH".
  void pair(const std::string& name, std::optional<std::array<int, 2>>& target, const std::string& form,
            const std::string& help) const;
  // `Target` is int, uint64_t or double, or an optional int or double. The library checks its range.
  template <class Target>
  void number(const std::string& name, Target& target, const std::string& help) const;

  // Returns what the user typed, quoted for a shell.
  const std::string& command_line() const { return command_line_; }

 private:
  CLI::App* app_;
  std::string command_line_;
};

using Action = std::function<ExitStatus()>;

Action define_study(const Command& command);
Action define_render(const Command& command);
Action define_simulate(const Command& command);
Action define_compare(const Command& command);
Action define_sweep(const Command& command);
Action define_calibrate(const Command& command);
Action define_import(const Command& command);
Action define_merge(const Command& command);
Action define_probe(const Command& command);
Action define_info(const Command& command);
Action define_settings(const Command& command);
Action define_bench(const Command& command);

}  // namespace lightproof::cli
