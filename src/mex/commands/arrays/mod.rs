//! The commands for distances, neighbours and clusters.

mod distances;
mod families;
mod input;
mod kmeans;

use super::Commands;

pub const COMMANDS: Commands = &[
    ("pdist2", distances::pdist2, 3),
    ("pdist", distances::pdist, 2),
    ("knnsearch", distances::knnsearch, 3),
    ("kmeans", kmeans::kmeans, 6),
    ("families", families::families, 3),
];

/// Their arguments keep their classes.
pub fn is_array_routine(name: &str) -> bool {
    COMMANDS.iter().any(|command| command.0 == name)
}
