//! An array of extern unions, of which two are swapped
const Key = extern union { wide: u64, words: [6]u32 };

noinline fn swap(a: *Key, b: *Key) void {
    const held = a.*;
    a.* = b.*;
    b.* = held;
}

pub fn run(w: [4]u32) [4]u32 {
    var keys: [3]Key = undefined;
    for (0..3) |k| {
        for (0..6) |i| keys[k].words[i] = w[k] +% @as(u32, @truncate(i));
    }
    swap(&keys[w[3] % 3], &keys[1]);
    return .{ keys[0].words[5], keys[1].words[w[0] % 6], keys[2].words[2], @truncate(keys[1].wide >> 16) };
}
