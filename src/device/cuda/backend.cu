#include <cub/device/device_scan.cuh>
#include <vector>

#include "device/backend.h"
#include "device/cuda/check.cuh"

namespace lightproof::internal {
namespace {

__global__ void do_nothing() {}

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    // Without a release threshold, the pool hands its memory back to the system at every wait.
    cudaMemPool_t pool = nullptr;
    uint64_t keep_bytes = UINT64_MAX;
    check_cuda(cudaDeviceGetDefaultMemPool(&pool, 0), "starting");
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_bytes), "starting");
  }

  ~CudaBackend() override {
    for (cudaEvent_t event : marks_) cudaEventDestroy(event);
  }

  std::string name() const override {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, 0), "describing itself");
    return std::string("cuda (") + properties.name + ")";
  }

  void wait() override { check_cuda(cudaStreamSynchronize(nullptr), "running"); }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocAsync(&memory, bytes, nullptr);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw std::runtime_error("the GPU is out of memory (" + std::to_string(bytes >> 20) +
                               " MiB more were needed); use a smaller image, or the CPU");
    }
    check_cuda(status, "allocating memory");
    return memory;
  }

  void release(void* memory) noexcept override { cudaFreeAsync(memory, nullptr); }

  void fill_zero(void* memory, size_t bytes) override {
    check_cuda(cudaMemsetAsync(memory, 0, bytes), "clearing memory");
  }

  // From pageable memory this returns once the source has been staged, so the caller may free it.
  void copy_to_device(void* device, const void* host, size_t bytes) override {
    check_cuda(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice), "receiving data");
  }

  void copy_to_host(void* host, const void* device, size_t bytes) override {
    check_cuda(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), "running");
  }

  void copy_within_device(void* target, const void* source, size_t bytes) override {
    check_cuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice), "copying");
  }

  void exclusive_scan(uint32_t* values, size_t count) override {
    size_t scratch_bytes = 0;
    check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, scratch_bytes, values, count), "planning a sum");
    void* scratch = allocate(scratch_bytes);
    const cudaError_t status = cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, values, count);
    release(scratch);
    check_cuda(status, "summing");
  }

  void mark_time(size_t mark) override {
    while (marks_.size() <= mark) check_cuda(cudaEventCreate(&marks_.emplace_back()), "making a timer");
    check_cuda(cudaEventRecord(marks_[mark]), "reading its clock");
  }

  double milliseconds_between(size_t first_mark, size_t second_mark) override {
    float milliseconds = 0;
    check_cuda(cudaEventSynchronize(marks_[second_mark]), "running");
    check_cuda(cudaEventElapsedTime(&milliseconds, marks_[first_mark], marks_[second_mark]), "reading its clock");
    return milliseconds;
  }

 private:
  std::vector<cudaEvent_t> marks_;
};

}  // namespace

std::shared_ptr<Backend> open_cuda_backend(std::string& why_not) {
  // Asking about a kernel finds a missing driver, a missing GPU and a build for another GPU alike.
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, do_nothing);
  if (status == cudaSuccess) return std::make_shared<CudaBackend>();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const auto version = [](int number) {
    return std::to_string(number / 1000) + '.' + std::to_string(number % 1000 / 10);
  };
  if (driver == 0) {
    why_not = "no NVIDIA driver was found";
  } else if (status == cudaErrorInsufficientDriver) {
    why_not =
        "the NVIDIA driver supports CUDA " + version(driver) + ", and this build needs " + version(CUDART_VERSION);
  } else if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    why_not = "this build has no code for this GPU; build it again on this machine";
  } else {
    why_not = cudaGetErrorString(status);
  }
  return nullptr;
}

}  // namespace lightproof::internal
