// Ctrl-C and SIGTERM are put off until the work in hand is safe.
#pragma once

namespace lightproof::cli {

// While an instance exists, either signal is only noted. A second signal, a moment later, ends the program at once.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static bool arrived();
  // If a signal came, ends the program as that signal would have, so that a shell's loop stops too.
  static void obey();
};

}  // namespace lightproof::cli
