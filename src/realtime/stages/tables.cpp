#include "realtime/stages/tables.h"

#include <string_view>

namespace lightproof::internal {

namespace embedded {
std::string_view ltc();
std::string_view blue_noise();
}  // namespace embedded

namespace {

template <class T>
Buffer<T> upload_bytes(const Device& device, std::string_view bytes) {
  Buffer<T> buffer = device.allocate<T>(bytes.size() / sizeof(T));
  device.backend().copy_to_device(buffer.data(), bytes.data(), bytes.size());
  return buffer;
}

}  // namespace

RealtimeTables::RealtimeTables(const Device& device)
    : ltc(upload_bytes<LtcEntry>(device, embedded::ltc())),
      blue_noise(upload_bytes<uint16_t>(device, embedded::blue_noise())) {}

}  // namespace lightproof::internal
