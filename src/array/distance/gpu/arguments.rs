//! The kernels' arguments. Each mirrors the struct of its name in kernels/distance, where its fields are explained.

/// At least the size of the kernels' `Query`, which the host never reads.
pub const QUERY_BYTES: usize = 48;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Slab {
    pub values: u64,
    pub stride: u64,
    pub rows: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Pairs {
    pub x: Slab,
    pub y: Slab,
    pub columns: u64,
    pub parameter: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Table {
    pub pairs: Pairs,
    pub out: u64,
    pub first_y: u64,
    pub is_triangle: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Search {
    pub pairs: Pairs,
    pub queries: u64,
    pub lists: u64,
    pub overflowed: u64,
    pub distances: u64,
    pub rows: u64,
    pub capacity: u64,
    pub wanted: u64,
    pub found: u64,
    pub all_wanted: u64,
    pub first_row: u64,
    pub first_visit: u64,
    pub end_visit: u64,
    pub tile_step: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Halves {
    pub frame: u64,
    pub points: u64,
    pub targets: u64,
    pub point_bounds: u64,
    pub target_bounds: u64,
    pub columns: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Screen {
    pub search: Search,
    pub halves: Halves,
}
