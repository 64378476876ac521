// A Backend hides what differs between the CPU and a GPU, apart from kernel launches and ray tracing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace lightproof::internal {

// Work is queued in order. Only wait(), copy_to_host() and milliseconds_between() wait for it.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual void wait() = 0;

  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void fill_zero(void* memory, size_t bytes) = 0;
  virtual void copy_to_device(void* device, const void* host, size_t bytes) = 0;
  virtual void copy_to_host(void* host, const void* device, size_t bytes) = 0;

  virtual void copy_within_device(void* target, const void* source, size_t bytes) = 0;

  // Replaces each value by the sum of those before it.
  virtual void exclusive_scan(uint32_t* values, size_t count) = 0;

  // Records, under the small index `mark`, the time at which the work queued so far ends.
  virtual void mark_time(size_t mark) = 0;
  virtual double milliseconds_between(size_t first_mark, size_t second_mark) = 0;
};

// `threads` limits all of the process's parallel work; 0 uses every core.
std::shared_ptr<Backend> open_cpu_backend(int threads);

// Returns null, with the reason in `why_not`, if there is no usable GPU.
std::shared_ptr<Backend> open_cuda_backend(std::string& why_not);

}  // namespace lightproof::internal
