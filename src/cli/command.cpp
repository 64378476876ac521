#include "command.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "lightproof/errors.h"

namespace lightproof::cli {
namespace {

template <class T>
std::optional<T> parse(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// CLI11 parses into strings, so that no path is ever taken for another type.
template <class Text>
CLI::Option* add_text(CLI::App& app, const std::string& name, Text& target, const std::string& help) {
  if constexpr (requires { target.front().c_str(); }) {
    return app.add_option_function<std::vector<std::string>>(
        name, [&target](const std::vector<std::string>& values) { target.assign(values.begin(), values.end()); }, help);
  } else {
    return app.add_option_function<std::string>(name, [&target](const std::string& value) { target = value; }, help);
  }
}

template <class T>
T bare(const std::optional<T>&);
template <class T>
T bare(const T&);

}  // namespace

Command::Command(CLI::App& program, const std::string& name, const std::string& summary, std::string command_line)
    : app_(program.add_subcommand(name, summary)), command_line_(std::move(command_line)) {}

void Command::examples(const std::string& text) const { app_->footer("Examples:\n" + text); }

template <class Text>
void Command::required(const std::string& name, Text& target, const std::string& help) const {
  add_text(*app_, name, target, help)->required()->type_name("PATH")->check([](const std::string& path) {
    return std::string(path.empty() ? "a path cannot be empty" : "");
  });
}

template <class Text>
void Command::text(const std::string& name, Text& target, const std::string& kind, const std::string& help) const {
  add_text(*app_, name, target, help)->type_name(kind)->allow_extra_args(false);
}

void Command::flag(const std::string& name, bool& target, const std::string& help) const {
  app_->add_flag(name, target, help);
}

void Command::choice(const std::string& name, std::string& target, const std::vector<std::string>& known,
                     const std::string& help) const {
  const auto accept = [=, &target](const std::string& value) {
    if (std::ranges::count(known, value) == 0)
      throw InputError(fmt::format("{} cannot be \"{}\". {}", name, value, suggest(value, known)));
    target = value;
  };
  app_->add_option_function<std::string>(name, accept, help)
      ->type_name(fmt::to_string(fmt::join(known, "|")))
      ->default_str(target);
}

void Command::pair(const std::string& name, std::optional<std::array<int, 2>>& target, const std::string& form,
                   const std::string& help) const {
  const auto accept = [=, &target](const std::string& text) {
    const size_t separator = text.find_first_of(form[1] == '/' ? "/" : "xX,");
    const std::optional<int> first = parse<int>(text.substr(0, separator));
    const std::optional<int> second = parse<int>(text.substr(separator + 1));
    if (separator == std::string::npos || !first || !second)
      throw InputError(fmt::format("{} must be {}, in whole numbers, not \"{}\"", name, form, text));
    target = {*first, *second};
  };
  app_->add_option_function<std::string>(name, accept, help)
      ->type_name(form)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

template <class Target>
void Command::number(const std::string& name, Target& target, const std::string& help) const {
  using Number = decltype(bare(target));
  constexpr bool kWhole = std::is_integral_v<Number>;
  const auto accept = [=, &target](const std::string& text) {
    const std::optional<Number> value = parse<Number>(text);
    if (!value) {
      throw InputError(fmt::format("{} must be a {}number{}, not \"{}\"", name, kWhole ? "whole " : "",
                                   std::is_unsigned_v<Number> ? " from 0" : "", text));
    }
    target = Number{value.value_or(0)};
  };
  CLI::Option* option = app_->add_option_function<std::string>(name, accept, help)->type_name(kWhole ? "N" : "X");
  // The last value wins, so that a script's defaults can be overridden.
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  if constexpr (std::is_same_v<Number, Target>) option->default_str(fmt::to_string(target));
}

template void Command::number(const std::string&, int&, const std::string&) const;
template void Command::number(const std::string&, uint64_t&, const std::string&) const;
template void Command::number(const std::string&, double&, const std::string&) const;
template void Command::number(const std::string&, std::optional<int>&, const std::string&) const;
template void Command::number(const std::string&, std::optional<double>&, const std::string&) const;
template void Command::required(const std::string&, std::filesystem::path&, const std::string&) const;
template void Command::required(const std::string&, std::vector<std::filesystem::path>&, const std::string&) const;
template void Command::text(const std::string&, std::string&, const std::string&, const std::string&) const;
template void Command::text(const std::string&, std::filesystem::path&, const std::string&, const std::string&) const;
template void Command::text(const std::string&, std::vector<std::string>&, const std::string&,
                            const std::string&) const;
template void Command::text(const std::string&, std::vector<std::filesystem::path>&, const std::string&,
                            const std::string&) const;

}  // namespace lightproof::cli
