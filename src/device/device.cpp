#include "device/device.h"

#include "core/error.h"

namespace lightproof {

#ifndef LP_WITH_CUDA
std::shared_ptr<Backend> open_cuda_backend(std::string& why_not) {
  why_not = "this build has no CUDA code, because nvcc was not found when it was configured";
  return nullptr;
}
#endif

Device::Device(DeviceChoice choice, int threads) : host_(open_cpu_backend(threads)) {
  std::string why_not;
  if (choice != DeviceChoice::kCpu) backend_ = open_cuda_backend(why_not);
  if (backend_ == nullptr && choice == DeviceChoice::kCuda) {
    throw InputError("--device cuda: there is no usable GPU: " + why_not + ". Use --device cpu.");
  }
  if (backend_ == nullptr) backend_ = host_;
}

}  // namespace lightproof
