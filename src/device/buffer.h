// An array in a device's memory.
#pragma once

#include <span>
#include <vector>

#include "device/backend.h"

namespace lightproof {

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

  void write(std::span<const T> values) {
    if (!values.empty()) backend().copy_to_device(data(), values.data(), values.size_bytes());
  }

  void read_into(std::span<T> values, size_t first = 0) const {
    if (!values.empty()) backend().copy_to_host(values.data(), data() + first, values.size_bytes());
  }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    read_into(values);
    return values;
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

}  // namespace lightproof
