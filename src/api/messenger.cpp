#include "api/messenger.h"

#include <set>

#include "api/limits.h"

namespace lightproof::internal {

void Messenger::send(Message::Kind kind, std::string text) const {
  if (context_.on_message) context_.on_message({kind, std::move(text)});
}

void Messenger::suggest(std::string text, std::string option, std::string value) const {
  if (context_.on_message)
    context_.on_message({Message::Kind::kNote, std::move(text), std::move(option), std::move(value)});
}

Messenger Messenger::without_repeats() const {
  Context context = context_;
  if (!context.on_message) return *this;
  context.on_message = [send = context_.on_message,
                        sent = std::make_shared<std::set<std::string>>()](const Message& message) {
    if (sent->insert(message.text).second) send(message);
  };
  return Messenger(std::move(context));
}

void Messenger::heed_cancelling() const {
  if (is_cancelled()) throw Cancelled();
}

Progress Messenger::progress() const {
  return [this](std::string_view task, double done) {
    if (context_.on_progress) context_.on_progress(task, done);
    heed_cancelling();
  };
}

Progress Messenger::progress_without_cancelling() const {
  return context_.on_progress ? context_.on_progress : ignore_progress;
}

Progress Messenger::cancelling_only() const {
  return [this](std::string_view /*task*/, double /*done*/) { heed_cancelling(); };
}

Device Messenger::open_device() const {
  check_range("threads", context_.threads, 0, 4096);
  Device device(context_.device, context_.threads);
  tell("Device: " + device.name() + (device.why_not_cuda().empty() ? "" : ", since " + device.why_not_cuda()));
  return device;
}

std::string Messenger::command_line(const std::string& job) const {
  return context_.command_line.empty() ? "lightproof " + job + ", called as a library" : context_.command_line;
}

}  // namespace lightproof::internal
