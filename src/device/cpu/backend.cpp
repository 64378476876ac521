#include "device/backend.h"

#include <fmt/format.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "core/progress.h"
#include "device/cpu/threads.h"

namespace lightproof::internal {
namespace {

constexpr std::align_val_t kCacheLine{64};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : thread_limit_(tbb::global_control::max_allowed_parallelism, threads) {}

  std::string name() const override {
    return fmt::format("cpu ({} thread{}, {})", thread_count(), thread_count() == 1 ? "" : "s",
                       instruction_set_name(best_instruction_set()));
  }

  void wait() override {}
  void* allocate(size_t bytes) override { return ::operator new(bytes, kCacheLine); }
  void release(void* memory) noexcept override { ::operator delete(memory, kCacheLine); }
  void fill_zero(void* memory, size_t bytes) override {
    tbb::parallel_for(tbb::blocked_range<size_t>(0, bytes, size_t{1} << 20U), [&](const auto& range) {
      std::memset(static_cast<char*>(memory) + range.begin(), 0, range.size());
    });
  }
  void copy_to_device(void* device, const void* host, size_t bytes) override { std::memcpy(device, host, bytes); }
  void copy_to_host(void* host, const void* device, size_t bytes) override { std::memcpy(host, device, bytes); }

  void copy_within_device(void* target, const void* source, size_t bytes) override {
    std::memcpy(target, source, bytes);
  }

  void exclusive_scan(uint32_t* values, size_t count) override {
    std::exclusive_scan(values, values + count, values, 0U);
  }

  void mark_time(size_t mark) override {
    marks_s_.resize(std::max(marks_s_.size(), mark + 1));
    marks_s_[mark] = clock_.seconds();
  }

  double milliseconds_between(size_t first_mark, size_t second_mark) override {
    return 1000 * (marks_s_[second_mark] - marks_s_[first_mark]);
  }

 private:
  tbb::global_control thread_limit_;
  Stopwatch clock_;
  std::vector<double> marks_s_;
};

}  // namespace

std::shared_ptr<Backend> open_cpu_backend(int threads) {
  const int cores = tbb::info::default_concurrency();
  return std::make_shared<CpuBackend>(threads > 0 ? std::min(threads, cores) : cores);
}

}  // namespace lightproof::internal
