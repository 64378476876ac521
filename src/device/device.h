// A Device is where kernels run and buffers live: the CPU or one GPU. Copies refer to the same device.
#pragma once

#include "core/assert.h"
#include "core/tiling.h"
#include "device/buffer.h"
#include "device/cpu/threads.h"
#include "lightproof/context.h"

namespace lightproof::internal {

class Device {
 public:
  // Throws InputError if CUDA is requested but not available.
  explicit Device(DeviceChoice choice, int threads = 0);

  bool is_cuda() const { return backend_ != host_; }
  std::string name() const { return backend_->name(); }
  // The reason is empty unless the choice was automatic and fell back to the CPU.
  const std::string& why_not_cuda() const { return why_not_cuda_; }
  Backend& backend() const { return *backend_; }

  template <class T>
  Buffer<T> allocate(size_t count) const {
    return {backend_, count};
  }

  // Allocates into `owner`, and returns the address for a view to keep.
  template <class T>
  T* allocate(Buffer<T>& owner, size_t count) const {
    owner = allocate<T>(count);
    return owner.data();
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    Buffer<T> buffer = allocate<T>(values.size());
    buffer.write(values);
    return buffer;
  }

  template <class T>
  std::vector<T> download(const T* on_device, size_t count) const {
    std::vector<T> values(count);
    backend_->copy_to_host(values.data(), on_device, count * sizeof(T));
    return values;
  }

  // Runs the kernel on items 0 to count - 1; see device/launch.h.
  template <class Kernel>
  void launch(int count, const Kernel& kernel) const {
    launch({nullptr, count}, kernel, 1);
  }

  // Runs the kernel on the items of some tiles. Each tile's items are consecutive.
  template <class Kernel>
  void launch(TileList list, const Kernel& kernel, int items_per_tile = kTilePixels) const {
    const int count = list.count * items_per_tile;
    LP_ASSERT(count >= 0);
    if (count == 0) return;
#ifdef LP_WITH_CUDA
    if (is_cuda()) {
      run_on_cuda(kernel, count, list.tiles, items_per_tile);
      return;
    }
#endif
    void (*run)(const Kernel&, int, int) = nullptr;
#ifdef LP_WITH_BASELINE
    if (best_instruction_set() == InstructionSet::kBaseline) run = &run_on_cpu<InstructionSet::kBaseline, Kernel>;
#endif
#ifdef LP_WITH_AVX2
    if (best_instruction_set() == InstructionSet::kAvx2) run = &run_on_cpu<InstructionSet::kAvx2, Kernel>;
#endif
#ifdef LP_WITH_AVX512
    if (best_instruction_set() == InstructionSet::kAvx512) run = &run_on_cpu<InstructionSet::kAvx512, Kernel>;
#endif
    for_each_range(list, items_per_tile, [&](int begin, int end) { run(kernel, begin, end); });
  }

 private:
  std::shared_ptr<Backend> host_;
  std::shared_ptr<Backend> backend_;
  std::string why_not_cuda_;
};

}  // namespace lightproof::internal
