//! The commands for distances, neighbours and clusters.

mod distances;
mod families;
mod input;
mod kmeans;

pub use input::execution;

use crate::script::call::Commands;

pub const COMMANDS: Commands = &[
    ("pdist2", distances::pdist2, 3),
    ("pdist", distances::pdist, 2),
    ("knnsearch", distances::knnsearch, 3),
    ("kmeans", kmeans::kmeans, 6),
    ("families", families::families, 3),
];
