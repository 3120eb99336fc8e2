//! The commands for recordings.

mod beats;
mod metrics;
mod read;

use super::Commands;

pub const COMMANDS: Commands =
    &[("readtrace", read::read, 2), ("beats", beats::beats, 4), ("metrics", metrics::metrics, 1)];
