// Where work runs, and how it talks to its caller. The library itself never prints and never handles signals.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace lightproof {

enum class DeviceChoice : uint8_t { kAuto, kCpu, kCuda };

struct Message {
  enum class Kind : uint8_t { kNote, kWarning, kFileWritten };

  Kind kind = Kind::kNote;
  std::string text;
  // A message may suggest a value for one of the call's options, which it names as InputError does.
  std::string option, value;
};

// Any callback may be left empty. Each is called on the thread that started the work.
struct Context {
  DeviceChoice device = DeviceChoice::kAuto;
  // This limits all of the process's parallel work while a call, or a Simulator, lasts. Zero uses every core.
  int threads = 0;
  std::function<void(const Message& message)> on_message;
  std::function<void(std::string_view task, double share_done)> on_progress;
  // The work asks this between frames, and about every second while it renders a reference. Once it has said yes, it
  // must go on saying so. The work then saves what it can resume, and throws Cancelled.
  std::function<bool()> should_cancel;
  // Reports record this as how they were made.
  std::string command_line;
};

}  // namespace lightproof
