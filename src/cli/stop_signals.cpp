#include "stop_signals.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <ctime>

namespace lightproof::cli {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<std::time_t> first_signal_s = 0;

void handle_both(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

// Schedulers and `timeout` send a signal both to a process and to its group, and that is still one request.
void note_signal(int signal) {
  const std::time_t now_s = std::time(nullptr);
  if (std::time_t none = 0; first_signal_s.compare_exchange_strong(none, now_s)) first_signal = signal;
  if (now_s <= first_signal_s + 1) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

StopSignals::StopSignals() { handle_both(note_signal); }

StopSignals::~StopSignals() { handle_both(SIG_DFL); }

bool StopSignals::arrived() { return first_signal != 0; }

void StopSignals::obey() {
  if (!arrived()) return;
  std::fflush(nullptr);
  handle_both(SIG_DFL);
  std::raise(first_signal);
}

}  // namespace lightproof::cli
