// How long work tells its caller where it is.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace lightproof::internal {

// Called between steps with the name of the task and the share of it that is done.
using Progress = std::function<void(std::string_view task, double done)>;

inline void ignore_progress(std::string_view /*task*/, double /*done*/) {}

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace lightproof::internal
