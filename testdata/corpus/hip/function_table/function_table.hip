// A __device__ table of function pointers, of which the kernel replaces one.
#include "prelude.h"
__device__ int twice(int x) { return 2 * x; }
__device__ int square(int x) { return x * x; }
__device__ int negate(int x) { return -x; }
__device__ int (*steps[3])(int) = {twice, square, twice};
KERNEL k(int* cells) {
  int& cell = cells[thread_id()];
  if (thread_id() == 0) steps[cell % 3] = negate;
  __syncthreads();
  cell = steps[cell % 3](cell);
}
