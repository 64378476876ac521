#include "lightproof/process.h"

#include <malloc.h>
#include <unistd.h>

#include <csignal>

namespace lightproof {

void tune_process() {
  // Hundreds of images are allocated and freed. Keeping their memory saves mapping it afresh for each one.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  // A file size limit then causes an error, as a full disk does, so no partial file is left behind.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool standard_error_is_a_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace lightproof
