// Puts off Ctrl-C and SIGTERM until the work in hand is safe.
#pragma once

namespace lightproof::cli {

// While one exists, either signal is only noted. A second one, a moment later, ends the program at once.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static bool arrived();
  // Ends the program as the signal would have, if one came. So a shell's loop stops too.
  static void obey();
};

}  // namespace lightproof::cli
