//! The commands for recordings.

mod beats;
mod columns;
mod metrics;
mod read;

use crate::script::call::Commands;

pub const COMMANDS: Commands =
    &[("readtrace", read::read, 2), ("beats", beats::beats, 4), ("metrics", metrics::metrics, 1)];
