//! A tagged union is returned, passed by value and changed through a pointer
const Shape = union(enum) { none, circle: u32, box: struct { w: u32, h: u64 }, strip: [3]u32 };

noinline fn make(w: [4]u32) Shape {
    return switch (w[0] % 4) {
        0 => .none,
        1 => .{ .circle = w[1] },
        2 => .{ .box = .{ .w = w[1], .h = @as(u64, w[2]) << 20 } },
        else => .{ .strip = .{ w[1], w[2], w[3] } },
    };
}

noinline fn grow(shape: *Shape) void {
    switch (shape.*) {
        .none => shape.* = .{ .circle = 9 },
        .circle => |*radius| radius.* +%= 1,
        .box => |*box| box.h +%= 1 << 33,
        .strip => |*strip| strip[2] ^= 5,
    }
}

noinline fn measure(shape: Shape) u32 {
    return switch (shape) {
        .none => 1,
        .circle => |radius| radius *% 3,
        .box => |box| box.w +% @as(u32, @truncate(box.h >> 24)),
        .strip => |strip| strip[0] +% strip[1] *% strip[2],
    };
}

pub fn run(w: [4]u32) [4]u32 {
    var shape = make(w);
    const before = shape;
    grow(&shape);
    return .{ measure(before), measure(shape), measure(make(.{ w[3], w[2], w[1], w[0] })), w[0] % 4 };
}
