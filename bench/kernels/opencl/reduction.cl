// One sum for each group.
kernel void reduction(global const float* in, global float* sums, uint n) {
  local float partial[256];
  size_t id = get_local_id(0);
  float sum = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  partial[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (id < step) partial[id] += partial[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0) sums[get_group_id(0)] = partial[0];
}
