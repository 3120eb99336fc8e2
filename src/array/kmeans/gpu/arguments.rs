//! The arguments of the kernels in kernels/kmeans, which has the same structs and says what their fields mean.
//! Addresses are those of the device.

use crate::array::distance::arguments::Halves;
pub use crate::array::kmeans::engine::Step;
pub use crate::array::kmeans::sums::Column;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct State {
    pub x: u64,
    pub rows: u64,
    pub columns: u64,
    pub clusters: u64,
    pub labels: u64,
    pub centroids: u64,
    pub targets: u64,
    pub sums: u64,
    pub column_facts: u64,
    pub limb: f64,
    pub step: u64,
    pub follows: u64,
    pub first_row: u64,
    pub end_row: u64,
}

/// The state, and then a kernel's own fields.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct With<Rest>(pub State, pub Rest);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Medians {
    pub ends: u64,
    pub members: u64,
    pub medians: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Seeding {
    pub round: u64,
    pub trials: u64,
    pub uniforms: u64,
    pub candidates: u64,
    pub chosen: u64,
    pub best_trial: u64,
    pub coordinates: u64,
    pub weights: u64,
    pub chunk_sums: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Screening {
    pub halves: Halves,
    pub nearest: u64,
    pub list: u64,
    pub listed: u64,
    pub widest: u64,
}
