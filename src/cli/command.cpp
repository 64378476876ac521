#include "cli/command.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "core/error.h"

namespace lightproof {
namespace {

template <class T>
std::optional<T> parse_within(std::string_view text, double low, double high) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool good = error == std::errc() && end == text.end() && static_cast<double>(value) >= low &&
                    static_cast<double>(value) <= high;
  return good ? std::optional(value) : std::nullopt;
}

template <class T>
T bare(const std::optional<T>&);
template <class T>
T bare(const T&);

}  // namespace

Command::Command(CLI::App& program, const std::string& name, const std::string& summary, std::string command_line)
    : app_(program.add_subcommand(name, summary)), command_line_(std::move(command_line)) {}

void Command::examples(const std::string& text) const { app_->footer("Examples:\n" + text); }

void Command::required(const std::string& name, std::string& target, const std::string& help) const {
  app_->add_option(name, target, help)->required()->type_name("PATH");
}

void Command::required(const std::string& name, std::vector<std::string>& target, const std::string& help) const {
  app_->add_option(name, target, help)->required()->type_name("PATH");
}

void Command::text(const std::string& name, std::string& target, const std::string& kind,
                   const std::string& help) const {
  app_->add_option(name, target, help)->type_name(kind);
}

void Command::repeated(const std::string& name, std::vector<std::string>& target, const std::string& kind,
                       const std::string& help) const {
  app_->add_option(name, target, help)->type_name(kind)->allow_extra_args(false);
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

void Command::pair(const std::string& name, std::optional<Int2>& target, const std::string& form, int low, int high,
                   const std::string& help) const {
  const auto accept = [=, &target](const std::string& text) {
    const size_t separator = text.find_first_of("xX,");
    const std::optional<int> first = parse_within<int>(text.substr(0, separator), low, high);
    const std::optional<int> second = parse_within<int>(text.substr(separator + 1), low, high);
    if (separator == std::string::npos || !first || !second) {
      throw InputError(fmt::format("{} must be {}, each from {} to {}, not \"{}\"", name, form, low, high, text));
    }
    target = {*first, *second};
  };
  app_->add_option_function<std::string>(name, accept, help)->type_name(form);
}

template <class Target>
void Command::number(const std::string& name, Target& target, double low, double high, const std::string& help) const {
  using Number = decltype(bare(target));
  constexpr bool kWhole = std::is_integral_v<Number>;
  const auto accept = [=, &target](const std::string& text) {
    const std::optional<Number> value = parse_within<Number>(text, low, high);
    if (!value)
      throw InputError(fmt::format("{} must be a {}number from {} to {}, not \"{}\"", name, kWhole ? "whole " : "", low,
                                   high, text));
    target = Number{value.value_or(0)};
  };
  CLI::Option* option = app_->add_option_function<std::string>(name, accept, help)->type_name(kWhole ? "N" : "X");
  // So that a script's defaults can be overridden after it.
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  if constexpr (std::is_same_v<Number, Target>) option->default_str(fmt::to_string(target));
}

template void Command::number(const std::string&, int&, double, double, const std::string&) const;
template void Command::number(const std::string&, uint64_t&, double, double, const std::string&) const;
template void Command::number(const std::string&, double&, double, double, const std::string&) const;
template void Command::number(const std::string&, std::optional<int>&, double, double, const std::string&) const;
template void Command::number(const std::string&, std::optional<double>&, double, double, const std::string&) const;

}  // namespace lightproof
