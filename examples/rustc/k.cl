void reverse_row(uint* row, size_t length);

kernel void reverse_rows(global uint* cells, uint width) { reverse_row(cells + get_global_id(0) * width, width); }
