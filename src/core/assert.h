// LP_ASSERT checks an invariant on the CPU, in every build. A GPU runs the same source without the checks.
#pragma once

namespace lightproof::internal {

// Throws std::logic_error. A broken invariant is a fault of Lightproof's, and never of its input.
[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace lightproof::internal

#ifdef __CUDA_ARCH__
#define LP_ASSERT(...) static_cast<void>(0)
#else
#define LP_ASSERT(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : ::lightproof::internal::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))
#endif
