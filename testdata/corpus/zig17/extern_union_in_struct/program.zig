//! An extern union that is larger than its most aligned member lies between two fields
const Payload = extern union { wide: u64, words: [5]u32 };
const Record = extern struct { before: u32, payload: Payload, after: u32 };

noinline fn fill(record: *Record, w: [4]u32) void {
    record.before = w[0];
    record.after = w[1];
    for (0..5) |i| record.payload.words[i] = w[i % 4] +% @as(u32, @truncate(i));
}

noinline fn read(record: Record, at: u32) [4]u32 {
    var copy = record;
    return .{ copy.before ^ copy.after, (&copy.payload.words)[at % 5], copy.payload.words[4], @truncate(copy.payload.wide >> 8) };
}

pub fn run(w: [4]u32) [4]u32 {
    var record: Record = undefined;
    fill(&record, w);
    return read(record, w[2]);
}
