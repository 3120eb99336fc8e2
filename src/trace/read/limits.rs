//! The largest files that are read.

pub const MAX_BYTES: u64 = 256 << 20;
pub const MAX_COLUMNS: usize = 10_000;
pub const MAX_LINE_BYTES: usize = 1 << 20;
