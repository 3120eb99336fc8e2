//! The commands for recordings.

mod beats;
mod metrics;
mod read;

use crate::backend::abandonable;
use crate::error::Result;
use crate::memory::try_filled;
use crate::script::call::Commands;

pub const COMMANDS: Commands =
    &[("readtrace", read::read, 2), ("beats", beats::beats, 4), ("metrics", metrics::metrics, 1)];

/// Works on a trace's first column and its others. A long one is copied, so that Ctrl-C can abandon the work.
fn on_columns<T: Send + 'static>(
    first: &[f64],
    others: &[f64],
    work: impl FnOnce(&[f64], &[f64]) -> Result<T> + Send + 'static,
) -> Result<T> {
    const MOST_DONE_IN_PLACE: usize = 10_000;
    if others.len() <= MOST_DONE_IN_PLACE {
        return work(first, others);
    }
    let (rows, mut copy) = (first.len(), try_filled(0.0, first.len() + others.len())?);
    copy[..rows].copy_from_slice(first);
    copy[rows..].copy_from_slice(others);
    abandonable(move || work(&copy[..rows], &copy[rows..]))
}
