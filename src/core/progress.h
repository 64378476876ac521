// Long tasks use these types to report their progress and to time themselves.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace lightproof::internal {

// A task calls this between steps, with its name and the fraction of it that is done.
using Progress = std::function<void(std::string_view task, double done)>;

inline void ignore_progress(std::string_view /*task*/, double /*done*/) {}

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace lightproof::internal
