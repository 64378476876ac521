// SharedArrays lets a device read the host's arrays. The CPU reads them in place, and a GPU gets one copy of each.
#pragma once

#include <any>
#include <map>

#include "device/device.h"

namespace lightproof::internal {

class SharedArrays {
 public:
  explicit SharedArrays(Device device) : device_(std::move(device)) {}

  // Returns the device's address for an array, which must live as long as this object.
  template <class T>
  const T* operator()(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    if (!device_.is_cuda()) return values.data();
    using Copy = std::shared_ptr<Buffer<T>>;
    std::any& copy = copies_[values.data()];
    if (!copy.has_value()) copy = std::make_shared<Buffer<T>>(device_.upload(values));
    return std::any_cast<const Copy&>(copy)->data();
  }

 private:
  Device device_;
  std::map<const void*, std::any> copies_;
};

}  // namespace lightproof::internal
