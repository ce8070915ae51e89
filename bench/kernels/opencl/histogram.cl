kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void histogram(global const uchar* bytes, global uint* counts, uint n) {
  local uint bins[256];
  uint id = get_local_id(0);
  bins[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[id], bins[id]);
}
