#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "command.h"
#include "console.h"
#include "lightproof/errors.h"
#include "lightproof/process.h"
#include "options.h"
#include "stop_signals.h"

namespace lightproof::cli {
namespace {

std::string quote_for_shell(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

int run(int argc, char** argv) {
  CLI::App program("Lightproof: a reference path tracer, and a measure of how far real-time lighting is from it.",
                   "lightproof");
  program.set_version_flag("--version", version());
  program.require_subcommand(0, 1);
  program.get_formatter()->enable_footer_formatting(false);
  program.get_formatter()->column_width(36);
  program.footer(
      "Examples:\n"
      "  lightproof study scene.json -o out        how noisy and biased is MegaLights here?\n"
      "  lightproof render room.glb -o room.png    a path-traced picture\n"
      "  lightproof study --help                   one command's options\n\n"
      "Exit status: 0 done, 1 a --fail-if held, 2 bad usage or input, 3 a failure while running.");

  std::string command_line = "lightproof";
  for (int i = 1; i < argc; ++i) command_line += ' ' + quote_for_shell(argv[i]);
  std::map<std::string, Action> actions;
  std::vector<std::string> names;
  const auto add = [&](const char* name, Action (*define)(const Command&), const char* summary) {
    actions[name] = define(Command(program, name, summary, command_line));
    names.emplace_back(name);
  };
  add("study", define_study,
      "Render the truth, run a real-time method, and say how wrong it is, why, and what to change");
  add("render", define_render, "Render the reference image");
  add("simulate", define_simulate, "Render the scene as a game would");
  add("compare", define_compare, "Compare images from any renderer with a reference");
  add("sweep", define_sweep, "Try many settings against one truth, and find the best for a budget");
  add("calibrate", define_calibrate, "Fit the model's guesses about the engine to your own captures from it");
  add("probe", define_probe, "Show what became of each light at one pixel, beside its true contribution");
  add("import", define_import, "Make a scene of an Unreal level's glTF export, and its lights as copied in the editor");
  add("merge", define_merge, "Join the shards of a render");
  add("info", define_info, "Summarise a scene");
  add("settings", define_settings, "List the settings that --set takes");
  add("bench", define_bench, "Time the reference and the real-time stages on a scene");

  if (argc > 1 && argv[1][0] != '-' && !actions.contains(argv[1])) {
    throw InputError(fmt::format("there is no command \"{}\". {}", argv[1], suggest(argv[1], names)));
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? kDone : kBadInput;
  }
  if (program.get_subcommands().empty()) {
    fmt::print(stderr, "{}", program.help());
    return kBadInput;
  }
  return actions.at(program.get_subcommands().front()->get_name())();
}

}  // namespace
}  // namespace lightproof::cli

int main(int argc, char** argv) {
  using namespace lightproof::cli;
  lightproof::tune_process();
  int status = kFailed;
  try {
    status = run(argc, argv);
  } catch (const lightproof::Cancelled&) {
    tell("Stopped. The same command takes up any work that was saved.");
  } catch (const lightproof::InputError& error) {
    tell("error: ", explain(error));
    status = kBadInput;
  } catch (const std::bad_alloc&) {
    tell("error: ", "there is not enough memory; try a smaller --size");
  } catch (const std::exception& error) {
    tell("error: ", error.what());
  }
  StopSignals::obey();
  return status;
}
