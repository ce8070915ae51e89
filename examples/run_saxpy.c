/* A host for saxpy.cl. By the kernel ABI, the pointers x and y are bindings 0 and 1, the values a and n are push
 * constants, and specialization constant 0 is the width of a workgroup. */
#include "run_saxpy.h"

#include <stdio.h>

#include "vulkan_host.h"

enum { kCount = 100, kGroupSize = 64 };

typedef struct {
  float a;
  uint32_t n;
} Arguments;

int RunSaxpy(const uint32_t* words, size_t word_count) {
  const Host host = OpenHost();
  const Buffer x_buffer = NewBuffer(&host, kCount * sizeof(float));
  const Buffer y_buffer = NewBuffer(&host, kCount * sizeof(float));
  float* x = x_buffer.contents;
  float* y = y_buffer.contents;
  for (int i = 0; i < kCount; ++i) {
    x[i] = (float)i;
    y[i] = 1;
  }

  const Arguments arguments = {2, kCount};
  const Launch launch = {.words = words,
                         .word_count = word_count,
                         .entry = "saxpy",
                         .group_size_id = 0,
                         .group_size = kGroupSize,
                         .group_count = (kCount + kGroupSize - 1) / kGroupSize,
                         .push_constants = &arguments,
                         .push_size = sizeof arguments,
                         .bindings = {x_buffer.handle, y_buffer.handle},
                         .binding_count = 2};
  Run(&host, &launch);

  int wrong = 0;
  for (int i = 0; i < kCount; ++i) wrong += y[i] != (float)(2 * i + 1);
  printf("saxpy: %d of %d results are right\n", kCount - wrong, kCount);
  return wrong != 0;
}
