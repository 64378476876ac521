// libFuzzer's entry. LIGHTPROOF_PARSER names one of parsers.h.
#include <unistd.h>

#include <fstream>

#include "core/error.h"
#include "parsers.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace lightproof::internal;
  static const Parser& parser = parsers().at(std::getenv("LIGHTPROOF_PARSER"));
  static const Path file = Path("build-fuzz") / (std::to_string(getpid()) + parser.sample.extension().string());
  std::ofstream(file, std::ios::binary) << std::string_view(data, size);
  try {
    parser.read(file);
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
