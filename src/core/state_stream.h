// A StateStream saves or restores work in progress. One function lists an object's state for both directions.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace lightproof::internal {

class StateStream {
 public:
  explicit StateStream(bool is_restoring) : is_restoring(is_restoring) {}
  StateStream(const StateStream&) = delete;
  StateStream& operator=(const StateStream&) = delete;
  virtual ~StateStream() = default;

  // Reads into `bytes` when restoring, and writes them out when saving.
  virtual void transfer_bytes(std::span<std::byte> bytes) = 0;

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  const bool is_restoring;

 private:
  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      transfer_bytes(std::as_writable_bytes(std::span(&value, 1)));
    } else {
      uint64_t size = value.size();
      transfer(size);
      value.resize(size);
      if constexpr (std::is_arithmetic_v<typename T::value_type>) {
        transfer_bytes(std::as_writable_bytes(std::span(value)));
      } else {
        for (auto& item : value) transfer(item);
      }
    }
  }
};

using StateTransfer = std::function<void(StateStream&)>;

}  // namespace lightproof::internal
