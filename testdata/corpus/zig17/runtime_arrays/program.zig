//! Buffers that are declared as runtime arrays with @SpirvType
pub fn run(w: [4]u32) [4]u32 {
    var table = w;
    table[w[0] % 4] +%= w[1];
    return .{ table[3], table[2] ^ table[1], table[w[2] % 4], table[0] };
}
