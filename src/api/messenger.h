// The messenger calls a caller's callbacks on the library's behalf.
#pragma once

#include "core/error.h"
#include "core/progress.h"
#include "device/device.h"

namespace lightproof::internal {

class Messenger {
 public:
  explicit Messenger(Context context) : context_(std::move(context)) {}

  const Context& context() const { return context_; }

  void tell(std::string text) const { send(Message::Kind::kNote, std::move(text)); }
  void warn(std::string text) const { send(Message::Kind::kWarning, std::move(text)); }
  void wrote(std::string text) const { send(Message::Kind::kFileWritten, std::move(text)); }

  void suggest(std::string text, std::string option, std::string value) const;
  // Returns a messenger that sends no text twice, for a job that repeats its steps in several shots.
  Messenger without_repeats() const;

  bool is_cancelled() const { return context_.should_cancel && context_.should_cancel(); }
  // Throws Cancelled if the caller has asked for that.
  void heed_cancelling() const;

  // The next three callbacks refer to the messenger, which must outlive them. The first reports progress and can
  // cancel.
  Progress progress() const;
  // This callback never cancels, since a render must save its checkpoint before it stops.
  Progress progress_without_cancelling() const;
  // This callback reports nothing, since its work is part of a larger task.
  Progress cancelling_only() const;

  // Opens the caller's choice of device, and says which it is.
  Device open_device() const;
  // Returns what a report records as its command.
  std::string command_line(const std::string& job) const;

 private:
  void send(Message::Kind kind, std::string text) const;

  Context context_;
};

}  // namespace lightproof::internal
