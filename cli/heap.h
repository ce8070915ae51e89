#ifndef SPVLEGAL_CLI_HEAP_H_
#define SPVLEGAL_CLI_HEAP_H_

#include <cstddef>

namespace spvlegal::cli {

// Page faults and misses of the address cache are a quarter of a run. These set the whole process's policy for its
// heap, so they belong to the program and not to the library. They do nothing without glibc.

// Freed memory is reused and never returned to the system.
void KeepFreedMemory();
// Asks for huge pages for the heap that inputs of this size will need. Only for the main thread.
void PrepareHeapFor(size_t input_bytes);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_HEAP_H_
