//! Routines on plain arrays, apart from any simulation: distances, k-means and the GRU.

pub mod distance;
pub mod gru;
pub mod kmeans;
