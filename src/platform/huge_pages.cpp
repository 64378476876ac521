// This file requests huge pages for large allocations. Touching a large image's fresh memory in small pages takes a
// fifth of a command's time, and many systems provide huge pages only on request.
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

#ifndef __SANITIZE_ADDRESS__

// The standard library's operator delete frees the memory that these operators return.
// NOLINTBEGIN(misc-new-delete-overloads, cert-dcl54-cpp)
void* operator new(size_t bytes, std::align_val_t alignment) {
  constexpr size_t kHugePageBytes = size_t{2} << 20U;
  const bool is_large = bytes >= 2 * kHugePageBytes;
  const size_t boundary = is_large ? kHugePageBytes : std::max(static_cast<size_t>(alignment), sizeof(void*));
  void* memory = nullptr;
  if (posix_memalign(&memory, boundary, std::max(bytes, size_t{1})) != 0) throw std::bad_alloc();
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void* operator new(size_t bytes) { return operator new(bytes, std::align_val_t{alignof(std::max_align_t)}); }
// NOLINTEND(misc-new-delete-overloads, cert-dcl54-cpp)

#endif
