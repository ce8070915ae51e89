//! Runs a program's `run` on four words for each invocation.
const std = @import("std");
const program = @import("program");

const Words = extern struct { items: @SpirvType(.{ .runtime_array = u32 }) };

fn buffer(comptime name: []const u8, comptime binding: u32) *addrspace(.storage_buffer) Words {
    return @extern(*addrspace(.storage_buffer) Words, .{
        .name = name,
        .decoration = .{ .descriptor = .{ .set = 0, .binding = binding } },
    });
}

const input = buffer("input", 0);
const output = buffer("output", 1);

export fn main() callconv(.{ .spirv_kernel = .{ .x = 16, .y = 1, .z = 1 } }) void {
    const at = std.spirv.global_invocation_id[0] *% 4;
    const result = program.run(.{ input.items[at], input.items[at +% 1], input.items[at +% 2], input.items[at +% 3] });
    inline for (0..4) |i| output.items[at +% i] = result[i];
}
