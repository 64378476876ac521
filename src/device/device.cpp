#include "device/device.h"

#include "core/error.h"

namespace lightproof::internal {

#ifndef LP_WITH_CUDA
std::shared_ptr<Backend> open_cuda_backend(std::string& why_not) {
  why_not = "this build has no CUDA code: " LP_WHY_NO_CUDA;
  return nullptr;
}
#endif

Device::Device(DeviceChoice choice, int threads) : host_(open_cpu_backend(threads)) {
  if (choice != DeviceChoice::kCpu) backend_ = open_cuda_backend(why_not_cuda_);
  if (backend_ == nullptr && choice == DeviceChoice::kCuda) {
    throw InputError("there is no usable GPU: " + why_not_cuda_, "device");
  }
  if (backend_ == nullptr) backend_ = host_;
}

}  // namespace lightproof::internal
