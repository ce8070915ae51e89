#include "cli/heap.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <memory>
#endif

namespace spvlegal::cli {

#ifdef __GLIBC__

void KeepFreedMemory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, 1 << 20);
}

void PrepareHeapFor(size_t input_bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kSmallestInput = size_t{64} << 10;
  constexpr size_t kHeapPerInputByte = 64;
  constexpr size_t kLargestHeap = size_t{2} << 30;
  if (input_bytes < kSmallestInput) return;
  // Nothing touches the block, so it costs no memory. Once it is freed, all that follows is cut from it.
  size_t size = std::min(input_bytes, kLargestHeap / kHeapPerInputByte) * kHeapPerInputByte;
  const std::unique_ptr<void, decltype(&std::free)> block(std::malloc(size), std::free);
  void* start = block.get();
  if (start && std::align(kHugePage, kHugePage, start, size))
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

#else

void KeepFreedMemory() {}
void PrepareHeapFor(size_t /*input_bytes*/) {}

#endif

}  // namespace spvlegal::cli
