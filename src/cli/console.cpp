#include "console.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>

#include "lightproof/process.h"

namespace lightproof::cli {
namespace {

const char* erase_line() { return standard_error_is_a_terminal() ? "\r\033[K" : ""; }

bool is_control(char c) { return std::iscntrl(static_cast<unsigned char>(c)) != 0 && c != '\n'; }

std::string duration_text(double seconds) {
  const auto whole = static_cast<long>(std::ceil(seconds));
  if (whole < 100) return fmt::format("{} s", whole);
  return whole < 6000 ? fmt::format("{} min", (whole + 30) / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

void print_message(const Message& message) {
  if (message.kind == Message::Kind::kFileWritten) {
    fmt::print("{}\n", message.text);
  } else if (!message.option.empty()) {
    tell(fmt::format("{}: add --{} {}", message.text, message.option, message.value));
  } else {
    tell(message.kind == Message::Kind::kWarning ? "warning: " : "", message.text);
  }
}

// Copies share their state, since the library copies its callbacks.
class ProgressLine {
 public:
  void operator()(std::string_view task, double done) const {
    if (task != state_->task) *state_ = {std::string(task)};
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - state_->start).count();
    if (seconds < state_->next_s || done <= 0) return;
    state_->next_s = seconds + (standard_error_is_a_terminal() ? 0.2 : 5);
    done = std::min(done, 0.999);
    fmt::print(stderr, "{}{}: {:.0f}%, about {} remaining{}", erase_line(), task, std::floor(100 * done),
               duration_text(seconds * (1 - done) / done), standard_error_is_a_terminal() ? "" : "\n");
  }

 private:
  struct State {
    std::string task;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    double next_s = 1;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, is_control, '?');
  return result;
}

void print_lines(const std::vector<std::string>& lines) {
  for (std::string line : lines) {
    std::ranges::replace(line, '\n', ' ');
    fmt::print("{}\n", printable(line));
  }
}

void tell(std::string_view label, std::string_view message) noexcept {
  std::fprintf(stderr, "%s%s%s\n", erase_line(), printable(label).c_str(), printable(message).c_str());
}

Context console_context() { return {.on_message = print_message, .on_progress = ProgressLine()}; }

}  // namespace lightproof::cli
