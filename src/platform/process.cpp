#include "lightproof/process.h"

#include <malloc.h>
#include <unistd.h>

#include <csignal>

namespace lightproof {

void tune_process() {
  // Images come and go by the hundred. Keeping their memory spares the system from mapping it afresh for each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  // A limit on the size of files is then an error like a full disk, which leaves no half of a file behind.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool standard_error_is_a_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace lightproof
