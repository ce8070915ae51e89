//! An extern union is written as one member, copied, and read as others
const Sparse = extern struct { flag: u8, wide: u64 };
const Bits = extern union { sparse: Sparse, words: [4]u32, bytes: [16]u8, halves: [8]u16 };

noinline fn make(w: [4]u32) Bits {
    var bits: Bits = undefined;
    for (0..4) |i| bits.words[i] = w[i];
    return bits;
}

noinline fn read(bits: Bits, at: u32) [4]u32 {
    var copy = bits;
    copy.bytes[at % 16] +%= 1;
    return .{ copy.words[1], copy.bytes[2], copy.halves[at % 8], @truncate(copy.sparse.wide >> 16) };
}

pub fn run(w: [4]u32) [4]u32 {
    return read(make(w), w[3]);
}
