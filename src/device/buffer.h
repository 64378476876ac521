// A Buffer is an array in a device's memory.
#pragma once

#include <span>
#include <vector>

#include "core/assert.h"
#include "core/state_stream.h"
#include "device/backend.h"

namespace lightproof::internal {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  // Every byte starts as zero.
  Buffer(const std::shared_ptr<Backend>& backend, size_t count)
      : data_(count == 0 ? nullptr : static_cast<T*>(backend->allocate(count * sizeof(T))), Release{backend}),
        count_(count) {
    clear();
  }

  T* data() const { return data_.get(); }
  size_t size() const { return count_; }

  void clear() {
    if (count_ > 0) backend().fill_zero(data(), count_ * sizeof(T));
  }

  void write(std::span<const T> values, size_t first = 0) {
    LP_ASSERT(first + values.size() <= count_);
    if (!values.empty()) backend().copy_to_device(data() + first, values.data(), values.size_bytes());
  }

  void read_into(std::span<T> values, size_t first = 0) const {
    LP_ASSERT(first + values.size() <= count_);
    if (!values.empty()) backend().copy_to_host(values.data(), data() + first, values.size_bytes());
  }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    read_into(values);
    return values;
  }

  // Saves or restores the buffer a piece at a time, so that the host needs no full copy.
  void transfer(StateStream& state) {
    std::vector<T> staging(std::min(count_, size_t{1} << 20U));
    for (size_t first = 0; first < count_; first += staging.size()) {
      const std::span<T> piece(staging.data(), std::min(staging.size(), count_ - first));
      if (!state.is_restoring) read_into(piece, first);
      state.transfer_bytes(std::as_writable_bytes(piece));
      if (state.is_restoring) write(piece, first);
    }
  }

 private:
  struct Release {
    std::shared_ptr<Backend> backend;
    void operator()(T* memory) const { backend->release(memory); }
  };

  Backend& backend() const { return *data_.get_deleter().backend; }

  std::unique_ptr<T, Release> data_;
  size_t count_ = 0;
};

}  // namespace lightproof::internal
