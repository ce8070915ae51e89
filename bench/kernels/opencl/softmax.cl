#define GROUP 256

// One row of `n` numbers for each group.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void softmax(global const float* in, global float* out, int n) {
  local float partial[GROUP];
  int id = get_local_id(0), row = get_group_id(0) * n;
  float largest = -INFINITY;
  for (int i = id; i < n; i += GROUP) largest = fmax(largest, in[row + i]);
  partial[id] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (id < step) partial[id] = fmax(partial[id], partial[id + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0;
  for (int i = id; i < n; i += GROUP) sum += exp(in[row + i] - largest);
  partial[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (id < step) partial[id] += partial[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float scale = 1.0f / partial[0];
  for (int i = id; i < n; i += GROUP) out[row + i] = exp(in[row + i] - largest) * scale;
}
