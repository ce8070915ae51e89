//! Optionals and error unions with struct payloads
const Pair = struct { low: u32, high: u64 };

noinline fn find(w: [4]u32) ?Pair {
    return if (w[0] % 3 == 0) null else .{ .low = w[1], .high = @as(u64, w[2]) << 8 };
}

noinline fn check(found: ?Pair) error{ Missing, Odd }!Pair {
    const pair = found orelse return error.Missing;
    return if (pair.low % 2 == 1) error.Odd else pair;
}

pub fn run(w: [4]u32) [4]u32 {
    const pair = check(find(w)) catch |fault| return .{ if (fault == error.Odd) 1 else 2, 0, 0, w[3] };
    return .{ 3, pair.low, @truncate(pair.high), @truncate(pair.high >> 32) };
}
